import { clamp } from '../common/numbers.ts';
import type { Conditions, Mode } from './conditions.ts';
import type { Comfort } from './options.ts';

/** A wish counts once it has come on this many days within so many. */
const MIN_DAYS = 3;
const WITHIN_DAYS = 14;
/** One step is taken back after each such stretch in which nobody has asked again. */
const FORGET_STEP_DAYS = 30;
/** So `heatToC` moves by 2 K at most, and the draught factor stays between 0.5 and 1.5. */
const MAX_STEPS = 4;
const HEAT_STEP_K = 0.5;
const DRAUGHT_STEP = 0.125;
/** No habit makes a room that is in use colder than this. */
const MIN_ADAPTED_C = 16;
/** Whoever turns the heating down further is switching it off, and not choosing a temperature. */
const MAX_COOLER_K = 3;
/** A room further under its limit lacks heat, and a higher limit would not mend that. */
const MAX_SHORTFALL_K = 1;
/** Air from outdoors feels cold under this. */
const COLD_OUTDOORS_C = 15;
const MIN_OPENING_CHANGE = 0.05;

/** How a room has adapted to overrides that keep coming. */
export interface Preferences {
  /** It is added to `heatToC`. */
  heatOffsetK: number;
  /** It is under 1 where people mind a cold draught more than most, and over 1 where they would rather have the air. */
  draughtFactor: number;
}

/** It is 1 for warmer or more air, and -1 for cooler or less draught. */
export type Direction = 1 | -1;

/** One kind of override, as it has come. Days are local, and counted from 1970. */
export interface Tendency {
  /** The steps as they stood on `stepsDay`. */
  steps: number;
  stepsDay: number;
  direction: Direction;
  /** The last few days on which people asked in that direction. */
  days: number[];
}

export interface Tendencies {
  heat?: Tendency;
  window?: Tendency;
}

/** What people found when they gave an override. */
export interface Situation {
  conditions: Conditions;
  comfort: Comfort;
  mode: Mode;
  opening: number;
}

export function preferencesOn(day: number, { heat, window }: Tendencies): Preferences | null {
  const [heatSteps, windowSteps] = [stepsOn(day, heat), stepsOn(day, window)];
  if (heatSteps === 0 && windowSteps === 0) return null;
  return { heatOffsetK: heatSteps * HEAT_STEP_K, draughtFactor: 1 + windowSteps * DRAUGHT_STEP };
}

export function withHeatOffset(comfort: Comfort, offsetK: number): Comfort {
  if (offsetK === 0) return comfort;
  const heatToC = clamp(
    comfort.heatToC + offsetK,
    Math.min(comfort.heatToC, MIN_ADAPTED_C),
    comfort.coolAboveC - 1,
  );
  return { ...comfort, heatToC, setbackC: Math.min(comfort.setbackC, heatToC) };
}

/** A day counts once, however often people ask. A wish against what the room has taken up undoes a step at once. */
export function afterWish(before: Tendency | undefined, direction: Direction, day: number): Tendency {
  const earlier = before?.direction === direction ? before.days : [];
  if (before && earlier.includes(day)) return before;
  const days = [...earlier.filter((other) => other < day && day - other < WITHIN_DAYS), day].slice(-MIN_DAYS);
  const steps = stepsOn(day, before);
  const isStep = days.length === MIN_DAYS || steps * direction < 0;
  return {
    steps: clamp(steps + (isStep ? direction : 0), -MAX_STEPS, MAX_STEPS),
    stepsDay: day,
    direction,
    days,
  };
}

/** Says what a temperature that someone asks for tells of the limit, if anything. */
export function heatWishOf(askedC: number, { conditions, comfort }: Situation): Direction | undefined {
  const { use, temperatureC = Number.NEGATIVE_INFINITY } = conditions;
  const changeK = askedC - comfort.heatToC;
  if (use.minutesUntil > 0 || Math.abs(changeK) < HEAT_STEP_K) return undefined;
  if (changeK < 0) return changeK >= -MAX_COOLER_K ? -1 : undefined;
  return temperatureC >= comfort.heatToC - MAX_SHORTFALL_K ? 1 : undefined;
}

/** Only a change to the room's own choice counts, and not one that rain, mild weather or a hot room explains. */
export function windowWishOf(
  asked: number,
  { conditions, comfort, mode, opening }: Situation,
): Direction | undefined {
  const { use, hazards, outdoor, overrideOpening, temperatureC = 0 } = conditions;
  if (use.minutesUntil > 0 || mode === 'safety' || hazards.rain || overrideOpening !== undefined)
    return undefined;
  if (Math.abs(asked - opening) < MIN_OPENING_CHANGE) return undefined;
  if (asked > opening) return temperatureC < comfort.coolAboveC - 1 ? 1 : undefined;
  return (outdoor.temperature ?? COLD_OUTDOORS_C) < COLD_OUTDOORS_C ? -1 : undefined;
}

function stepsOn(day: number, tendency: Tendency | undefined): number {
  if (!tendency) return 0;
  const forgotten = Math.floor(Math.max(0, day - tendency.stepsDay) / FORGET_STEP_DAYS);
  return tendency.steps - clamp(tendency.steps, -forgotten, forgotten);
}
