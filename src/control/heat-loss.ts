import type { AiringOutputs, Conditions, RoomSettings } from './conditions.ts';
import { OUTDOOR_PPM } from './learning/airflow.ts';
import { heatLoad, heatShareFor, NO_HEAT_DEMAND } from './learning/heat-demand.ts';
import type { Observation } from './learning/observer.ts';
import type { Presence } from './presence.ts';

const TRIAL_HOURS = 4;
/** Heat that warms the walls is not lost, so a trial starts afresh if the temperature rises this much. */
const STEADY_K = 1.5;
const MIN_OVER_OUTDOORS_K = 5;
const EXCESS_FACTOR = 1.5;
const EXCESS_SHARE = 0.05;
/** A shut room keeps more CO2 than this above outdoor air for hours after its people have left. */
const HELD_PPM = 120;

/** The heat that a room has taken since it let its people's CO2 go, though it should be shut. */
export interface HeatLoss {
  hours: number;
  lowestC: number;
  heatHours: number;
  usualHeatHours: number;
  /** This is the verdict of the last whole trial. */
  isExcessive: boolean;
}

function freshTrial(isExcessive = false): HeatLoss {
  return { hours: 0, lowestC: Number.POSITIVE_INFINITY, heatHours: 0, usualHeatHours: 0, isExcessive };
}

/** With no contact, only lost air and lost heat together show a window that is jammed open. An open door loses air alone. */
export function followHeatLoss(
  { hasTimetable }: RoomSettings,
  { nowMs, temperatureC, co2Ppm, outdoor, contact }: Conditions,
  { knowledge, gapMinutes, heatShare }: Observation,
  { opening, fan }: AiringOutputs,
  presence: Presence,
  before: HeatLoss | undefined,
): HeatLoss | undefined {
  if (contact || temperatureC === undefined || co2Ppm === undefined || outdoor.temperature === undefined)
    return undefined;
  if (presence.seenAtMs === nowMs && co2Ppm > OUTDOOR_PPM + 2 * HELD_PPM)
    return freshTrial(before?.isExcessive);
  if (!before) return undefined;
  if (presence.isLikely || opening + fan > 0) return freshTrial(before.isExcessive);
  if (co2Ppm > OUTDOOR_PPM + HELD_PPM) return undefined;
  const warmerK = temperatureC - outdoor.temperature;
  if (warmerK < MIN_OVER_OUTDOORS_K || temperatureC > before.lowestC + STEADY_K)
    return freshTrial(before.isExcessive);

  const load = heatLoad(warmerK, 0, 0);
  // A mild week teaches a room that it needs no heat, which the first cold night must not be held to.
  const usualShare = Math.max(
    heatShareFor(knowledge.heatDemand, load, hasTimetable),
    heatShareFor(NO_HEAT_DEMAND, load, hasTimetable),
  );
  const gapHours = gapMinutes / 60;
  const hours = before.hours + gapHours;
  const heatHours = before.heatHours + heatShare * gapHours;
  const usualHeatHours = before.usualHeatHours + usualShare * gapHours;
  if (hours >= TRIAL_HOURS)
    return freshTrial(heatHours > EXCESS_FACTOR * usualHeatHours + EXCESS_SHARE * hours);
  return {
    hours,
    lowestC: Math.min(before.lowestC, temperatureC),
    heatHours,
    usualHeatHours,
    isExcessive: before.isExcessive,
  };
}
