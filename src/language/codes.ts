import type { ALARMS } from './english-alarms.ts';
import type { REASONS } from './english-reasons.ts';

/** Words by code. English defines the codes and their values, and another language has tables of the same type. */
export type Table = Record<string, (...values: never[]) => string>;

/** A code of a table, followed by its values: `['air', 812, 1000]`. */
export type Clause<Of extends Table> = {
  [Code in keyof Of]: readonly [Code, ...Parameters<Of[Code]>];
}[keyof Of];

export type AiringCause = Clause<typeof REASONS.causes>;
export type WindowClause = Clause<typeof REASONS.window>;
export type FanClause = Clause<typeof REASONS.fan>;
export type ShadeClause = Clause<typeof REASONS.shade>;
export type HeatingClause = Clause<typeof REASONS.heating>;

/** Why a room's outputs are as they are. A room has no clause for an output that it lacks. */
export interface CodedReason {
  cause?: AiringCause | undefined;
  /** The room is so cold that the window opens less than the cause asks. */
  isChilled?: true | undefined;
  window?: WindowClause | undefined;
  fan?: FanClause | undefined;
  heating?: HeatingClause | undefined;
  shade?: ShadeClause | undefined;
}

/** A reason that was stored before format 3 keeps its own sentence. */
export interface LegacyReason {
  text: string;
}

export type Reason = CodedReason | LegacyReason;

/** The codes of a reason, without their values. */
export interface ReasonCodes {
  cause: AiringCause[0] | undefined;
  heating: HeatingClause[0] | undefined;
}

export type AlarmCode = keyof typeof ALARMS;
export type AlarmValues<Code extends AlarmCode> = Parameters<(typeof ALARMS)[Code]>;

/** No value is a live reading, so that an alarm stays the same while it lasts. */
export type CodedAlarm = { [Code in AlarmCode]: { code: Code; values: AlarmValues<Code> } }[AlarmCode];

/** An alarm as people get it, and as it was stored before format 3. */
export interface WordedAlarm {
  code: AlarmCode;
  message: string;
}

export type Alarm = CodedAlarm | WordedAlarm;

export function alarm<Code extends AlarmCode>(code: Code, ...values: AlarmValues<Code>): Alarm {
  return { code, values } as CodedAlarm;
}

export function isSameAlarm(a: Alarm, b: Alarm | undefined): boolean {
  if (a.code !== b?.code || !('values' in a && 'values' in b)) return a === b;
  return a.values.length === b.values.length && a.values.every((value, index) => value === b.values[index]);
}

export function areSameAlarms(a: readonly Alarm[], b: readonly Alarm[]): boolean {
  return a.length === b.length && a.every((each, index) => isSameAlarm(each, b[index]));
}
