import type { Sample } from '../drivers/sample.ts';
import type { HeatingClause } from '../language/codes.ts';
import type { Comfort } from './options.ts';

export type Mode = 'safety' | 'override' | 'fallback' | 'auto';

export interface WindowSettings {
  /** People move it, on the room's advice. */
  isManual: boolean;
  /** It is either shut or fully open. */
  isTwoState: boolean;
  maxOpening: number;
  /** The hard limit in rain. With none, it opens only as far as people need air. */
  rainGap: number | undefined;
  nightCooling: number;
}

export interface FanSettings {
  airPerHour: number;
  heatRecovery: number;
  /** The shares of full speed at which it can run, 0 among them. */
  speeds: readonly number[];
}

/** What the law knows of a room that does not change. */
export interface RoomSettings {
  volumeM3: number;
  comfort: Comfort;
  frostC: number;
  outdoorPm25Limit: number;
  hasTimetable: boolean;
  airsAfterHours: boolean;
  window: WindowSettings | undefined;
  fan: FanSettings | undefined;
  hasHeating: boolean;
  /** `comfort` is a person's temporary override. */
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

/** The present period of use, or else the next. */
export interface UsePeriod {
  /** It is 0 while the room is in use. */
  minutesUntil: number;
  /** How much of the period is left. */
  minutesLong: number;
}

/** What a room's window contacts say. */
export interface Contact {
  isOpen: boolean;
  /** How long one has been open with no motor to account for it. */
  strayMs: number | undefined;
  /** How long the heating has been on in that time. */
  strayHeatedMs: number;
}

/** The present inputs. A stale or implausible reading is `undefined`. Times are monotonic. */
export interface Conditions {
  nowMs: number;
  minuteOfDay: number;
  use: UsePeriod;
  co2Ppm: number | undefined;
  co2AtMs: number;
  /** The reading has repeated itself exactly for a while, so it may be stuck or at full scale. */
  isCo2Flat: boolean;
  temperatureC: number | undefined;
  temperatureAtMs: number;
  humidityPercent: number | undefined;
  outdoor: Sample;
  /** The room is still waiting for first readings, before it falls back on the clock. */
  isStarting: boolean;
  /** Every sensor has had its time to give a first reading. */
  areReadingsDue: boolean;
  /** An output is known to be at fault, so what happens now teaches nothing. */
  hasFault: boolean;
  isHeating: boolean;
  /** How long the heating has been on, in all. */
  heatedMs: number;
  /** Under a heat budget, the share of the time for which heat can be counted on. */
  dependableHeatShare?: number | undefined;
  hazards: Hazards;
  contact: Contact | undefined;
  /** The room is under a service lock. */
  isLocked: boolean;
  /** Nothing will be left to shut the window in a storm. */
  isStopping: boolean;
  overrideOpening: number | undefined;
  isQuiet: boolean;
  /** The alarms that stood after the last decision, in this run or the one before. */
  alarms: readonly { code: string }[];
}

/** The window's opening and the fan's speed, each from 0 to 1. */
export interface AiringOutputs {
  opening: number;
  fan: number;
}

/** The heating's share of full power, from 0 to 1, and the reason for it. */
export interface HeatingLevel {
  level: number;
  reason: HeatingClause;
}

/** The smallest full scale of a common sensor is 2000 ppm, and corrections shift that a little. */
export const MIN_FULL_SCALE_PPM = 1900;

/** Whether the reading means "at least this". */
export function isCo2AtFullScale({ co2Ppm = 0, isCo2Flat }: Conditions): boolean {
  return isCo2Flat && co2Ppm >= MIN_FULL_SCALE_PPM;
}

export function midComfortC({ heatToC, coolAboveC }: Comfort): number {
  return (heatToC + coolAboveC) / 2;
}

/** The smallest opening that the window can take and that is no smaller than `opening`. */
export function reachable({ window }: RoomSettings, opening: number): number {
  return window?.isTwoState ? Math.ceil(opening) : opening;
}

/** Most decisions change nothing, and then need no new object. */
export function changedTo(before: AiringOutputs, opening: number, fan: number): AiringOutputs {
  return opening === before.opening && fan === before.fan ? before : { opening, fan };
}

/** The fan's air changes per hour. */
export function fanPerHour({ fan }: RoomSettings, speed: number): number {
  return speed * (fan?.airPerHour ?? 0);
}

/** The part of those that heat recovery leaves cold. */
export function unwarmedFanPerHour(settings: RoomSettings, speed: number): number {
  return fanPerHour(settings, speed) * (1 - (settings.fan?.heatRecovery ?? 0));
}

/** The relative humidity that air would have at `celsius`. Near room temperature, it holds about 6.5 % more water for each kelvin. */
export function humidityAt(celsius: number, humidityPercent: number, fromC: number): number {
  return humidityPercent * 1.065 ** (fromC - celsius);
}

export function percentOf(share: number): number {
  return Math.round(share * 100);
}

export function percent(share: number): string {
  return `${percentOf(share)} %`;
}
