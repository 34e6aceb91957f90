import * as v from 'valibot';
import { InputError } from '../common/errors.ts';
import { numberIn, section, suggest } from '../common/options.ts';

const USUAL_MINUTES = 30;
const MINUTES_MESSAGE = 'must be a number above 0, up to 1440';
const ID_MESSAGE = 'must be a number, or text of 1 to 64 characters';

export const commandId = v.union(
  [
    v.pipe(v.string(), v.nonEmpty(ID_MESSAGE), v.maxLength(64, ID_MESSAGE)),
    v.pipe(v.number(), v.finite(ID_MESSAGE)),
  ],
  ID_MESSAGE,
);

const commandFields = section({
  id: v.optional(commandId),
  window: v.optional(numberIn(0, 1)),
  minutes: v.optional(
    v.pipe(v.number(MINUTES_MESSAGE), v.gtValue(0, MINUTES_MESSAGE), v.maxValue(1440, MINUTES_MESSAGE)),
  ),
  mode: v.optional(v.literal('auto', 'can only be "auto"')),
});

export type CommandId = v.InferOutput<typeof commandId>;

export type Command = { id?: CommandId | undefined } & (
  | { mode: 'auto' }
  | { window: number; minutes: number }
);

/** Checks parsed JSON from any front end. */
export function parseCommand(json: unknown): Command {
  const result = v.safeParse(commandFields, json, { abortEarly: true });
  if (!result.success) throw new InputError(explain(result.issues[0]));
  const { id, window, minutes, mode } = result.output;
  if (window !== undefined && mode === undefined) return { id, window, minutes: minutes ?? USUAL_MINUTES };
  if (mode !== undefined && (window ?? minutes) === undefined) return { id, mode };
  throw new InputError('Give either "window" (with "minutes" if you like) or "mode": "auto".');
}

function explain(issue: v.BaseIssue<unknown>): string {
  const key = issue.path?.[0]?.key;
  if (typeof key !== 'string')
    return 'A command is a JSON object, such as {"id":"a1","window":0.5,"minutes":20}.';
  const fault =
    issue.type === 'never'
      ? `is not a known key. ${suggest(key, Object.keys(commandFields.entries))}`
      : `${issue.message}.`;
  return `"${key.slice(0, 64)}" ${fault}`;
}
