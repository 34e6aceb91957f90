import * as v from 'valibot';
import { InputError } from '../common/errors.ts';
import { flag, numberIn, section, suggest } from '../common/options.ts';
import { OVERRIDE_KINDS, type OverrideKind } from '../room/overrides.ts';

const DEFAULT_MINUTES = 30;
/** No command can leave a room near frost, or hot enough to harm anyone. */
export const ASKED_HEAT_RANGE_C = [12, 26] as const;
const MINUTES_MESSAGE = 'must be a number above 0, up to 1440';
const DAYS_MESSAGE = 'must be a number above 0, up to 366';
const ID_MESSAGE = 'must be a number, or text of 1 to 64 characters';

export const commandId = v.union(
  [
    v.pipe(v.string(), v.nonEmpty(ID_MESSAGE), v.maxLength(64, ID_MESSAGE)),
    v.pipe(v.number(), v.finite(ID_MESSAGE)),
  ],
  ID_MESSAGE,
);

const buildingFields = section({
  id: v.optional(commandId),
  away: v.optional(flag),
  days: v.optional(v.pipe(v.number(DAYS_MESSAGE), v.gtValue(0, DAYS_MESSAGE), v.maxValue(366, DAYS_MESSAGE))),
});

const commandFields = section({
  ...buildingFields.entries,
  window: v.optional(numberIn(0, 1)),
  shade: v.optional(numberIn(0, 1)),
  boost: v.optional(flag),
  heatToC: v.optional(numberIn(...ASKED_HEAT_RANGE_C)),
  minutes: v.optional(
    v.pipe(v.number(MINUTES_MESSAGE), v.gtValue(0, MINUTES_MESSAGE), v.maxValue(1440, MINUTES_MESSAGE)),
  ),
  quiet: v.optional(flag),
  presence: v.optional(flag),
  mode: v.optional(v.literal('auto', 'can only be "auto"')),
  end: v.optional(v.picklist(OVERRIDE_KINDS, `must be one of ${OVERRIDE_KINDS.join(', ')}`)),
  reset: v.optional(v.literal('preferences', 'can only be "preferences"')),
});

export type CommandId = v.InferOutput<typeof commandId>;

type WithId<Fields> = { id?: CommandId | undefined } & Fields;

export type Command = WithId<
  | { reset: 'preferences' }
  | { mode: 'auto' }
  | { end: OverrideKind }
  | { days: number }
  | {
      window?: number;
      shade?: number;
      boost?: boolean;
      heatToC?: number;
      quiet?: boolean;
      presence?: boolean;
      minutes: number;
    }
>;

/** `days` is how long a room or the building is away for, and 0 brings it back. */
type BuildingCommand = WithId<{ days: number }>;

/** What joins `ok` in the answer to a command that was accepted. */
export interface CommandAnswer {
  /** It says why safety keeps the room from doing as asked. The command stays in force, and applies once that ends. */
  heldBack?: string;
}

/** What became of a command to several rooms. Those that lack the equipment are in no list. */
export interface GroupAnswer {
  /** The command is in force in these, even if safety holds it back. */
  accepted: string[];
  heldBack: { room: string; reason: string }[];
  refused: { room: string; reason: string }[];
}

/** Checks parsed JSON from any front end. */
export function parseCommand(json: unknown): Command {
  const { id, minutes, mode, reset, end, away, days, ...asked } = parseFields(
    commandFields,
    json,
    '{"id":"a1","window":0.5,"minutes":20}',
  );
  const asksForSomething = Object.values(asked).some((value) => value !== undefined);
  const lone = [
    reset && { key: 'reset', command: () => ({ id, reset }) },
    end && { key: 'end', command: () => ({ id, end }) },
    (away ?? days) !== undefined && { key: 'away', command: () => parseBuildingCommand({ id, away, days }) },
  ].filter((each) => typeof each === 'object');
  if (lone[0]) {
    if (lone.length === 1 && !asksForSomething && (mode ?? minutes) === undefined) return lone[0].command();
    if (lone[0].key === 'away') throw new InputError('Give "away" alone, or with "days" for how long.');
    throw new InputError(`Give "${lone[0].key}" alone.`);
  }
  if (asksForSomething && mode === undefined) return { id, ...asked, minutes: minutes ?? DEFAULT_MINUTES };
  if (mode !== undefined && !asksForSomething && minutes === undefined) return { id, mode };
  throw new InputError(
    'Give either "window", "shade", "boost", "heatToC", "quiet" or "presence" (with "minutes" if you like), or "mode": "auto".',
  );
}

export function parseBuildingCommand(json: unknown): BuildingCommand {
  const { id, away, days } = parseFields(buildingFields, json, '{"id":"a1","away":true,"days":9}');
  // Away has no default length: a guess would leave people cold, or an empty building warm.
  if (away !== undefined && away === (days !== undefined)) return { id, days: days ?? 0 };
  throw new InputError('Give either "away": true with "days", or "away": false.');
}

function parseFields<Schema extends v.ObjectSchema<v.ObjectEntries, undefined>>(
  schema: Schema,
  json: unknown,
  example: string,
): v.InferOutput<Schema> {
  const result = v.safeParse(schema, json, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const key = issue.path?.[0]?.key;
  if (typeof key !== 'string') throw new InputError(`A command is a JSON object, such as ${example}.`);
  const fault =
    issue.type === 'never'
      ? `is not a known key. ${suggest(key, Object.keys(schema.entries))}`
      : `${issue.message}.`;
  throw new InputError(`"${key.slice(0, 64)}" ${fault}`);
}
