import { MINUTE_MS } from '../time/clock.ts';
import { type Conditions, midComfortC, type Settings } from './conditions.ts';
import { OUTDOOR_PPM, USUAL_OUTDOOR_C } from './learning/airflow.ts';
import type { Observation } from './learning/observer.ts';

/** Visitors show as CO2 that has climbed in several readings over some minutes, which no lone spike does. */
const VISITORS_UNDER_LIMIT_PPM = 200;
const VISITORS_RISE_PPM = 40;
const VISITORS_READINGS = 3;
const VISITORS_MS = 6 * MINUTE_MS;
const RISE_FORGOTTEN_MS = 60 * MINUTE_MS;
/** They have gone when CO2 is this far under the limit, or their source has been gone for a while. */
const GONE_UNDER_LIMIT_PPM = 400;
const GONE_MS = 15 * MINUTE_MS;
/** A sensor that reads high looks like people while the window is open, so they must show themselves again. */
const LONGEST_VISIT_MS = 120 * MINUTE_MS;

/** CO2 this near outdoor air, for this long, in a cool room in cold weather, needs no window. */
const FRESH_SHARE = 0.25;
const FRESH_MS = 45 * MINUTE_MS;

const DRY_AGAIN_PERCENT = 5;
/** Taken for outdoor air whose humidity is not measured. */
const USUAL_OUTDOOR_PERCENT = 85;
const CLEAN_AGAIN_SHARE = 0.8;

const NIGHT_COOLING_WITHIN_MINUTES = 16 * 60;

/** Reasons to air, or not to, besides the timetable and the CO2 limit. Each has some hysteresis. */
export interface Needs {
  hasVisitors: boolean;
  isDamp: boolean;
  isOutdoorAirBad: boolean;
  coolsAtNight: boolean;
  isPlainlyFresh: boolean;
  freshSinceMs: number | undefined;
  /** The evidence for visitors so far. */
  rise: { fromPpm: number; sinceMs: number; readings: number; lastAtMs: number } | undefined;
  visitorsCameAtMs: number;
  visitorsSeenAtMs: number;
}

export const NO_NEEDS: Needs = {
  hasVisitors: false,
  isDamp: false,
  isOutdoorAirBad: false,
  coolsAtNight: false,
  isPlainlyFresh: false,
  freshSinceMs: undefined,
  rise: undefined,
  visitorsCameAtMs: 0,
  visitorsSeenAtMs: 0,
};

export function findNeeds(
  settings: Settings,
  conditions: Conditions,
  observation: Observation,
  before: Needs,
): Needs {
  const { nowMs, co2Ppm, use, outdoor } = conditions;
  const { air, knowledge } = observation;
  const limitPpm = settings.comfort.co2Ppm;
  const isAfterHours = settings.airsAfterHours && use.minutesUntil > 0 && co2Ppm !== undefined;
  const rise =
    isAfterHours && !before.hasVisitors && co2Ppm > limitPpm - VISITORS_UNDER_LIMIT_PPM
      ? followRise(before.rise, co2Ppm, conditions)
      : undefined;
  const haveArrived =
    rise !== undefined && rise.readings >= VISITORS_READINGS && nowMs - rise.sinceMs >= VISITORS_MS;
  const areBreathing =
    (air?.source.ppmPerHour ?? 0) > Math.max(100, knowledge.airflow.leakPerHour * limitPpm);
  const visitorsSeenAtMs = haveArrived || areBreathing ? nowMs : before.visitorsSeenAtMs;
  const areStillThere =
    isAfterHours &&
    before.hasVisitors &&
    co2Ppm > Math.max(500, limitPpm - GONE_UNDER_LIMIT_PPM) &&
    nowMs - visitorsSeenAtMs < GONE_MS &&
    nowMs - before.visitorsCameAtMs < LONGEST_VISIT_MS;
  const isOutdoorAirBad =
    (outdoor.pm25 ?? 0) > settings.outdoorPm25Limit * (before.isOutdoorAirBad ? CLEAN_AGAIN_SHARE : 1);
  const freshSinceMs = isFreshAndCool(settings, conditions) ? (before.freshSinceMs ?? nowMs) : undefined;
  return {
    isPlainlyFresh: nowMs - (freshSinceMs ?? nowMs) >= FRESH_MS,
    freshSinceMs,
    hasVisitors: haveArrived || areStillThere,
    isDamp: isDamp(settings, conditions, before.isDamp),
    isOutdoorAirBad,
    coolsAtNight: !isOutdoorAirBad && coolsAtNight(settings, conditions, observation, before.coolsAtNight),
    rise,
    visitorsCameAtMs: haveArrived ? nowMs : before.visitorsCameAtMs,
    visitorsSeenAtMs,
  };
}

