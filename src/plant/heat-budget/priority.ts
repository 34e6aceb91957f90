import type { Conditions, Settings } from '../../control/conditions.ts';
import type { Decision } from '../../control/law.ts';
import { DAY_MS, HOUR_MS } from '../../time/clock.ts';

/** A room is taken to be holding its setback, and not preheating, until it is this far above it or use is this near. */
const SETBACK_BAND_K = 1;
const PREHEAT_WITHIN_MINUTES = 6 * 60;

/** Each need joins the queue as if it had waited this long, so a lower one is late but never starved. Frost is never overtaken. */
const HEAD_STARTS_MS = { frost: 1000 * DAY_MS, cold: 4 * HOUR_MS, preheat: 2 * HOUR_MS, setback: 0 };

export type HeatPriority = keyof typeof HEAD_STARTS_MS;

/** For power that is drawn whatever anyone decides. */
export const TOP_RANK = 2 * HEAD_STARTS_MS.frost;

export function rankOf(need: HeatPriority, waitedMs: number): number {
  return HEAD_STARTS_MS[need] + Math.round(waitedMs);
}

/** Why a room wants heat. One without a reading may be freezing, and asks only for short pulses. */
export function needOf(
  { memory }: Decision,
  { use, temperatureC }: Conditions,
  settings: Settings,
): HeatPriority {
  const { heatToC, setbackC } = settings.comfort;
  if (memory.frost) return 'frost';
  if (temperatureC === undefined) return 'cold';
  if (use.minutesUntil === 0 || settings.isHeatAsked) return temperatureC < heatToC ? 'cold' : 'preheat';
  const isWarmingUp = use.minutesUntil < PREHEAT_WITHIN_MINUTES || temperatureC > setbackC + SETBACK_BAND_K;
  return isWarmingUp ? 'preheat' : 'setback';
}
