import { MINUTE_MS } from '../time/clock.ts';
import { type AiringOutputs, type Conditions, humidityAt, type RoomSettings } from './conditions.ts';
import { type Cooling, followCooling, NO_COOLING } from './cooling.ts';
import { type Draught, followDraught, NO_DRAUGHT } from './draught.ts';
import { DEFAULT_OUTDOOR_C, OUTDOOR_PPM } from './learning/airflow.ts';
import type { Observation } from './learning/observer.ts';
import { followPresence, NO_PRESENCE, type Presence } from './presence.ts';
import { followVisit, type Visit } from './visitors.ts';

/** CO2 this near outdoor air, for this long, in a cool room in cold weather, needs no window. A quiet time waits twice as long. */
const FRESH_SHARE = 0.25;
const FRESH_MS = 45 * MINUTE_MS;

const DRY_AGAIN_PERCENT = 5;
/** Taken for outdoor air whose humidity is not measured. */
const DEFAULT_OUTDOOR_PERCENT = 85;
const CLEAN_AGAIN_SHARE = 0.8;
const BAD_AIR_ALLOWANCE_PPM = 500;

/** Reasons to air, or not to, besides the timetable and the CO2 limit. Each has some hysteresis. */
export interface Needs {
  hasVisitors: boolean;
  isDamp: boolean;
  isOutdoorAirBad: boolean;
  cooling: Cooling;
  draught: Draught;
  isPlainlyFresh: boolean;
  freshSinceMs: number | undefined;
  visit: Visit | undefined;
  presence: Presence;
}

export const NO_NEEDS: Needs = {
  hasVisitors: false,
  isDamp: false,
  isOutdoorAirBad: false,
  cooling: NO_COOLING,
  draught: NO_DRAUGHT,
  isPlainlyFresh: false,
  freshSinceMs: undefined,
  visit: undefined,
  presence: NO_PRESENCE,
};

export function findNeeds(
  settings: RoomSettings,
  conditions: Conditions,
  observation: Observation,
  outputs: AiringOutputs,
  before: Needs,
): Needs {
  const { nowMs, outdoor } = conditions;
  const visit = followVisit(settings, conditions, observation, before.visit);
  const isOutdoorAirBad =
    (outdoor.pm25 ?? 0) > settings.outdoorPm25Limit * (before.isOutdoorAirBad ? CLEAN_AGAIN_SHARE : 1);
  const freshSinceMs = isFreshAndCool(settings, conditions) ? (before.freshSinceMs ?? nowMs) : undefined;
  return {
    hasVisitors: visit?.stage === 'here',
    isDamp: isDamp(settings, conditions, before.isDamp),
    isOutdoorAirBad,
    cooling: followCooling(settings, conditions, observation, !isOutdoorAirBad, before.cooling),
    draught: followDraught(conditions, observation, outputs.opening, before.draught),
    isPlainlyFresh: nowMs - (freshSinceMs ?? nowMs) >= FRESH_MS * (conditions.isQuiet ? 2 : 1),
    freshSinceMs,
    visit,
    presence: followPresence(
      settings,
      conditions,
      { gapHours: observation.gapMinutes / 60, isAiring: outputs.opening + outputs.fan > 0 },
      before.presence,
    ),
  };
}

export function co2LimitPpm({ comfort }: RoomSettings, needs: Needs): number {
  return comfort.co2Ppm + (needs.isOutdoorAirBad ? BAD_AIR_ALLOWANCE_PPM : 0);
}

function isFreshAndCool({ comfort }: RoomSettings, { co2Ppm, temperatureC, outdoor }: Conditions): boolean {
  const isFresh = co2Ppm !== undefined && co2Ppm < OUTDOOR_PPM + FRESH_SHARE * (comfort.co2Ppm - OUTDOOR_PPM);
  const isCool = (temperatureC ?? comfort.heatToC) < (2 * comfort.heatToC + comfort.coolAboveC) / 3;
  return isFresh && isCool && (outdoor.temperature ?? DEFAULT_OUTDOOR_C) < comfort.heatToC - 8;
}

/** Too humid, and outdoor air would dry the room. */
function isDamp(
  { comfort }: RoomSettings,
  { humidityPercent, temperatureC, outdoor }: Conditions,
  wasDamp: boolean,
): boolean {
  if (comfort.humidityPercent === undefined || humidityPercent === undefined) return false;
  if (humidityPercent <= comfort.humidityPercent - (wasDamp ? DRY_AGAIN_PERCENT : 0)) return false;
  if (outdoor.temperature === undefined || temperatureC === undefined) return true;
  const warmedPercent = humidityAt(
    temperatureC,
    outdoor.humidity ?? DEFAULT_OUTDOOR_PERCENT,
    outdoor.temperature,
  );
  return warmedPercent < humidityPercent - (wasDamp ? 0 : DRY_AGAIN_PERCENT);
}
