import { clamp } from '../../common/numbers.ts';
import { type AiringOutputs, fanPerHour, type RoomSettings } from '../conditions.ts';
import { type Draught, ROOM_HEIGHT_M } from '../draught.ts';
import * as fitted from '../fitted.ts';
import type { Habits } from '../learning/habits.ts';
import type { Observation } from '../learning/observer.ts';
import { AIR_KWH_PER_M3_K, type ThermalState } from '../learning/thermal-model.ts';

// Every price is in kWh. These are not fitted.
const PER_FAN_SWITCH = 0.05;
/** The electricity for a m³ at full speed, at twice the price of heat. An exchanger and its filters take more. */
const PER_FAN_M3 = 0.0006;
const PER_AIR_UNIT_M3 = 0.0011;
/** A running fan draws this share of its full power at any speed, and the rest as the cube of its speed. */
const FAN_IDLE_SHARE = 0.05;
/** A room with this share of its usual people is as full as matters. */
const FULL_OCCUPANCY_SHARE = 0.4;
/** ISO 15927-3 gives this many litres an hour for a m² and each m/s of wind, in rain of about 1.5 mm an hour. */
const DRIVEN_LITRES_PER_M3 = 0.32;
/** Air crosses an opening at about this mean speed on a mild day, which gives the opening's area. */
const OPENING_METRES_PER_HOUR = 450;
const QUIET_MOVE_FACTOR = 8;
const PER_QUIET_FAN_HOUR = 20;
/** A safety limit, as air outranks comfort: beyond this much over the limit, stale air costs more than any cold. */
const MAX_TOLERATED_PPM = 250;
/** People who shut the window on a draught get no air at all, so they are allowed this much. */
const MAX_TOLERATED_IN_DRAUGHT_PPM = 450;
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

/** The heat that one change of air takes, for each kelvin. In walls that are already warm, or ahead of a hot day, it is a burden. */
export function airChangePrice(
  { comfort, volumeM3 }: RoomSettings,
  { heavyMassC }: ThermalState,
  heatValue: number,
  mayCool: boolean,
): number {
  const share = (heavyMassC - comfort.heatToC) / (comfort.coolAboveC - comfort.heatToC);
  const byWalls = clamp(
    1 - (share - fitted.WARM_WALLS_SHARE) * fitted.HEAT_VALUE_SLOPE,
    -fitted.MAX_HEAT_BURDEN_SHARE,
    1,
  );
  const value =
    heatValue < 0
      ? Math.min(byWalls, Math.max(0, byWalls) + fitted.FORESEEN_BURDEN_SHARE * heatValue)
      : byWalls;
  return (mayCool ? value : Math.max(0.2, value)) * volumeM3 * AIR_KWH_PER_M3_K;
}

// These are prices per hour.

export function noisePrice(opening: number): number {
  return opening * fitted.NOISE_KWH_PER_HOUR;
}

export function occupancyOf(sourcePpmPerHour: number, { usualPpmPerHour }: Habits): number {
  return Math.min(1, sourcePpmPerHour / (FULL_OCCUPANCY_SHARE * usualPpmPerHour));
}

export function draughtPrice(
  { volumeM3, draughtFactor }: RoomSettings,
  { refusedWattsPerM2 }: Draught,
  wattsPerM2: number,
): number {
  if (wattsPerM2 === 0) return 0;
  const felt = expectedExcess(
    wattsPerM2 - draughtFactor * fitted.DRAUGHT_WATTS_PER_M2,
    fitted.DRAUGHT_UNCERTAINTY_WATTS_PER_M2,
  );
  const refused =
    refusedWattsPerM2 === undefined
      ? 0
      : expectedExcess(
          wattsPerM2 - fitted.REFUSED_DRAUGHT_SHARE * refusedWattsPerM2,
          fitted.REFUSED_UNCERTAINTY_SHARE * refusedWattsPerM2,
        );
  return (
    ((fitted.DRAUGHT_KWH_PER_KWH * felt + fitted.REFUSED_DRAUGHT_KWH_PER_KWH * refused) * volumeM3) /
    ROOM_HEIGHT_M /
    1000
  );
}

/** The price of the rain that comes in through the fully open window. */
export function waterPrice({ volumeM3 }: RoomSettings, { knowledge, facades }: Observation): number {
  const areaM2 = (facades.areaShare * knowledge.airflow.openPerHour * volumeM3) / OPENING_METRES_PER_HOUR;
  return fitted.WATER_KWH_PER_LITRE * DRIVEN_LITRES_PER_M3 * areaM2 * (facades.wetMetresPerSecond ?? 0);
}

export function fanPrice(settings: RoomSettings, speed: number, isQuiet: boolean): number {
  if (speed === 0) return 0;
  const fullKwh =
    fanPerHour(settings, 1) *
    settings.volumeM3 *
    (settings.fan?.ratedRecovery ? PER_AIR_UNIT_M3 : PER_FAN_M3);
  return (
    fullKwh * (FAN_IDLE_SHARE + (1 - FAN_IDLE_SHARE) * speed * speed * speed) +
    (isQuiet ? speed * PER_QUIET_FAN_HOUR : 0)
  );
}

/** Both levels are above that of outdoor air. */
export function stalePrice(
  excessPpm: number,
  limitPpm: number,
  hoursSinceMove: number,
  draught: Draught,
): number {
  const toleratedPpm =
    draught.refusedWattsPerM2 === undefined ? MAX_TOLERATED_PPM : MAX_TOLERATED_IN_DRAUGHT_PPM;
  const overPpm = excessPpm + fitted.CO2_MARGIN_PPM - limitPpm;
  const neglect = hoursSinceMove / (hoursSinceMove + HALF_UNCERTAINTY_HOURS);
  const uncertaintyPpm =
    fitted.CO2_UNCERTAINTY_PPM + fitted.CO2_UNCERTAINTY_SHARE * Math.abs(excessPpm) * neglect;
  return (
    fitted.STALE_KWH_PER_PPM_HOUR *
    (expectedExcess(overPpm, uncertaintyPpm) + INTOLERABLE_FACTOR * Math.max(0, overPpm - toleratedPpm))
  );
}

export function coldPrice(underLimitK: number): number {
  return fitted.COLD_KWH_PER_K_HOUR * expectedExcess(underLimitK, fitted.COLD_UNCERTAINTY_K);
}

export function hotPrice(overLimitK: number): number {
  return fitted.HOT_KWH_PER_K_HOUR * expectedExcess(overLimitK, fitted.HOT_UNCERTAINTY_K);
}

/** The expected excess over zero of a value whose error is uniform, up to `uncertainty` either way. */
export function expectedExcess(value: number, uncertainty: number): number {
  if (value <= -uncertainty) return 0;
  return value >= uncertainty ? value : (value + uncertainty) ** 2 / (4 * uncertainty);
}
