import { clamp } from '../common/numbers.ts';
import type { ShadeClause } from '../language/codes.ts';
import { MINUTE_MS } from '../time/clock.ts';
import type { AiringInputs } from './airing-inputs.ts';
import { isHeldByWind, percentOf } from './conditions.ts';
import * as fitted from './fitted.ts';
import { solarApertureM2 } from './learning/thermal-model.ts';
import { occupancyOf } from './planning/airing-prices.ts';
import { Forecast } from './planning/forecast.ts';
import { VISIT } from './visitors.ts';

const PLAN_EVERY_MS = 5 * MINUTE_MS;
const STEP_MINUTES = 20;
const HORIZON_MINUTES = 4 * 60;
/** Less sun than the first of these is not worth a shade, or less than the second in a room that is in use. */
const MIN_SUN_WATTS_PER_M2 = [40, 90] as const;
/** In sun this strong, a shade stays down for as long as heat is any burden. */
const STRONG_SUN_WATTS_PER_M2 = 250;
/** Someone may come into a room in use at any time, and should find daylight. */
const MIN_OCCUPANCY = 0.2;
const WARM_UNDER_LIMIT_K = 2;
const QUIET_MOVE_FACTOR = 4;

type ShadingInputs = Pick<AiringInputs, 'settings' | 'conditions' | 'observation' | 'needs'>;

export interface Shading {
  /** It runs from 0, up, to 1, down. `undefined` means that the shade must not be driven at all. */
  position: number | undefined;
  reason: ShadeClause;
  /** It is absent while a higher authority rules. */
  plannedAtMs?: number;
}

/** Authority, highest first: fire input, service lock, a stop, wind, occupant, comfort. */
export function shade(inputs: ShadingInputs, before: Shading | undefined): Shading | undefined {
  const { settings, conditions } = inputs;
  if (!settings.shade) return undefined;
  const { hazards, isLocked, isStopping, overrideShade } = conditions;
  if (hazards.fire || isLocked) return { position: undefined, reason: ['still'] };
  if (isStopping) return { position: 0, reason: ['stop'] };
  if (isHeldByWind(settings.shade, hazards)) return { position: 0, reason: ['wind'] };
  if (hazards.weatherUnknown) return { position: 0, reason: ['unknown-weather'] };
  if (overrideShade !== undefined)
    return { position: overrideShade, reason: ['asked', percentOf(overrideShade)] };
  return againstSun(inputs, before);
}

/** Finds the cheapest way to be up and down over the hours ahead, and takes its first step. */
function againstSun(
  { settings, conditions, observation, needs }: ShadingInputs,
  before: Shading | undefined,
): Shading {
  const { nowMs, use, temperatureC, isQuiet } = conditions;
  if (before?.plannedAtMs !== undefined && nowMs - before.plannedAtMs < PLAN_EVERY_MS) return before;
  // With no thermometer, nothing says that the sun is unwelcome.
  if (temperatureC === undefined) return { position: 0, reason: ['up'] };
  const { knowledge } = observation;
  const forecast = new Forecast(settings, observation, conditions, needs.hasVisitors ? VISIT : use);
  const kwhPerWattPerM2 =
    (-needs.cooling.heatValue * solarApertureM2(knowledge.fit.warmth, settings.volumeM3)) / 1000;
  const gainAt = (minutes: number): number => {
    const wattsPerM2 = forecast.outlook.sunOnGlass(minutes, 0);
    if (wattsPerM2 < MIN_SUN_WATTS_PER_M2[forecast.isInUse(minutes) ? 1 : 0]) return 0;
    return kwhPerWattPerM2 * (wattsPerM2 - forecast.outlook.sunOnGlass(minutes, 1));
  };
  // People put up with the gloom more readily when they feel the heat.
  const spareK = Math.max(0, settings.comfort.coolAboveC - WARM_UNDER_LIMIT_K - temperatureC);
  const perHourDown = fitted.SHADE_KWH_PER_HOUR * (1 + fitted.COOL_SHADE_SHARE_PER_K * spareK);
  const perMove = fitted.SHADE_MOVE_KWH * (isQuiet ? QUIET_MOVE_FACTOR : 1);

  // This is what being down costs beyond being up, from each step on. A move caps it either way.
  let extraKwh = 0;
  for (let minutes = HORIZON_MINUTES; minutes >= 0; minutes -= STEP_MINUTES) {
    const midMinutes = minutes + STEP_MINUTES / 2;
    const occupancy = forecast.isInUse(midMinutes)
      ? Math.max(MIN_OCCUPANCY, occupancyOf(forecast.sourcePpmPerHour(midMinutes), knowledge.habits))
      : 0;
    extraKwh =
      clamp(extraKwh, -perMove, perMove) +
      ((occupancy * perHourDown - gainAt(midMinutes)) * STEP_MINUTES) / 60;
  }
  const sunWattsPerM2 = forecast.outlook.sunOnGlass(0, 0);
  const isSunUnwelcome = gainAt(0) > 0;
  const wouldDazzle = sunWattsPerM2 > STRONG_SUN_WATTS_PER_M2 && needs.cooling.heatValue < 0;
  const isDown =
    before?.position === 1 && before.plannedAtMs !== undefined
      ? extraKwh <= perMove || wouldDazzle
      : extraKwh < -perMove && isSunUnwelcome;
  if (!isDown) return { position: 0, reason: ['up'], plannedAtMs: nowMs };
  const cause = isSunUnwelcome || wouldDazzle ? 'sun' : forecast.isInUse(0) ? 'sun-ahead' : 'left-down';
  return { position: 1, reason: [cause], plannedAtMs: nowMs };
}