function isFreshAndCool({ comfort }: Settings, { co2Ppm, temperatureC, outdoor }: Conditions): boolean {
  const isFresh = co2Ppm !== undefined && co2Ppm < OUTDOOR_PPM + FRESH_SHARE * (comfort.co2Ppm - OUTDOOR_PPM);
  const isCool = (temperatureC ?? comfort.heatToC) < (2 * comfort.heatToC + comfort.coolAboveC) / 3;
  return isFresh && isCool && (outdoor.temperature ?? USUAL_OUTDOOR_C) < comfort.heatToC - 8;
}

/** Counts the readings that stand clear above the lowest of the last hour. A fall starts the count again. */
function followRise(rise: Needs['rise'], co2Ppm: number, { nowMs, co2AtMs }: Conditions): Needs['rise'] {
  if (!rise || co2Ppm < rise.fromPpm || nowMs - rise.sinceMs > RISE_FORGOTTEN_MS) {
    return { fromPpm: co2Ppm, sinceMs: nowMs, readings: 0, lastAtMs: co2AtMs };
  }
  if (co2AtMs === rise.lastAtMs) return rise;
  return {
    ...rise,
    readings: co2Ppm > rise.fromPpm + VISITORS_RISE_PPM ? rise.readings + 1 : 0,
    lastAtMs: co2AtMs,
  };
}

/** Too humid, and outdoor air would dry the room. */
function isDamp(
  { comfort }: Settings,
  { humidityPercent, temperatureC, outdoor }: Conditions,
  wasDamp: boolean,
): boolean {
  if (comfort.humidityPercent === undefined || humidityPercent === undefined) return false;
  if (humidityPercent <= comfort.humidityPercent - (wasDamp ? DRY_AGAIN_PERCENT : 0)) return false;
  if (outdoor.temperature === undefined || temperatureC === undefined) return true;
  // Near room temperature, air can hold about 6.5 % more water for each kelvin.
  const warmedPercent =
    (outdoor.humidity ?? USUAL_OUTDOOR_PERCENT) * 1.065 ** (outdoor.temperature - temperatureC);
  return warmedPercent < humidityPercent - (wasDamp ? 0 : DRY_AGAIN_PERCENT);
}

/** The walls are warm, the night is cooler, and the room will be used tomorrow. */
function coolsAtNight(
  { window, comfort }: Settings,
  { use, temperatureC, outdoor }: Conditions,
  { warmth }: Observation,
  wasCooling: boolean,
): boolean {
  if (!window?.nightCooling || use.minutesUntil === 0 || use.minutesUntil > NIGHT_COOLING_WITHIN_MINUTES)
    return false;
  if (!warmth || temperatureC === undefined || outdoor.temperature === undefined) return false;
  const slackK = wasCooling ? 0 : 1.5;
  return (
    warmth.heat.heavyMassC > midComfortC(comfort) - 1 + slackK &&
    temperatureC > comfort.heatToC + 0.5 + 2 * slackK &&
    outdoor.temperature < temperatureC - 0.5 - slackK
  );
}
