import { clamp } from '../../common/numbers.ts';
import { type AiringOutputs, fanPerHour, type RoomSettings } from '../conditions.ts';
import * as fitted from '../fitted.ts';
import type { Habits } from '../learning/habits.ts';
import { AIR_KWH_PER_M3_K, type ThermalState } from '../learning/thermal-model.ts';

// Every price is in kWh. These are not fitted: the benchmark's rooms have no fan and no quiet hours.
const PER_FAN_SWITCH = 0.05;
/** A small fan's electricity, at twice the price of heat. */
const PER_FAN_M3 = 0.0006;
const QUIET_MOVE_FACTOR = 8;
const PER_QUIET_FAN_HOUR = 20;
/** A safety limit, as air outranks comfort: beyond this much over the limit, stale air costs more than any cold. */
const MAX_TOLERATED_PPM = 250;
const INTOLERABLE_FACTOR = 10;

const HALF_UNCERTAINTY_HOURS = fitted.HALF_UNCERTAINTY_MINUTES / 60;

export function movePrice({ volumeM3 }: RoomSettings, { usualPpmPerHour }: Habits, isQuiet: boolean): number {
  const co2M3PerHour = (usualPpmPerHour * volumeM3) / 1e6;
  return (
    (fitted.MOVE_KWH + fitted.MOVE_KWH_PER_CO2_M3_PER_HOUR * co2M3PerHour) * (isQuiet ? QUIET_MOVE_FACTOR : 1)
  );
}

export function changePrice(from: AiringOutputs, to: AiringOutputs, perMove: number): number {
  return (from.opening === to.opening ? 0 : perMove) + (from.fan === to.fan ? 0 : PER_FAN_SWITCH);
}

/** The heat that one change of air takes. In walls that are already warm it is worth less, and in the end it is a burden. */
export function airChangePrice(
  { comfort, volumeM3 }: RoomSettings,
  { airC, heavyMassC }: ThermalState,
  outdoorC: number,
  mayCool: boolean,
): number {
  const share = (heavyMassC - comfort.heatToC) / (comfort.coolAboveC - comfort.heatToC);
  const value = clamp(
    1 - (share - fitted.WARM_WALLS_SHARE) * fitted.HEAT_VALUE_SLOPE,
    mayCool ? -fitted.MAX_HEAT_BURDEN_SHARE : 0.2,
    1,
  );
  return value * volumeM3 * AIR_KWH_PER_M3_K * (airC - outdoorC);
}

// These are prices per hour.

export function draughtPrice(opening: number): number {
  return opening * fitted.DRAUGHT_KWH_PER_HOUR;
}

export function fanPrice(settings: RoomSettings, speed: number, isQuiet: boolean): number {
  return (
    fanPerHour(settings, speed) * settings.volumeM3 * PER_FAN_M3 + (isQuiet ? speed * PER_QUIET_FAN_HOUR : 0)
  );
}

/** Both levels are above that of outdoor air. */
export function stalePrice(excessPpm: number, limitPpm: number, hoursSinceMove: number): number {
  const overPpm = excessPpm + fitted.CO2_MARGIN_PPM - limitPpm;
  const neglect = hoursSinceMove / (hoursSinceMove + HALF_UNCERTAINTY_HOURS);
  const uncertaintyPpm =
    fitted.CO2_UNCERTAINTY_PPM + fitted.CO2_UNCERTAINTY_SHARE * Math.abs(excessPpm) * neglect;
  return (
    fitted.STALE_KWH_PER_PPM_HOUR *
    (expectedExcess(overPpm, uncertaintyPpm) + INTOLERABLE_FACTOR * Math.max(0, overPpm - MAX_TOLERATED_PPM))
  );
}

export function coldPrice(underLimitK: number): number {
  return fitted.COLD_KWH_PER_K_HOUR * expectedExcess(underLimitK, fitted.COLD_UNCERTAINTY_K);
}

export function hotPrice(overLimitK: number): number {
  return fitted.HOT_KWH_PER_K_HOUR * expectedExcess(overLimitK, fitted.HOT_UNCERTAINTY_K);
}

/** The expected excess over zero of a value whose error is uniform, up to `uncertainty` either way. */
function expectedExcess(value: number, uncertainty: number): number {
  if (value <= -uncertainty) return 0;
  return value >= uncertainty ? value : (value + uncertainty) ** 2 / (4 * uncertainty);
}
