import { clamp, roundTo } from '../common/numbers.ts';
import { MINUTE_MS } from '../time/clock.ts';
import {
  airPerHourAt,
  airPerHourFor,
  expectedSourcePpmPerHour,
  isPulseOn,
  openingFor,
} from './air-demand.ts';
import type { AiringInputs } from './airing-inputs.ts';
import { co2LimitPpm } from './needs.ts';

/** CO2 this far over the limit is aired for, whether or not it looks like people. */
const PLAINLY_OCCUPIED_PPM = 300;
/** An empty room has nothing to gain from outdoor air unless it is this far over `heatToC`. */
const WARM_OVER_LIMIT_K = 1;

/** Airing must not take a room under this, or under `heatToC` by this much if that is colder. */
const MIN_ROOM_C = 12.5;
const MAX_UNDER_LIMIT_K = 4;
/** The widest opening shrinks from full to its floor over this range. */
const CHILL_RANGE_K = 3;
/** Between a slow sensor's readings, the model may count on this much cooling. */
const MAX_UNSEEN_CHILL_K = 8;
const COLD_DAY_C = 3;
const UNSEEN_SHARE = 0.3;
/** However cold the room, people get the air that holds this level, or the second once it is under its floor. */
const CHILLED_TARGET_PPM = 1500;
const COLD_TARGET_PPM = 1800;
/** A sensor that reads high implies an ever larger crowd, so only so much of one is believed. */
const MAX_CROWD_FACTOR = 1.5;
/** Air outranks warmth, so while CO2 climbs through this range the limit widens at each review, and it never narrows there. */
const URGENT_PPM = [1700, 2400] as const;
const URGENT_FACTOR = 1.5;
const BACKLOG_SHARE = 0.6;
const TREND_PPM = 10;
const REVIEW_EVERY_MS = 10 * MINUTE_MS;
const PULSE_PERIOD_MS = 20 * MINUTE_MS;

/** The widest opening that a room allows itself, and why. */
export interface OpeningLimit {
  cause: 'empty' | 'chilled';
  opening: number;
  reviewedAtMs: number;
}

/** A window that nobody needs stays within `nightCooling`, and one that chills the room gives only the air that people need. */
export function limitOpening(
  inputs: AiringInputs,
  before: OpeningLimit | undefined,
): OpeningLimit | undefined {
  const { settings, conditions, needs } = inputs;
  const { window } = settings;
  const { co2Ppm, temperatureC, nowMs } = conditions;
  if (!window) return undefined;
  const seemsEmpty =
    co2Ppm !== undefined &&
    !needs.presence.isLikely &&
    co2Ppm < co2LimitPpm(settings, needs) + PLAINLY_OCCUPIED_PPM;
  if (seemsEmpty && !needs.isDamp) {
    const isWarm = temperatureC !== undefined && temperatureC > settings.comfort.heatToC + WARM_OVER_LIMIT_K;
    return { cause: 'empty', opening: isWarm ? window.nightCooling : 0, reviewedAtMs: nowMs };
  }

  if (before?.cause === 'chilled' && !window.isTwoState && nowMs - before.reviewedAtMs < REVIEW_EVERY_MS)
    return before;
  const share = warmthInHand(inputs);
  if (share >= 1) return undefined;
  const urgent =
    before?.cause === 'chilled' && !window.isTwoState ? urgentOpening(inputs, before.opening) : 0;
  return { cause: 'chilled', opening: Math.max(urgent, chilledOpening(inputs, share)), reviewedAtMs: nowMs };
}

function urgentOpening({ needs }: AiringInputs, present: number): number {
  const { quickPpm = 0, slowPpm = 0 } = needs.presence.co2 ?? {};
  const isUrgent = quickPpm >= URGENT_PPM[0] && quickPpm <= URGENT_PPM[1];
  const isClimbing = isUrgent && quickPpm > slowPpm + TREND_PPM;
  // Higher CO2 may be a stuck sensor's, unless it answers to the window.
  const isBacklog = quickPpm > URGENT_PPM[1] && quickPpm < slowPpm - TREND_PPM;
  if (isClimbing || isBacklog) return Math.min(1, Math.ceil(20 * present * URGENT_FACTOR) / 20);
  return isUrgent ? present : 0;
}

/** It is 0 at the coldest that airing may make the room, and 1 or more where airing need not mind the cold. */
function warmthInHand({ settings, conditions, observation }: AiringInputs): number {
  const { temperatureC, co2Ppm = Number.POSITIVE_INFINITY, outdoor } = conditions;
  // With no thermometer, nothing would show that cold air is more than the heating can meet. CO2 must allow it.
  if (temperatureC === undefined)
    return co2Ppm > CHILLED_TARGET_PPM || (outdoor.temperature ?? COLD_DAY_C) >= COLD_DAY_C
      ? 1
      : UNSEEN_SHARE;
  const roomC = clamp(
    observation.warmth?.heat.airC ?? temperatureC,
    temperatureC - MAX_UNSEEN_CHILL_K,
    temperatureC,
  );
  return (roomC - Math.min(MIN_ROOM_C, settings.comfort.heatToC - MAX_UNDER_LIMIT_K)) / CHILL_RANGE_K;
}

function chilledOpening({ settings, conditions, observation, needs }: AiringInputs, share: number): number {
  const { knowledge, air } = observation;
  const expected = Math.max(
    expectedSourcePpmPerHour(settings, conditions, knowledge),
    knowledge.habits.usualPpmPerHour,
  );
  const source = Math.min(air?.source.ppmPerHour ?? expected, MAX_CROWD_FACTOR * expected);
  const neededPerHour = airPerHourFor(knowledge, source, share < 0 ? COLD_TARGET_PPM : CHILLED_TARGET_PPM);
  if (!settings.window?.isTwoState)
    return Math.max(openingFor(observation, neededPerHour), roundTo(Math.max(0, share) ** 2, 10));
  // Stale air that answers to the window, such as a gale leaves behind, is cleared in longer airings.
  const { quickPpm = 0, slowPpm = 0 } = needs.presence.co2 ?? {};
  const isBacklog = quickPpm > COLD_TARGET_PPM && quickPpm < slowPpm - TREND_PPM;
  const openShare = Math.max(
    share,
    isBacklog ? BACKLOG_SHARE : 0,
    neededPerHour / airPerHourAt(observation, 1),
  );
  return Number(isPulseOn(conditions.nowMs, PULSE_PERIOD_MS, openShare));
}
