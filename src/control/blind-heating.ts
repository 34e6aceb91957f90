import { roundTo } from '../common/numbers.ts';
import { airPerHourAt, expectedSourcePpmPerHour } from './air-demand.ts';
import {
  type AiringOutputs,
  type Conditions,
  type HeatingLevel,
  percentOf,
  type RoomSettings,
  unwarmedFanPerHour,
} from './conditions.ts';
import { habitAt } from './learning/habits.ts';
import { type HeatDemand, heatLoad, heatShareFor, learnHeatDemand } from './learning/heat-demand.ts';
import type { Knowledge } from './learning/knowledge.ts';
import type { Observation } from './learning/observer.ts';

const PREHEAT_MINUTES = 120;
/** In mild weather a little too much heat soon overheats a room, so it aims this far under its limit. */
const MARGIN_K = 1.5;
/** With no outdoor sensor, it is safer to reckon with a cold day. What the room learns makes up for the error. */
const UNMEASURED_OUTDOOR_C = 3;
/** People whom only the timetable vouches for are counted on for only this share of their heat. */
const UNSEEN_OCCUPANCY = 0.7;
/** With no thermometer indoors or out, more heat than this could overheat someone. */
const MAX_UNMEASURED_SHARE = 0.5;
/** Advice on a manual window is counted on this far: more where a timetable says that people are there. */
const MANUAL_SHARE = 0.3;
const TIMETABLED_MANUAL_SHARE = 0.65;
/** A little heat could hold a working thermometer on one step for days, so one in doubt is tried with none in mild weather. */
const MAX_WITHHELD_SHARE = 0.2;
const MIN_WITHHELD_OUTDOOR_C = 12;
const MAX_LESSON_HOURS = 1;

/** With no thermometer, the room gets the heat that it has lately needed for this weather and this much air. */
export function heatBlind(
  settings: RoomSettings,
  conditions: Conditions,
  observation: Observation,
  airing: AiringOutputs,
): HeatingLevel {
  const { comfort, hasTimetable } = settings;
  const { isStarting, outdoor, use } = conditions;
  if (isStarting) return { level: 0, reason: ['starting'] };
  const targetC =
    use.minutesUntil <= PREHEAT_MINUTES
      ? Math.max(comfort.setbackC, comfort.heatToC - MARGIN_K)
      : comfort.setbackC;
  const load = loadAt(targetC, settings, conditions, observation, airing);
  const share = heatShareFor(observation.knowledge.heatDemand, load, hasTimetable);
  const isMild = (outdoor.temperature ?? UNMEASURED_OUTDOOR_C) >= MIN_WITHHELD_OUTDOOR_C;
  const isTrial = conditions.doubtedTemperature !== undefined && isMild && share < MAX_WITHHELD_SHARE;
  const level = roundTo(
    Math.min(isTrial ? 0 : share, outdoor.temperature === undefined ? MAX_UNMEASURED_SHARE : 1),
    20,
  );
  return { level, reason: ['blind', percentOf(level)] };
}

/** Notes the heat that the room has had since the last decision, against the day that its thermometer fails. */
export function followHeatDemand(
  settings: RoomSettings,
  conditions: Conditions,
  observation: Observation,
  airing: AiringOutputs,
): HeatDemand {
  const { knowledge, gapMinutes, heatShare } = observation;
  const { temperatureC } = conditions;
  const hours = gapMinutes / 60;
  if (temperatureC === undefined || hours === 0 || hours > MAX_LESSON_HOURS) return knowledge.heatDemand;
  const load = loadAt(temperatureC, settings, conditions, observation, airing);
  return learnHeatDemand(knowledge.heatDemand, heatShare, load, hours);
}

function loadAt(
  roomC: number,
  settings: RoomSettings,
  conditions: Conditions,
  observation: Observation,
  { opening, fan }: AiringOutputs,
): number {
  const { knowledge, air } = observation;
  const { outdoor } = conditions;
  // Without CO2, nothing shows that anyone has opened a manual window.
  const isUnvouched = settings.window?.isManual && !air;
  const manualShare = settings.hasTimetable ? TIMETABLED_MANUAL_SHARE : MANUAL_SHARE;
  const airPerHour =
    airPerHourAt(observation, isUnvouched ? manualShare * opening : opening) +
    unwarmedFanPerHour(settings, fan);
  const sourcePpmPerHour = air?.source.ppmPerHour ?? unseenSource(settings, conditions, knowledge);
  return heatLoad(roomC - (outdoor.temperature ?? UNMEASURED_OUTDOOR_C), airPerHour, sourcePpmPerHour);
}

function unseenSource(settings: RoomSettings, conditions: Conditions, knowledge: Knowledge): number {
  if (conditions.use.minutesUntil > 0) return 0;
  const guess = settings.hasTimetable
    ? UNSEEN_OCCUPANCY * expectedSourcePpmPerHour(settings, conditions, knowledge)
    : 0;
  return habitAt(knowledge.habits, conditions.minuteOfDay) ?? guess;
}
