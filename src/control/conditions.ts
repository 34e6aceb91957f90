import type { Sample } from '../drivers/sample.ts';
import type { Comfort } from './options.ts';

export type Mode = 'safety' | 'override' | 'fallback' | 'auto';

export interface WindowSettings {
  /** People move it, on the room's advice. */
  isManual: boolean;
  maxOpening: number;
  rainGap: number;
  nightCooling: number;
}

export interface FanSettings {
  airPerHour: number;
  heatRecovery: number;
}

/** What the law knows of a room that does not change. */
export interface Settings {
  volumeM3: number;
  comfort: Comfort;
  frostC: number;
  outdoorPm25Limit: number;
  serviceLock: boolean;
  airsAfterHours: boolean;
  window: WindowSettings | undefined;
  fan: FanSettings | undefined;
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

/** The present stretch of use, or else the next. */
export interface Use {
  /** 0 while in use. */
  minutesUntil: number;
  /** What is left of it. */
  minutesLong: number;
}

/** The present inputs. A stale or implausible reading is `undefined`. Times are monotonic. */
export interface Conditions {
  nowMs: number;
  minuteOfDay: number;
  use: Use;
  co2Ppm: number | undefined;
  co2AtMs: number;
  temperatureC: number | undefined;
  temperatureAtMs: number;
  humidityPercent: number | undefined;
  outdoor: Sample;
  /** The sensors have not yet had their time to give a first reading. */
  isStarting: boolean;
  /** An output or a sensor is known to be at fault, so what happens now teaches nothing. */
  hasFault: boolean;
  isHeating: boolean;
  /** How long the heating has been on, in all. */
  heatedMs: number;
  hazards: Hazards;
  overrideOpening: number | undefined;
  isQuiet: boolean;
}

/** An output from 0 to 1, and a clause that says why. */
export interface Wish {
  level: number;
  why: string;
}

export function midComfortC({ heatToC, coolAboveC }: Comfort): number {
  return (heatToC + coolAboveC) / 2;
}

export function percent(level: number): string {
  return `${Math.round(level * 100)} %`;
}

export function describeOpening(level: number): string {
  return level === 0 ? 'shut' : `${percent(level)} open`;
}
