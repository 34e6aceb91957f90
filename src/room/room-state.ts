import type { Advice } from '../control/advice.ts';
import type { Mode } from '../control/conditions.ts';

export type AlarmCode =
  | 'fire'
  | 'frost'
  | 'air-stale'
  | 'too-cold'
  | 'too-hot'
  | 'battery-low'
  | 'duplicate-gateway'
  | 'sensor-silent'
  | 'co2-missing'
  | 'temperature-missing'
  | 'weather-unknown'
  | 'window-fault'
  | 'window-open'
  | 'heating-fault'
  | 'fan-fault'
  | 'indicator-fault'
  | 'boiler-fault'
  | 'heat-budget'
  | 'storage-fault'
  | 'history-at-risk'
  | 'window-ineffective'
  | 'heating-ineffective'
  | 'airflow-short'
  | 'outdoor-air-bad'
  | 'sensor-frozen'
  | 'sensor-implausible'
  | 'sensor-drifting'
  | 'sensors-disagree';

export interface Alarm {
  code: AlarmCode;
  message: string;
}

/** A room's last decision. An unknown value, or an output that the room lacks, is `null`. */
export interface RoomState {
  wallMs: number;
  co2: number | null;
  temperature: number | null;
  humidity: number | null;
  window: number | null;
  heating: number | null;
  fan: number | null;
  mode: Mode;
  reason: string;
  alarms: readonly Alarm[];
  overrideUntilWallMs: number | null;
  /** The lowest temperature while in use, as it stands. */
  heatToC: number | null;
  /** When a wish for another temperature ends. */
  heatUntilWallMs: number | null;
  quiet: boolean;
  /** When quiet ends, if a command began it. */
  quietUntilWallMs: number | null;
  /** For service. */
  locked: boolean;
  /** What its window contacts say. */
  windowOpen: boolean | null;
  /** For a manual window. */
  advice: Pick<Advice, 'action' | 'followed'> | null;
}

/** A decision between two cycles that changed an output. */
export interface OutputChange {
  wallMs: number;
  window: number | null;
  heating: number | null;
  fan: number | null;
  reason: string;
  path: string[];
}

/** A room's record of one cycle. */
export interface RoomCycle {
  room: string;
  state: RoomState;
  path: string[];
  changes: OutputChange[];
}
