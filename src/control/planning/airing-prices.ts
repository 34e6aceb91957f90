import { clamp } from '../../common/numbers.ts';
import { type AiringOutputs, fanPerHour, type Settings } from '../conditions.ts';
import type { Habits } from '../learning/habits.ts';
import { AIR_KWH_PER_M3_K, type ThermalState } from '../learning/thermal-model.ts';

// Every price is in kWh.
const PER_PPM_HOUR = 0.074;
const PER_COLD_KELVIN_HOUR = 10;
const PER_HOT_KELVIN_HOUR = 21;
const PER_MOVE = 0.41;
/** More is at stake in a full room, so its moves are priced up, or it would fidget. */
const PER_MOVE_AND_CO2_M3_PER_HOUR = 2.4;
/** For draught and noise. It also shuts a window that has no reason to be open. */
const PER_OPEN_HOUR = 0.059;
const PER_FAN_SWITCH = 0.05;
/** A small fan's electricity, at twice the price of heat. */
const PER_FAN_M3 = 0.0006;
const QUIET_MOVE_FACTOR = 8;
const PER_QUIET_FAN_HOUR = 20;
/** Air outranks comfort: beyond this much over the limit, stale air costs more than any cold. */
const TOLERATED_PPM = 250;

/** Doubt about CO2: some from the sensor, and a share that grows for as long as the window is left alone. */
const SENSOR_UNCERTAINTY_PPM = 31;
const UNCERTAINTY_SHARE = 0.14;
const HALF_UNCERTAINTY_HOURS = 32 / 60;
const MARGIN_PPM = 12;
const COLD_UNCERTAINTY_K = 0.29;
const HOT_UNCERTAINTY_K = 0.88;

/** Heat loses its value as the walls warm: from this share of the way up the comfort band, at this rate. */
const WARM_WALLS_SHARE = 0.12;
const HEAT_VALUE_SLOPE = 2.6;
const MIN_HEAT_VALUE = 0.84;

export function movePrice({ volumeM3 }: Settings, { usualPpmPerHour }: Habits, isQuiet: boolean): number {
  const co2M3PerHour = (usualPpmPerHour * volumeM3) / 1e6;
  return (PER_MOVE + PER_MOVE_AND_CO2_M3_PER_HOUR * co2M3PerHour) * (isQuiet ? QUIET_MOVE_FACTOR : 1);
}

export function changePrice(from: AiringOutputs, to: AiringOutputs, perMove: number): number {
  return (from.opening === to.opening ? 0 : perMove) + (from.fan === to.fan ? 0 : PER_FAN_SWITCH);
}

/** The heat that one change of air takes. In walls that are already warm it is worth less, and in the end it is a burden. */
export function airChangePrice(
  { comfort, volumeM3 }: Settings,
  { airC, heavyMassC }: ThermalState,
  outdoorC: number,
  mayCool: boolean,
): number {
  const share = (heavyMassC - comfort.heatToC) / (comfort.coolAboveC - comfort.heatToC);
  const value = clamp(1 - (share - WARM_WALLS_SHARE) * HEAT_VALUE_SLOPE, mayCool ? -MIN_HEAT_VALUE : 0.2, 1);
  return value * volumeM3 * AIR_KWH_PER_M3_K * (airC - outdoorC);
}

// These are prices per hour.

export function draughtPrice(opening: number): number {
  return opening * PER_OPEN_HOUR;
}

export function fanPrice(settings: Settings, speed: number, isQuiet: boolean): number {
  return (
    fanPerHour(settings, speed) * settings.volumeM3 * PER_FAN_M3 + (isQuiet ? speed * PER_QUIET_FAN_HOUR : 0)
  );
}

/** Both levels are above that of outdoor air. */
export function stalePrice(excessPpm: number, limitPpm: number, hoursSinceMove: number): number {
  const overPpm = excessPpm + MARGIN_PPM - limitPpm;
  const neglect = hoursSinceMove / (hoursSinceMove + HALF_UNCERTAINTY_HOURS);
  const stdDevPpm = SENSOR_UNCERTAINTY_PPM + UNCERTAINTY_SHARE * Math.abs(excessPpm) * neglect;
  return PER_PPM_HOUR * (likelyExcess(overPpm, stdDevPpm) + 10 * Math.max(0, overPpm - TOLERATED_PPM));
}

export function coldPrice(underLimitK: number): number {
  return PER_COLD_KELVIN_HOUR * likelyExcess(underLimitK, COLD_UNCERTAINTY_K);
}

export function hotPrice(overLimitK: number): number {
  return PER_HOT_KELVIN_HOUR * likelyExcess(overLimitK, HOT_UNCERTAINTY_K);
}

/** The mean excess over zero of a value that is known only to within `doubt` either way. */
function likelyExcess(value: number, stdDev: number): number {
  if (value <= -stdDev) return 0;
  return value >= stdDev ? value : (value + stdDev) ** 2 / (4 * stdDev);
}
