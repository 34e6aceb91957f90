import type { AiringCause } from '../language/codes.ts';
import { airPerHourAt } from './air-demand.ts';
import type { AiringInputs } from './airing-inputs.ts';
import { type AiringOutputs, fanPerHour, midComfortC } from './conditions.ts';
import { draughtOf } from './draught.ts';
import { OUTDOOR_PPM } from './learning/airflow.ts';
import { co2LimitPpm } from './needs.ts';
import { draughtPrice } from './planning/airing-prices.ts';

/** With CO2 this far under the limit, an open window needs another reason. */
const WELL_UNDER_LIMIT_PPM = 250;
const ENDING_MINUTES = 15;
/** A time further ahead is too unsure to name, and a nearer one is named to this step. */
const MAX_FORESEEN_MINUTES = 120;
const TIME_STEP_MINUTES = 5;
/** Rain counts as driven at a wall from this speed through its opening. */
const WET_METRES_PER_SECOND = 0.2;
/** A draught is worth a mention from this price, in kWh an hour. */
const FELT_DRAUGHT_KWH = 1;

/** What decided the window and the fan, in a room that is aired by its CO2. */
export function causeOf(
  inputs: AiringInputs,
  co2Ppm: number,
  outputs: AiringOutputs,
  isPlannedHold = false,
): AiringCause {
  const { settings, conditions, needs, observation } = inputs;
  const { comfort } = settings;
  const { temperatureC = 0, humidityPercent = 0, isQuiet, hazards, use } = conditions;
  const { opening, fan } = outputs;
  const limitPpm = co2LimitPpm(settings, needs);
  if (!needs.presence.isLikely && !needs.isDamp && temperatureC > comfort.coolAboveC - 1)
    return ['warm-empty', temperatureC];
  if (needs.isOutdoorAirBad) return ['outdoor-air', co2Ppm, limitPpm];
  if (needs.hasVisitors) return ['visitors', co2Ppm];
  if (needs.isDamp) return ['damp', humidityPercent, comfort.humidityPercent ?? 0];
  const { wetMetresPerSecond } = observation.facades;
  if (hazards.rain && wetMetresPerSecond !== undefined)
    return [wetMetresPerSecond > WET_METRES_PER_SECOND ? 'rain-driven' : 'rain-sheltered', co2Ppm];
  if (isQuiet) return ['quiet', co2Ppm, limitPpm];

  const isAiring = opening + fan > 0;
  const minutes = minutesToLimit(inputs, limitPpm, isAiring ? 0 : (conditions.airUnit?.speed ?? 0));
  if (!isAiring && use.minutesLong <= ENDING_MINUTES && minutes < MAX_FORESEEN_MINUTES)
    return ['ending', co2Ppm, Math.ceil(use.minutesLong)];
  if (co2Ppm > limitPpm) return isDraughty(inputs, opening) ? ['draught', co2Ppm] : ['air', co2Ppm, limitPpm];
  if (isAiring && co2Ppm < limitPpm - WELL_UNDER_LIMIT_PPM) {
    const wallsC = observation.warmth?.heat.heavyMassC ?? comfort.heatToC;
    const isCoolerOutside = (conditions.outdoor.temperature ?? Number.NEGATIVE_INFINITY) < temperatureC;
    if (isCoolerOutside && Math.max(wallsC, temperatureC - 1) > midComfortC(comfort))
      return ['warm', temperatureC];
    if (needs.cooling.fanSpeed > 0) return ['cool-ahead', temperatureC];
  }
  if (minutes < Math.min(MAX_FORESEEN_MINUTES, use.minutesLong)) {
    const minuteOfDay =
      (TIME_STEP_MINUTES * Math.ceil((conditions.minuteOfDay + minutes + 0.5) / TIME_STEP_MINUTES)) %
      (24 * 60);
    return [isAiring ? 'rising' : 'in-hand', co2Ppm, limitPpm, minuteOfDay];
  }
  if (!isAiring) return ['fresh', co2Ppm, limitPpm];
  return isPlannedHold && opening > 0 ? ['hold', co2Ppm] : ['ahead', co2Ppm, limitPpm];
}

/** How long the people who are here would take to bring CO2 to its limit, with the window shut. */
function minutesToLimit(
  { settings, observation: { air, knowledge } }: AiringInputs,
  limitPpm: number,
  fanSpeed: number,
): number {
  if (!air) return Number.POSITIVE_INFINITY;
  const airPerHour = knowledge.airflow.leakPerHour + fanPerHour(settings, fanSpeed);
  const steadyPpm = OUTDOOR_PPM + air.source.ppmPerHour / airPerHour;
  if (steadyPpm <= limitPpm) return Number.POSITIVE_INFINITY;
  return (60 / airPerHour) * Math.log(Math.max(1, (steadyPpm - air.source.co2Ppm) / (steadyPpm - limitPpm)));
}

function isDraughty(
  { settings, conditions: { temperatureC, outdoor }, observation, needs, limits }: AiringInputs,
  opening: number,
): boolean {
  if (
    temperatureC === undefined ||
    outdoor.temperature === undefined ||
    opening >= limits.maxOpening ||
    settings.window?.isManual
  )
    return false;
  if (needs.draught.refusedWattsPerM2 !== undefined) return true;
  const wattsPerM2 = draughtOf(airPerHourAt(observation, opening), temperatureC, outdoor.temperature);
  return draughtPrice(settings, needs.draught, wattsPerM2) > FELT_DRAUGHT_KWH;
}
