import { clamp } from '../common/numbers.ts';
import type { AiringCause } from '../language/codes.ts';
import { HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import {
  airPerHourAt,
  airPerHourFor,
  expectedSourcePpmPerHour,
  isPulseOn,
  openingFor,
} from './air-demand.ts';
import type { AiringInputs } from './airing-inputs.ts';
import { type AiringOutputs, fanPerHour, type RoomSettings, reachable } from './conditions.ts';
import { knowsWindow, OUTDOOR_PPM } from './learning/airflow.ts';
import type { Observation } from './learning/observer.ts';
import { steppedSpeed } from './planning/fan-speed.ts';
import { excessAfter } from './planning/forecast.ts';

/** Airing by the clock errs either way, so it aims a little over the limit, and further in rain. */
const OVER_LIMIT_PPM = 100;
const RAIN_OVER_LIMIT_PPM = 250;
const FROST_TARGET_PPM = 2000;
const BACKLOG_PPM = 300;
/** A home's window may be small for it, until its airflow has been learned. A manual one's never is, but it opens wide. */
const UNLEARNED_FACTOR = 1.8;
const MANUAL_FACTOR = 1.4;
const MILD_HEAT_SHARE = 0.2;
/** A sensor that fails while the room is in use may have hidden this much. */
const HIDDEN_PPM = 2200;
/** The opening is worked out afresh this often, which spares the motor through a fault that lasts for weeks. */
const PERIOD_MS = 30 * MINUTE_MS;
const SPARSE_PERIOD_MS = HOUR_MS;
/** A need that short airings at this opening can meet is met so, since the room may well be empty. */
const PULSE_OPENING = 0.4;
const MAX_PULSED_SHARE = 1 / 3;
const MAX_DECISION_GAP_MINUTES = 5;
const COOLING_OPENING = 0.5;
const COOLED_K = 2;

/** One period of airing by the clock. */
export interface BlindPeriod {
  fromMs: number;
  lengthMs: number;
  opening: number;
  /** The share of the period for which the window is open. */
  openShare: number;
  /** The limit that the period was planned for. */
  maxOpening: number;
}

export interface BlindAiring {
  period: BlindPeriod;
  /** The CO2 that the usual people would have brought about by now. */
  estimatedPpm: number;
}

/** Missing CO2 is never taken for clean air: the room gets the air that it usually needs at this hour. */
export function airBlind(
  inputs: AiringInputs,
  present: AiringOutputs,
  before: BlindAiring | undefined,
): { opening: number; fan: number; cause: AiringCause; blind: BlindAiring } {
  const { nowMs, temperatureC = 0 } = inputs.conditions;
  const estimatedPpm = estimateCo2(inputs, present, before?.estimatedPpm ?? firstEstimatePpm(inputs));
  const last = before?.period;
  const isCurrent =
    last && nowMs < last.fromMs + last.lengthMs && last.maxOpening >= inputs.limits.maxOpening;
  const period = isCurrent ? last : planPeriod(inputs, estimatedPpm);
  const blind = { period, estimatedPpm };
  const fan = blindFanSpeed(inputs, present.fan);
  if (isTooWarm(inputs, present.opening > 0)) {
    const opening = inputs.settings.window?.isManual ? 1 : Math.max(COOLING_OPENING, period.opening);
    return { opening, fan, cause: ['blind-warm', temperatureC], blind };
  }
  if (period.openShare === 1) return { opening: period.opening, fan, cause: ['blind-steady'], blind };
  return isPulseOn(nowMs - period.fromMs, period.lengthMs, period.openShare)
    ? { opening: period.opening, fan, cause: ['blind-pulse'], blind }
    : { opening: 0, fan, cause: ['blind-pause'], blind };
}

/** A fan's electricity grows as the cube of its speed, so it runs no faster than the usual people need. */
function blindFanSpeed({ settings, conditions, observation }: AiringInputs, present: number): number {
  const { fan, comfort } = settings;
  if (!fan) return 0;
  const source = expectedSourcePpmPerHour(settings, conditions, observation.knowledge);
  const needed = airPerHourFor(observation.knowledge, source, comfort.co2Ppm) / fan.airPerHour;
  return steppedSpeed(fan, clamp(needed, fan.minSpeed, 1), present);
}

function firstEstimatePpm({ conditions, needs }: AiringInputs): number {
  return needs.presence.expectedAtMs === conditions.nowMs ? OUTDOOR_PPM : HIDDEN_PPM;
}

function estimateCo2(
  { settings, conditions, observation }: AiringInputs,
  present: AiringOutputs,
  beforePpm: number,
): number {
  const { knowledge, gapMinutes } = observation;
  const source = expectedSourcePpmPerHour(settings, conditions, knowledge);
  const airPerHour =
    knowledge.airflow.leakPerHour +
    airPerHourAt(observation, present.opening) +
    fanPerHour(settings, present.fan);
  return OUTDOOR_PPM + excessAfter(beforePpm - OUTDOOR_PPM, source, airPerHour, gapMinutes / 60);
}

function planPeriod(
  { settings, conditions, observation, limits }: AiringInputs,
  estimatedPpm: number,
): BlindPeriod {
  const { knowledge, gapMinutes } = observation;
  const overPpm = limits.minimumFor === 'rain' ? RAIN_OVER_LIMIT_PPM : OVER_LIMIT_PPM;
  const targetPpm = limits.minimumFor === 'frost' ? FROST_TARGET_PPM : settings.comfort.co2Ppm + overPpm;
  // Air that a gale kept out is made up for.
  const backlogPpmPerHour = (Math.max(0, estimatedPpm - targetPpm - BACKLOG_PPM) * HOUR_MS) / PERIOD_MS;
  const source = expectedSourcePpmPerHour(settings, conditions, knowledge) + backlogPpmPerHour;
  const neededPerHour =
    Math.max(0, airPerHourFor(knowledge, source, targetPpm) - fanPerHour(settings, 1)) *
    marginFor(settings, observation);
  const steady = {
    fromMs: conditions.nowMs,
    lengthMs: PERIOD_MS,
    openShare: 1,
    maxOpening: limits.maxOpening,
  };
  const steadyOpening = openingFor(observation, neededPerHour);
  if (neededPerHour === 0 || gapMinutes > MAX_DECISION_GAP_MINUTES)
    return { ...steady, opening: steadyOpening };

  const opening = reachable(settings, PULSE_OPENING);
  const openShare = neededPerHour / airPerHourAt(observation, opening);
  if (openShare <= MAX_PULSED_SHARE) return { ...steady, lengthMs: SPARSE_PERIOD_MS, opening, openShare };
  if (settings.window?.isTwoState) return { ...steady, opening, openShare: Math.min(1, openShare) };
  return { ...steady, opening: steadyOpening };
}

function marginFor({ hasTimetable, window }: RoomSettings, { knowledge, warmth }: Observation): number {
  if (hasTimetable) return 1;
  if (window?.isManual) return MANUAL_FACTOR;
  if (!warmth || knowsWindow(knowledge.airflow)) return 1;
  // A small window falls shortest in mild weather, which is also when more air takes no heat.
  return warmth.heat.slowHeat < MILD_HEAT_SHARE ? UNLEARNED_FACTOR : 1;
}

/** With no timetable, nothing says that anyone is there to be cooled. */
function isTooWarm({ settings, conditions, limits }: AiringInputs, wasOpen: boolean): boolean {
  const { comfort, hasTimetable } = settings;
  const { temperatureC, outdoor } = conditions;
  if (!hasTimetable || limits.minimumFor || temperatureC === undefined) return false;
  const warmC = Math.max(comfort.heatToC + 1, comfort.coolAboveC - (wasOpen ? COOLED_K : 0));
  return temperatureC > Math.max(warmC, outdoor.temperature ?? warmC);
}
