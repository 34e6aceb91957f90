import type { Sample } from '../drivers/sample.ts';
import type { Comfort } from './options.ts';

export type Mode = 'safety' | 'override' | 'fallback' | 'auto';

export interface WindowSettings {
  /** People move it, on the room's advice. */
  isManual: boolean;
  /** It is either shut or fully open. */
  isTwoState: boolean;
  maxOpening: number;
  rainGap: number;
  nightCooling: number;
}

export interface FanSettings {
  airPerHour: number;
  heatRecovery: number;
  /** The shares of full speed at which it can run, 0 among them. */
  speeds: readonly number[];
}

/** What the law knows of a room that does not change. */
export interface Settings {
  volumeM3: number;
  comfort: Comfort;
  frostC: number;
  outdoorPm25Limit: number;
  airsAfterHours: boolean;
  window: WindowSettings | undefined;
  fan: FanSettings | undefined;
  hasHeating: boolean;
  /** `comfort` is a person's passing wish. */
  isHeatAsked: boolean;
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

/** What a room's window contacts say. */
export interface Contact {
  isOpen: boolean;
  /** How long one has been open with no motor to account for it. */
  strayMs: number | undefined;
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
  /** Under a heat budget, the share of the time for which heat can be counted on. */
  dependableHeatShare?: number | undefined;
  hazards: Hazards;
  contact: Contact | undefined;
  /** For service. */
  isLocked: boolean;
  /** Nothing will be left to shut the window in a storm. */
  isStopping: boolean;
  overrideOpening: number | undefined;
  isQuiet: boolean;
}

/** The window's opening and the fan's speed, each from 0 to 1. */
export interface Setting {
  opening: number;
  fan: number;
}

/** An output from 0 to 1, and a clause that says why. */
export interface Wish {
  level: number;
  why: string;
}

export function midComfortC({ heatToC, coolAboveC }: Comfort): number {
  return (heatToC + coolAboveC) / 2;
}

/** The least opening that the window can take and that is no smaller than `opening`. */
export function reachable({ window }: Settings, opening: number): number {
  return window?.isTwoState ? Math.ceil(opening) : opening;
}

/** Most decisions change nothing, and then need no new object. */
export function changedTo(before: Setting, opening: number, fan: number): Setting {
  return opening === before.opening && fan === before.fan ? before : { opening, fan };
}

/** Air changes per hour. */
export function fanPerHour({ fan }: Settings, speed: number): number {
  return speed * (fan?.airPerHour ?? 0);
}

/** The part of those that heat recovery leaves cold. */
export function unwarmedFanPerHour(settings: Settings, speed: number): number {
  return fanPerHour(settings, speed) * (1 - (settings.fan?.heatRecovery ?? 0));
}

export function percent(level: number): string {
  return `${Math.round(level * 100)} %`;
}

export function describeOpening(level: number): string {
  return level === 0 ? 'shut' : `${percent(level)} open`;
}
