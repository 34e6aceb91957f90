import type { WINDOW_KINDS } from '../actuators/role-entries.ts';
import type { Sample } from '../drivers/sample.ts';
import type { HeatingClause } from '../language/codes.ts';
import type { Comfort } from './options.ts';
import type { Sky } from './sky.ts';

export type Mode = 'safety' | 'override' | 'fallback' | 'auto';

/** One of a room's windows. */
export interface PaneSettings {
  kind: (typeof WINDOW_KINDS)[number] | undefined;
  facingDegrees: number | undefined;
  windLimitMetresPerSecond: number;
  maxOpening: number;
  rainGap: number | undefined;
  nightCooling: number;
  isTwoState: boolean;
}

export interface WindowSettings {
  panes: readonly PaneSettings[];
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
  /** The same with the bypass shut, whatever it does now. */
  ratedRecovery: number;
  /** The lowest share of full speed at which it can run. It is 1 for a fan on a relay. */
  minSpeed: number;
  /** Its speeds are whole multiples of one over this. */
  steps: number;
  hasBypass: boolean;
}

export interface ShadeSettings {
  facingDegrees: number | undefined;
  windLimitMetresPerSecond: number;
}

/** What the law knows of a room. Its `comfort` is that of the present period of use, or else the next. */
export interface RoomSettings {
  volumeM3: number;
  comfort: Comfort;
  frostC: number;
  outdoorPm25Limit: number;
  hasTimetable: boolean;
  airsAfterHours: boolean;
  window: WindowSettings | undefined;
  /** The room's own fan and its share of an air unit, as one. A unit that cannot run is left out. */
  fan: FanSettings | undefined;
  shade: ShadeSettings | undefined;
  /** The walls through which sun comes in. There is at least one. */
  walls: readonly { facingDegrees: number | undefined; isShaded: boolean }[];
  hasHeating: boolean;
  /** `comfort` is a person's temporary override. */
  isHeatAsked: boolean;
  /** Cold is judged by this in place of `heatToC`, since a BMS that lowers that does not feel the result. */
  coldLimitC?: number;
  /** It scales the cold draught that people here put up with, from 0.5 to 1.5. */
  draughtFactor: number;
}

/** Each is true from the moment it is reported until its hold time ends. */
export interface Hazards {
  fire: boolean;
  /** Wind holds every window of the room. */
  wind: boolean;
  /** The highest wind limit that has been passed, or 0. A wind alarm passes them all. */
  windOverMetresPerSecond: number;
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
  /** A warmer part of this period that is still to come. The room must be warm by its start. */
  next?: { minutesUntil: number; heatToC: number };
}

/** What a room's window contacts say. */
export interface Contact {
  isOpen: boolean;
  /** How long one has been open with no motor to account for it. */
  strayMs: number | undefined;
  /** How long the heating has been on in that time. */
  strayHeatedMs: number;
}

/** The weather expected in the hour from `wallMs`, in the units of a `Sample`. */
export interface ForecastHour {
  wallMs: number;
  temperature?: number;
  sun?: number;
  wind?: number;
  windDirection?: number;
  rain?: number;
}

/** What a building management system asks for. Each ranks as the occupant's override of that name. Boost is 0 or 1. */
export type BmsCommands = Partial<Record<'window' | 'shade' | 'boost' | 'heatToC', number>>;

/** The present inputs. A stale or implausible reading is `undefined`. Times are monotonic, but for `wallMs`. */
export interface Conditions {
  nowMs: number;
  wallMs: number;
  minuteOfDay: number;
  use: UsePeriod;
  co2Ppm: number | undefined;
  co2AtMs: number;
  /** The reading has repeated itself exactly for a while, so it may be stuck or at full scale. */
  isCo2Flat: boolean;
  temperatureC: number | undefined;
  temperatureAtMs: number;
  doubtedCo2?: Doubted | undefined;
  doubtedTemperature?: Doubted | undefined;
  humidityPercent: number | undefined;
  outdoor: Sample;
  /** The hours are in order, and the array is the same until they change. A stale or absurd one is `undefined`. */
  forecast: readonly ForecastHour[] | undefined;
  sky: Sky;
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
  overrideShade?: number | undefined;
  /** Someone has asked for the fan's full speed. */
  isBoosted?: boolean | undefined;
  /** These overrides are a BMS's, and no person's. */
  byBms?: BmsCommands | undefined;
  /** What the room's air unit really does now, and the most that its other rooms ask of it. */
  airUnit?: { speed: number; isBypassed: boolean; othersSpeed: number } | undefined;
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

const BYPASSED_RECOVERY_SHARE = 0.1;

/** A reading that is set aside on suspicion alone. */
export interface Doubted {
  readonly value: number | undefined;
  readonly isAbrupt: boolean;
}

/** Gives the reading, or else a doubted one. That may well be true unless it came by a jump, so alarms still go by it. */
export function possiblyTrue(reading: number | undefined, doubted: Doubted | undefined): number | undefined {
  return reading ?? (doubted?.isAbrupt ? undefined : doubted?.value);
}

/** Whether the reading means "at least this". */
export function isCo2AtFullScale({ co2Ppm = 0, isCo2Flat }: Conditions): boolean {
  return isCo2Flat && co2Ppm >= MIN_FULL_SCALE_PPM;
}

/** Whether the wind holds this window shut, or this shade up. */
export function isHeldByWind(part: PaneSettings | ShadeSettings, hazards: Hazards): boolean {
  return hazards.windOverMetresPerSecond >= part.windLimitMetresPerSecond;
}

export function midComfortC({ heatToC, coolAboveC }: Pick<Comfort, 'heatToC' | 'coolAboveC'>): number {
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

/** The share of its air's heat that the fan recovers just now. An open bypass leaks a little past the exchanger. */
export function recoveryOf({ fan }: RoomSettings, { airUnit }: Conditions): number {
  return (fan?.heatRecovery ?? 0) * (airUnit?.isBypassed ? BYPASSED_RECOVERY_SHARE : 1);
}

export function percentOf(share: number): number {
  return Math.round(share * 100);
}

export function percent(share: number): string {
  return `${percentOf(share)} %`;
}
