import type { Advice } from '../control/advice.ts';
import type { Mode } from '../control/conditions.ts';
import type { Preferences } from '../control/preferences.ts';
import type { Alarm, Reason, WordedAlarm } from '../language/codes.ts';
import { alarmText, reasonText } from '../language/render.ts';

/** A room's last decision. An unknown value, or an output that the room lacks, is `null`. */
export interface RoomState<Why = Reason, Warning = Alarm> {
  wallMs: number;
  co2: number | null;
  temperature: number | null;
  humidity: number | null;
  window: number | null;
  heating: number | null;
  /** With an air unit, this is what the room asks of it. */
  fan: number | null;
  /** Those that may be undefined are absent where they do not apply, so that they cost other rooms' records nothing. */
  shade?: number | undefined;
  shadeUntilWallMs?: number | undefined;
  boostUntilWallMs?: number | undefined;
  /** The room's own closing ends then. The building's is not counted. */
  awayUntilWallMs?: number | undefined;
  /** Whether a command has said that people are there. */
  presence?: boolean | undefined;
  presenceUntilWallMs?: number | undefined;
  /** The speed at which the room's air unit really runs. */
  airUnit?: number | undefined;
  bypass?: boolean | undefined;
  mode: Mode;
  reason: Why;
  alarms: readonly Warning[];
  overrideUntilWallMs: number | null;
  /** The lowest temperature while in use, as it stands. */
  heatToC: number | null;
  /** When an override of the temperature ends. */
  heatUntilWallMs: number | null;
  quiet: boolean;
  /** When quiet ends, if a command began it. */
  quietUntilWallMs: number | null;
  /** The room is under a service lock. */
  locked: boolean;
  /** What its window contacts say. */
  windowOpen: boolean | null;
  /** Only a room with a manual window gives advice. */
  advice: Pick<Advice, 'action' | 'followed'> | null;
  /** How it has adapted to overrides that keep coming. Older records lack it. */
  preferences?: Preferences | null;
}

/** A decision between two cycles that changed an output. */
export interface OutputChange<Why = Reason> {
  wallMs: number;
  window: number | null;
  heating: number | null;
  fan: number | null;
  shade?: number | undefined;
  reason: Why;
  path: string[];
}

/** A room's record of one cycle. */
export interface RoomCycle<Why = Reason, Warning = Alarm> {
  room: string;
  state: RoomState<Why, Warning>;
  path: string[];
  changes: OutputChange<Why>[];
}

/** A state as it leaves the gateway, with sentences in place of codes. */
export type WordedState = RoomState<string, WordedAlarm>;

export function wordedState(state: RoomState): WordedState {
  const alarms = state.alarms.map((alarm) => ({ code: alarm.code, message: alarmText(alarm) }));
  return { ...state, reason: reasonText(state.reason), alarms };
}

export function wordedChange(change: OutputChange): OutputChange<string> {
  return { ...change, reason: reasonText(change.reason) };
}
