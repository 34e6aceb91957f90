import type { Comfort } from './options.ts';

export type Mode = 'safety' | 'override' | 'fallback' | 'auto';

/** What the law knows of a room that does not change. */
export interface Settings {
  comfort: Comfort;
  frostC: number;
  serviceLock: boolean;
  /** Absent in a room with no window. */
  window: { maxOpening: number; rainGap: number } | undefined;
  hasHeating: boolean;
}

/** Each is true from the moment it is reported until its hold time ends. */
export interface Hazards {
  fire: boolean;
  wind: boolean;
  rain: boolean;
  ice: boolean;
  armed: boolean;
  /** A sensor that used to report wind or rain has stopped. */
  weatherUnknown: boolean;
}

/** The present inputs. A stale or implausible reading is `undefined`. */
export interface Conditions {
  /** Monotonic. */
  nowMs: number;
  co2Ppm: number | undefined;
  temperatureC: number | undefined;
  outdoorC: number | undefined;
  /** The sensors have not yet had their time to give a first reading. */
  isStarting: boolean;
  /** 0 while in use. */
  minutesUntilUse: number;
  hazards: Hazards;
  overrideOpening: number | undefined;
}

/** An output from 0 to 1, and a clause that says why. */
export interface Wish {
  level: number;
  why: string;
}

export function percent(level: number): string {
  return `${Math.round(level * 100)} %`;
}
