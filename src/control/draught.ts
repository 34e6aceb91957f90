import { DAY_MS } from '../time/clock.ts';
import { airPerHourAt } from './air-demand.ts';
import type { Conditions } from './conditions.ts';
import type { Observation } from './learning/observer.ts';
import { AIR_KWH_PER_M3_K, approach } from './learning/thermal-model.ts';

export const ROOM_HEIGHT_M = 3;
/** Air that is warmer than this is a breeze, and no draught. */
const MAX_DRAUGHT_C = 16;
const FEELING_HOURS = 2 / 60;
/** A window that is shut on less than this was shut for noise or some other reason. */
const MIN_REFUSED_WATTS_PER_M2 = 20;
const REFUSAL_MS = 5 * DAY_MS;

/** The cold air that falls on a room's people, and how much of it they have lately refused to sit in. */
export interface Draught {
  feltWattsPerM2: number;
  refusedWattsPerM2: number | undefined;
  refusedAtMs: number;
}

export const NO_DRAUGHT: Draught = { feltWattsPerM2: 0, refusedWattsPerM2: undefined, refusedAtMs: Number.NEGATIVE_INFINITY };

/** No sensor gives the air's speed, so a draught is judged by the heat that the window takes from each m² of floor. */
export function draughtOf(windowPerHour: number, indoorC: number, outdoorC: number): number {
  return outdoorC > MAX_DRAUGHT_C ? 0 : 1000 * AIR_KWH_PER_M3_K * ROOM_HEIGHT_M * windowPerHour * (indoorC - outdoorC);
}

/** `opening` is where the window has been until now. */
export function followDraught({ nowMs, temperatureC, outdoor, overrideOpening }: Conditions, observation: Observation, opening: number, before: Draught): Draught {
  const lastRefused = nowMs - before.refusedAtMs < REFUSAL_MS ? before.refusedWattsPerM2 : undefined;
  if (opening === 0 || temperatureC === undefined || outdoor.temperature === undefined)
    return lastRefused === undefined ? NO_DRAUGHT : { ...before, feltWattsPerM2: 0 };
  const wattsPerM2 = draughtOf(airPerHourAt(observation, opening), temperatureC, outdoor.temperature);
  const feltWattsPerM2 = before.feltWattsPerM2 + (wattsPerM2 - before.feltWattsPerM2) * approach(observation.gapMinutes / 60, FEELING_HOURS);
  const isRefused = overrideOpening !== undefined && overrideOpening < opening && feltWattsPerM2 >= MIN_REFUSED_WATTS_PER_M2;
  if (!isRefused) return { feltWattsPerM2, refusedWattsPerM2: lastRefused, refusedAtMs: before.refusedAtMs };
  return { feltWattsPerM2, refusedWattsPerM2: Math.min(feltWattsPerM2, lastRefused ?? feltWattsPerM2), refusedAtMs: nowMs };
}
