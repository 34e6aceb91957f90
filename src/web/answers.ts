import type { IndicatorSignal } from '../actuators/indicator.ts';
import type { DriveStatus } from '../actuators/window-drive.ts';
import type { Learned } from '../control/learning/knowledge.ts';
import type { Comfort } from '../control/options.ts';
import type { StatePayload } from '../hub/payloads.ts';
import type { Language } from '../language/locales.ts';
import type { SensorReport } from '../room/sensor-health.ts';
import type { AccessLevel } from './settings.ts';

// The server and the page share these answers of the API. Times are ISO 8601 in UTC.

export interface SessionAnswer {
  right: AccessLevel;
  token: string;
}

export interface PaneAnswer extends DriveStatus {
  name: string;
}

export interface RoomAnswer extends StatePayload {
  name: string;
  /** This is the name that people see. */
  label: string;
  groups: string[];
  warmth: 'cold' | 'fine' | 'warm' | 'hot' | 'unknown';
  /** It is `preferences` in words. */
  adapted: string | undefined;
  /** These are the parts of `reason` that are about the air, and about the heating. */
  airingReason: string;
  heatingReason: string | undefined;
  windows: PaneAnswer[];
  shades: PaneAnswer[];
  isInUse: boolean;
  air: Exclude<IndicatorSignal, 'dark'>;
  /** It has stopped deciding, so its values are old. */
  stale: boolean;
  limits: Comfort;
}

export interface RoomsAnswer {
  gateway: string;
  time: string;
  timezone: string;
  language: Language;
  right: AccessLevel;
  /** It is false where no password allows commands. */
  takesCommands: boolean;
  awayUntil: string | null;
  outdoor: { temperature: number | null; wind: number | null; rain: boolean };
  rooms: RoomAnswer[];
}

export interface DetailsAnswer {
  learned: Learned;
  /** These learned values are still starting guesses. */
  guesses: (keyof Learned)[];
  sensors: Record<string, SensorReport>;
}

export interface MoveAnswer {
  time: string;
  from: number;
  to: number;
  reason: string;
}

export interface WhyAnswer {
  decision: { time: string; reason: string } | null;
  lastMove: MoveAnswer | null;
}

/** Each column has a value for every step from `from` on, or `null` where nothing was recorded. */
export interface ChartAnswer {
  from: string;
  to: string;
  stepSeconds: number;
  co2: (number | null)[];
  co2Max: (number | null)[];
  temperature: (number | null)[];
  window: (number | null)[];
  heating: (number | null)[];
  fan: (number | null)[];
  shade: (number | null)[];
  windowMoves: number[];
  /** This is `null` if the chart was made from hourly roll-ups, which only count moves. */
  moves: MoveAnswer[] | null;
  /** These periods come from the timetable that held at each time. A room with no timetable has `null`. */
  inUse: [from: string, to: string][] | null;
  limits: LimitsAnswer[];
}

/** The site file's limits from a time until the next entry. One that is adaptive, or was not kept, is `null`. */
export interface LimitsAnswer {
  from: string;
  co2Ppm: number;
  heatToC: number | null;
  coolAboveC: number | null;
}

export interface DownloadAnswer {
  id: string;
  ready: boolean;
}

export interface OpletsAnswer {
  oplets: string[];
  /** `tuples` counts from the job's start. */
  edges: { from: string; to: string; tuples: number }[];
}

export interface NetAnswer {
  name: string;
  items: number;
  /** Counts the tokens in each place, over all items. */
  tokens: Record<string, number>;
  transitions: { name: string; fired: boolean; from: Record<string, number>; to: Record<string, number> }[];
}

export interface EnginesAnswer extends OpletsAnswer {
  time: string;
  /** The room decides this often, whether or not a tuple reaches `decide`. */
  roundSeconds: number;
  nets: NetAnswer[];
}
