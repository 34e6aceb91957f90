import { clamp } from '../common/numbers.ts';
import type { HeatingClause } from '../language/codes.ts';
import { HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import {
  type AiringOutputs,
  type Conditions,
  type HeatingLevel,
  midComfortC,
  type RoomSettings,
} from './conditions.ts';
import * as fitted from './fitted.ts';
import type { Observation } from './learning/observer.ts';
import { knowsHeating } from './learning/thermal-filter.ts';
import { occupancyOf } from './planning/airing-prices.ts';
import { Forecast } from './planning/forecast.ts';
import { MAX_PREHEAT_K, planHeating } from './planning/heating-plan.ts';

/** Plans are made this often near a period of use and far from one, and at once if the temperature jumps. */
const NEAR_EVERY_MINUTES = 2;
const FAR_EVERY_MINUTES = 10;
const NEAR_MINUTES = 150;
const JUMP_K = 0.5;
/** This far under the limit the heat is on, whatever the room thinks it has learned. */
const PLAINLY_COLD_K = 0.5;
/** Between a slow sensor's readings, the model may count on this much warming and no more. */
const MAX_UNSEEN_RISE_K = 1;
/** It may count on this much cooling and no more, since a window that is told to open may be jammed. */
const MAX_UNSEEN_FALL_K = 1.5;
/** A room that does not know its heating yet goes no further above the limit on a guess. */
const FIRST_PREHEAT_K = 1;
/** A room's margin is learned only this near its limit, and stays within these bounds. */
const MARGIN_BAND_K = 1;
const MIN_MARGIN_K = -0.15;
const MAX_MARGIN_K = 0.6;

export interface HeatingMemory {
  isWanted: boolean;
  plannedAtMs: number;
  plannedAtC: number;
  wasInUse: boolean;
  plannedForC: number;
  /** The margin over `heatToC` that this room has shown that it needs. */
  marginK: number;
}

export interface Heating extends HeatingLevel {
  memory: HeatingMemory;
}

export const INITIAL_HEATING: HeatingMemory = {
  isWanted: false,
  plannedAtMs: Number.NEGATIVE_INFINITY,
  plannedAtC: 0,
  wasInUse: false,
  plannedForC: 0,
  marginK: fitted.HEAT_MARGIN_K,
};

/** The heat that comfort asks for, given what the window is doing and how wide it may yet open. It needs a temperature. */
export function heat(
  settings: RoomSettings,
  conditions: Conditions,
  observation: Observation,
  airing: AiringOutputs,
  maxOpening: number,
  before: HeatingMemory,
): Heating | undefined {
  const { comfort } = settings;
  const { temperatureC, use, nowMs, isHeating } = conditions;
  if (temperatureC === undefined || !observation.warmth) return undefined;

  const isInUse = use.minutesUntil === 0;
  const everyMinutes = use.minutesUntil < NEAR_MINUTES ? NEAR_EVERY_MINUTES : FAR_EVERY_MINUTES;
  const isDue =
    nowMs - before.plannedAtMs > (everyMinutes - 0.5) * MINUTE_MS ||
    Math.abs(temperatureC - before.plannedAtC) > JUMP_K ||
    isInUse !== before.wasInUse ||
    comfort.heatToC !== before.plannedForC;
  let memory = before;
  if (isDue) {
    const { heat: now } = observation.warmth;
    const marginK = followMargin(settings, conditions, observation, before);
    const untilNextMinutes = clamp(observation.gapMinutes, everyMinutes, 30);
    const bindingMinutes =
      untilNextMinutes + (isHeating ? fitted.OFF_BINDS_MINUTES : fitted.STAYING_OFF_BINDS_MINUTES);
    const { heatToC } = use.next ?? comfort;
    const warmestC = Math.min(
      heatToC + (knowsHeating(observation.knowledge.fit) ? MAX_PREHEAT_K : FIRST_PREHEAT_K),
      midComfortC({ heatToC, coolAboveC: comfort.coolAboveC }),
    );
    const isWanted =
      clamp(now.airC, temperatureC, temperatureC + MAX_UNSEEN_RISE_K) <
        (isInUse ? comfort.heatToC : comfort.setbackC) - PLAINLY_COLD_K ||
      (Math.max(now.airC, temperatureC - MAX_UNSEEN_FALL_K) < warmestC &&
        planHeating(settings, observation, new Forecast(settings, observation, conditions, use), {
          heat: now,
          airing,
          maxOpening,
          bindingMinutes,
          marginK,
          dependableShare: conditions.dependableHeatShare ?? 1,
        }));
    memory = {
      isWanted,
      plannedAtMs: nowMs,
      plannedAtC: temperatureC,
      wasInUse: isInUse,
      plannedForC: comfort.heatToC,
      marginK,
    };
  }
  const reason: HeatingClause = memory.isWanted
    ? purpose(settings, conditions, temperatureC)
    : ['off', temperatureC];
  return { level: Number(memory.isWanted), reason, memory };
}

/** The margin settles where people are under the limit for a set share of the time, so a steady room pays for no other's error. */
function followMargin(
  { comfort }: RoomSettings,
  { temperatureC = Number.NaN, use, nowMs }: Conditions,
  { air, knowledge }: Observation,
  { marginK, plannedAtMs, plannedForC }: HeatingMemory,
): number {
  const overK = temperatureC - comfort.heatToC;
  // Further from the limit, the sun or the size of the radiator decides, and no margin does.
  if (use.minutesUntil > 0 || plannedForC !== comfort.heatToC || !(Math.abs(overK) < MARGIN_BAND_K))
    return marginK;
  const hours = Math.min(nowMs - plannedAtMs, FAR_EVERY_MINUTES * MINUTE_MS) / HOUR_MS;
  const occupancy = air ? occupancyOf(air.source.ppmPerHour, knowledge.habits) : 1;
  const step =
    fitted.MARGIN_K_PER_COLD_HOUR * hours * occupancy * (Number(overK < 0) - fitted.COLD_TIME_SHARE);
  return clamp(marginK + step, MIN_MARGIN_K, MAX_MARGIN_K);
}

function purpose(
  { comfort, isHeatAsked }: RoomSettings,
  { use }: Conditions,
  temperatureC: number,
): HeatingClause {
  const { heatToC, setbackC } = comfort;
  if (isHeatAsked) return ['asked', heatToC];
  if (use.minutesUntil === 0 && use.next && temperatureC > heatToC + 0.5)
    return ['reach', use.next.heatToC, Math.ceil(use.next.minutesUntil)];
  if (use.minutesUntil === 0) return temperatureC > heatToC + 1 ? ['ahead'] : ['keep', heatToC];
  // With no use in sight there are no minutes to count, and JSON could not store them.
  const isSetback =
    use.minutesUntil === Number.POSITIVE_INFINITY ||
    (use.minutesUntil > NEAR_MINUTES && temperatureC < setbackC + 1);
  return isSetback ? ['keep', setbackC] : ['reach', heatToC, Math.ceil(use.minutesUntil)];
}
