import { MINUTE_MS } from '../time/clock.ts';
import { airPerHourAt } from './air-demand.ts';
import { type Conditions, type RoomSettings, unwarmedFanPerHour } from './conditions.ts';
import * as fitted from './fitted.ts';
import type { Observation } from './learning/observer.ts';
import { AIR_KWH_PER_M3_K } from './learning/thermal-model.ts';
import { fanPrice, movePrice } from './planning/airing-prices.ts';
import { Forecast } from './planning/forecast.ts';
import { valueOfHeat } from './planning/heat-value.ts';

const VALUE_EVERY_MS = 15 * MINUTE_MS;
/** An open window is a way in, so it is opened only in the last night before the room is used. */
const NIGHT_COOLING_WITHIN_MINUTES = 16 * 60;
/** Night air must earn its two moves in this time. */
const NIGHT_PAYBACK_HOURS = 3;
/** This near to use, a window stays as it is although the outdoors is this much warmer, as people would only open it again. */
const AWAIT_MINUTES = 90;
const AWAIT_WARMER_K = 2;
/** These are safety limits, whatever the plan says. The walls warm an empty room's air again. */
const MAX_NIGHT_UNDER_LIMIT_K = 2;
const MIN_NIGHT_OVER_LIMIT_K = 1;
/** Cooling starts when the outdoors is the first of these cooler, and goes on until the second. */
const COOLER_K = [1.5, 0.3] as const;
/** A fan warms its air by about this much. */
const FAN_WARMING_K = 0.7;
/** Colder air than this from a bypass is a draught on people. */
const MIN_SUPPLY_C = 10;
const BYPASS_VALUES = [-0.05, 0.1] as const;
const RECOVERY_VALUE = 0.4;

/** How a room sheds the heat that would be a burden to it, later today or tomorrow. */
export interface Cooling {
  /** See `valueOfHeat`. */
  heatValue: number;
  valuedAtMs: number;
  coolsAtNight: boolean;
  /** The fan's speed at which more cooling would cost more electricity than it is worth. */
  fanSpeed: number;
  wantsBypass: boolean;
  needsRecovery: boolean;
}

export const NO_COOLING: Cooling = {
  heatValue: 0,
  valuedAtMs: Number.NEGATIVE_INFINITY,
  coolsAtNight: false,
  fanSpeed: 0,
  wantsBypass: false,
  needsRecovery: false,
};

export function followCooling(
  settings: RoomSettings,
  conditions: Conditions,
  observation: Observation,
  mayCool: boolean,
  before: Cooling,
): Cooling {
  const { window, fan, shade, comfort } = settings;
  const { nowMs, use, temperatureC, outdoor, isQuiet, isHeating } = conditions;
  const wallsC = observation.warmth?.heat.heavyMassC ?? 0;
  // A room with nothing but a window can do little ahead of time, and is spared the work until its walls are warm.
  if (temperatureC === undefined || !(fan || shade || (window && wallsC > comfort.heatToC)))
    return NO_COOLING;
  const isDue = nowMs - before.valuedAtMs >= VALUE_EVERY_MS;
  const heatValue = isDue
    ? valueOfHeat(
        settings,
        observation,
        new Forecast(settings, observation, conditions, use),
        conditions.minuteOfDay,
      )
    : before.heatValue;

  const isInUse = use.minutesUntil === 0;
  const coolerK = temperatureC - (outdoor.temperature ?? Number.POSITIVE_INFINITY);
  const minC = comfort.heatToC + (isInUse ? MIN_NIGHT_OVER_LIMIT_K : -MAX_NIGHT_UNDER_LIMIT_K);
  const mayGoOn = (isOn: boolean): boolean =>
    mayCool && !isHeating && coolerK > COOLER_K[isOn ? 1 : 0] && temperatureC > minC + (isOn ? 0 : 1);
  const kwhPerAirChange = -heatValue * settings.volumeM3 * AIR_KWH_PER_M3_K;

  const nightKwh =
    kwhPerAirChange *
    coolerK *
    airPerHourAt(observation, window?.nightCooling ?? 0) *
    Math.min(NIGHT_PAYBACK_HOURS, use.minutesUntil / 60);
  const movesKwh = before.coolsAtNight
    ? 0
    : fitted.NIGHT_MOVE_FACTOR * movePrice(settings, observation.knowledge.habits, isQuiet);
  const fanKwh = kwhPerAirChange * (coolerK - FAN_WARMING_K) * unwarmedFanPerHour(settings, 1);
  const isSupplyMild = !isInUse || (outdoor.temperature ?? 0) >= MIN_SUPPLY_C - (before.wantsBypass ? 1 : 0);
  const wantsBypass =
    mayGoOn(before.wantsBypass) && isSupplyMild && heatValue < BYPASS_VALUES[before.wantsBypass ? 1 : 0];
  const awaitsPeople =
    before.coolsAtNight &&
    mayCool &&
    !isHeating &&
    use.minutesUntil <= AWAIT_MINUTES &&
    coolerK > -AWAIT_WARMER_K &&
    temperatureC > comfort.heatToC + MIN_NIGHT_OVER_LIMIT_K;
  return {
    heatValue,
    valuedAtMs: isDue ? nowMs : before.valuedAtMs,
    coolsAtNight:
      awaitsPeople ||
      (mayGoOn(before.coolsAtNight) &&
        use.minutesUntil <= NIGHT_COOLING_WITHIN_MINUTES &&
        nightKwh > movesKwh),
    fanSpeed:
      mayGoOn(before.fanSpeed > 0) && !isQuiet
        ? coolingSpeed(settings, fanKwh / fitted.FAN_COOLING_FACTOR, before.fanSpeed > 0)
        : 0,
    wantsBypass,
    needsRecovery:
      !wantsBypass && (isHeating || (isInUse && heatValue > RECOVERY_VALUE && temperatureC < minC)),
  };
}

/** Cooling grows with a fan's speed, and its electricity as the cube of that. */
function coolingSpeed(settings: RoomSettings, fullKwhPerHour: number, wasOn: boolean): number {
  if (!settings.fan || fullKwhPerHour <= 0) return 0;
  const best = Math.min(1, Math.sqrt(fullKwhPerHour / (3 * fanPrice(settings, 1, false))));
  const speed = Math.max(settings.fan.minSpeed, best);
  return speed * fullKwhPerHour > (wasOn ? 1 : 1.5) * fanPrice(settings, speed, false) ? speed : 0;
}
