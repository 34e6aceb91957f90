import { clamp, roundTo } from '../common/numbers.ts';
import { HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import type { Conditions, Settings, Wish } from './conditions.ts';

const OPEN_SHARE_OF_TIME = 1 / 6;
const FIRST_PERIOD_MS = 30 * MINUTE_MS;
/** A fault that has lasted this long may last for weeks, so the motor is spared. */
const LASTING_MS = 2 * HOUR_MS;
const LASTING_PERIOD_MS = HOUR_MS;
const WIDEST_OPENING = 0.5;
const STEADY_OPENING = 0.1;
const COOLED_K = 2;

export interface Blindness {
  blindMs: number;
  /** Since the decision before. */
  gapMinutes: number;
  wasOpen: boolean;
}

/** Missing CO2 is never taken for clean air, nor may it leave a window wide open in the cold. */
export function airBlind(
  { comfort, window }: Settings,
  { temperatureC, outdoor }: Conditions,
  { blindMs, gapMinutes, wasOpen }: Blindness,
): Wish {
  // Cold air pours in faster, so a smaller opening does the same work.
  const opening = window?.isManual
    ? 1
    : roundTo(WIDEST_OPENING * clamp(0.5 + (outdoor.temperature ?? 6) / 30, 0.4, 1), 10);
  const warmC = Math.max(comfort.heatToC + 1, comfort.coolAboveC - (wasOpen ? COOLED_K : 0));
  if (temperatureC !== undefined && temperatureC > Math.max(warmC, outdoor.temperature ?? warmC)) {
    return { level: opening, why: `There is no CO2 reading and the room is warm at ${temperatureC} °C` };
  }
  if (gapMinutes * MINUTE_MS > OPEN_SHARE_OF_TIME * FIRST_PERIOD_MS) {
    return { level: STEADY_OPENING, why: 'With no CO2 reading the room is aired a little all the time' };
  }
  const periodMs = blindMs < LASTING_MS ? FIRST_PERIOD_MS : LASTING_PERIOD_MS;
  return blindMs % periodMs < OPEN_SHARE_OF_TIME * periodMs
    ? { level: opening, why: 'With no CO2 reading the room is having a short airing' }
    : { level: 0, why: 'With no CO2 reading the room is between short airings' };
}
