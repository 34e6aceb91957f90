import { closest, distance } from 'fastest-levenshtein';
import * as v from 'valibot';

/** As for a path in Linux. One setting may be quoted in an alarm of every room. */
const MAX_TEXT_LENGTH = 4096;
const MAX_WORD_LENGTH = 64;
const MAX_WORDS_LISTED = 50;

/** Names the known word that a typo was meant to be, or else lists them. Both may come from a user's file. */
export function suggest(typed: string, words: readonly string[]): string {
  const word = typed.slice(0, MAX_WORD_LENGTH).toLowerCase();
  const known = words.map((name) => name.slice(0, MAX_WORD_LENGTH));
  const lowered = known.map((name) => name.toLowerCase());
  const nearest = closest(word, lowered);
  const meant =
    distance(word, nearest) <= Math.max(1, word.length / 3)
      ? nearest
      : lowered.find((name) => word.length > 2 && (name.startsWith(word) || word.startsWith(name)));
  return meant === undefined
    ? `Use one of: ${known.slice(0, MAX_WORDS_LISTED).join(', ')}${known.length > MAX_WORDS_LISTED ? ', and others' : ''}.`
    : `Did you mean "${known[lowered.indexOf(meant)]}"?`;
}

/** An object that reports every unknown key; `strictObject` stops at the first. */
export function section<const Entries extends v.ObjectEntries>(
  entries: Entries,
): v.ObjectSchema<Entries, undefined> {
  // The rest schema admits nothing, so the output holds the entries alone.
  return v.objectWithRest(entries, v.never()) as unknown as v.ObjectSchema<Entries, undefined>;
}

/** Attaches the text that editors show from the JSON Schema, and that errors quote as a hint. */
export function described<Schema extends v.GenericSchema>(
  description: string,
  schema: Schema,
): v.SchemaWithPipe<readonly [Schema, v.DescriptionAction<v.InferOutput<Schema>, string>]> {
  return v.pipe(schema, v.description(description));
}

/** Describes a key that may be left out, and that then takes `defaultValue`. */
export function optional<
  Schema extends v.GenericSchema,
  const Default extends v.Default<Schema, undefined> = undefined,
>(description: string, schema: Schema, defaultValue?: Default): v.OptionalSchema<Schema, NoInfer<Default>> {
  const wrapped: v.GenericSchema = described(description, schema);
  return v.optional(wrapped as Schema, defaultValue as Default);
}

export function numberIn(lowest: number, highest: number): v.GenericSchema<number> {
  const message = `must be a number from ${lowest} to ${highest}`;
  return v.pipe(v.number(message), v.minValue(lowest, message), v.maxValue(highest, message));
}

export function integerIn(lowest: number, highest: number): v.GenericSchema<number> {
  const message = `must be a whole number from ${lowest} to ${highest}`;
  return v.pipe(
    v.number(message),
    v.integer(message),
    v.minValue(lowest, message),
    v.maxValue(highest, message),
  );
}

export const flag: v.GenericSchema<boolean> = v.boolean('must be true or false');

export const text: v.GenericSchema<string> = v.pipe(
  v.string('must be text in quotes'),
  v.nonEmpty('must not be empty'),
  v.maxLength(MAX_TEXT_LENGTH, `must be ${MAX_TEXT_LENGTH} characters or fewer`),
);
