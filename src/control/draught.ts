import { DAY_MS, HOUR_MS } from '../time/clock.ts';
import { airPerHourAt } from './air-demand.ts';
import type { Conditions } from './conditions.ts';
import type { Observation } from './learning/observer.ts';
import { AIR_KWH_PER_M3_K, approach } from './learning/thermal-model.ts';

export const ROOM_HEIGHT_M = 3;
/** Air that is warmer than this is a breeze, and no draught. */
export const MAX_DRAUGHT_C = 16;
const FEELING_HOURS = 2 / 60;
/** A window that is shut on less than this was shut for noise or some other reason. */
const MIN_REFUSED_WATTS_PER_M2 = 20;
/** People mean it once they have shut the window twice within the first time, and for the second in all. */
const REPEAT_WITHIN_MS = 12 * HOUR_MS;
const MIN_SHUT_MINUTES = 20;
const REFUSAL_MS = 5 * DAY_MS;

/** The cold air that falls on a room's people, and how much of it they have lately refused to sit in. */
export interface Draught {
  feltWattsPerM2: number;
  refusedWattsPerM2: number | undefined;
  shuts: Shuts | undefined;
}

/** A run of times that people have shut the window on a draught. */
interface Shuts {
  count: number;
  minutes: number;
  lastAtMs: number;
  wattsPerM2: number;
  isLasting: boolean;
}

export const NO_DRAUGHT: Draught = { feltWattsPerM2: 0, refusedWattsPerM2: undefined, shuts: undefined };

/** No sensor gives the air's speed, so a draught is judged by the heat that the window takes from each m² of floor. */
export function draughtOf(windowPerHour: number, indoorC: number, outdoorC: number): number {
  return outdoorC > MAX_DRAUGHT_C
    ? 0
    : 1000 * AIR_KWH_PER_M3_K * ROOM_HEIGHT_M * windowPerHour * (indoorC - outdoorC);
}

/** `opening` is where the window has been until now. */
export function followDraught(
  conditions: Conditions,
  observation: Observation,
  opening: number,
  before: Draught,
): Draught {
  const { nowMs, temperatureC, outdoor, byBms } = conditions;
  const overrideOpening = byBms?.window === undefined ? conditions.overrideOpening : undefined;
  const wattsPerM2 =
    temperatureC === undefined || outdoor.temperature === undefined
      ? 0
      : draughtOf(airPerHourAt(observation, opening), temperatureC, outdoor.temperature);
  if (wattsPerM2 === 0 && !before.shuts) return NO_DRAUGHT;
  const feltWattsPerM2 =
    before.feltWattsPerM2 +
    (wattsPerM2 - before.feltWattsPerM2) * approach(observation.gapMinutes / 60, FEELING_HOURS);

  const memoryMs = before.refusedWattsPerM2 === undefined ? REPEAT_WITHIN_MS : REFUSAL_MS;
  let shuts = before.shuts && nowMs - before.shuts.lastAtMs < memoryMs ? before.shuts : undefined;
  if (shuts?.isLasting)
    shuts = {
      ...shuts,
      minutes: shuts.minutes + observation.gapMinutes,
      isLasting: overrideOpening !== undefined,
    };
  else if (
    overrideOpening !== undefined &&
    overrideOpening < opening &&
    feltWattsPerM2 >= MIN_REFUSED_WATTS_PER_M2
  )
    shuts = {
      count: (shuts?.count ?? 0) + 1,
      minutes: shuts?.minutes ?? 0,
      lastAtMs: nowMs,
      wattsPerM2: Math.min(feltWattsPerM2, shuts?.wattsPerM2 ?? feltWattsPerM2),
      isLasting: true,
    };
  const isMeant = shuts !== undefined && shuts.count > 1 && shuts.minutes >= MIN_SHUT_MINUTES;
  return { feltWattsPerM2, refusedWattsPerM2: isMeant ? shuts?.wattsPerM2 : undefined, shuts };
}
