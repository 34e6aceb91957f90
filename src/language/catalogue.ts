import type { ALARMS } from './english-alarms.ts';
import type { ADVICE, ALERTS } from './english-alerts.ts';
import type { PREFERENCES } from './english-preferences.ts';
import type { Grammar, REASONS } from './english-reasons.ts';
import type { REFUSALS } from './english-refusals.ts';

/** Everything that the gateway says to people. The English tables define each message and its values. */
export interface Tables {
  reasons: Omit<typeof REASONS, 'sentence'>;
  alarms: typeof ALARMS;
  advice: typeof ADVICE;
  alerts: typeof ALERTS;
  preferences: typeof PREFERENCES;
  refusals: typeof REFUSALS;
}

/** A message for each kind that the value at `position` can name. */
export interface ByKind<Kind extends string = string> {
  position: number;
  messages: Record<Kind, string>;
}

/** Picks the value that is one of a few fixed words, if there is one. */
type KindIn<Values extends unknown[]> = {
  [At in keyof Values]-?: string extends Values[At] ? never : Extract<Values[At], string>;
}[number];

type MessagesOf<Entry> = Entry extends (...values: infer Values) => string
  ? [KindIn<Values>] extends [never]
    ? string
    : ByKind<KindIn<Values>>
  : { [Key in keyof Entry]: MessagesOf<Entry[Key]> };

/**
 * A translation, as ICU messages in which `{0}` is the first value of the English entry. Its type demands every
 * message and every kind. Write ’ for an apostrophe, since ' is the escape character.
 */
export type Catalogue = MessagesOf<Tables> & { grammar: Grammar };

/** `frame` adds the words that all kinds share. */
export function byKind<Kind extends string>(
  position: number,
  texts: Record<Kind, string>,
  frame = (text: string): string => text,
): ByKind<Kind> {
  const framed = Object.entries<string>(texts).map(([kind, text]) => [kind, frame(text)]);
  return { position, messages: Object.fromEntries(framed) };
}
