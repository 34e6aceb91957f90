import { clamp, roundTo } from '../common/numbers.ts';
import { MINUTE_MS } from '../time/clock.ts';
import { airPerHourFor, openingFor } from './air-demand.ts';
import type { AiringInputs } from './airing-inputs.ts';
import { type Conditions, isCo2AtFullScale, type RoomSettings } from './conditions.ts';
import { co2LimitPpm } from './needs.ts';

/** In rain a window opens at the limit, and holds CO2 this far over it. */
const RAIN_OVER_LIMIT_PPM = 200;
const RAIN_NARROWS_UNDER_LIMIT_PPM = 50;
const RAIN_SHUTS_UNDER_LIMIT_PPM = 250;
/** A fan lets no rain in, so it gets the first try. */
const FAN_ALLOWANCE_PPM = 100;
const MIN_RAIN_OPENING = 0.1;
/** The window starts at no more than this, whatever the room has learned, and widens only if that is too little. */
const MAX_FIRST_RAIN_OPENING = 0.3;
/** Visitors are noticed late, and may need twice that if CO2 is this far over. Twice as far over, a slow fall will not do. */
const LATE_PPM = 300;
const STEP_FACTOR = 1.5;
const PPM_PER_FURTHER_STEP = 200;
const STEP_EVERY_MS = 6 * MINUTE_MS;
const CLEAR_FALL_PPM = 30;

/** Under frost, people get a short airing whenever CO2 nears 3000 ppm. */
const FROST_OPENS_PPM = 2300;
const FROST_SHUTS_PPM = 1700;
const FROST_URGENT_PPM = 2700;
/** An airing brings the air that would hold this level, so that it is soon over. */
const FROST_PURGE_PPM = 900;
const MIN_FROST_OPENING = 0.3;
const MAX_FROST_AIRING_MS = 10 * MINUTE_MS;
const MIN_FROST_PAUSE_MS = 5 * MINUTE_MS;

/** With the weather unknown, this is enough to air most rooms, and little for a storm to catch. */
const UNKNOWN_WEATHER_OPENING = 0.2;
/** It widens while CO2 climbs past the first level, or stays past the second, and returns under the third. */
const UNKNOWN_WIDENS_PPM = 1600;
const UNKNOWN_STALE_PPM = 1850;
const UNKNOWN_RETURNS_PPM = 1050;
const CLEAR_RISE_PPM = 60;

/** The air that people get while rain, frost or unknown weather would rather have the window shut. */
export interface MinimumAir {
  opening: number;
  /** When the opening was last judged, and the CO2 then. */
  judgedAtMs: number;
  judgedAtPpm: number;
}

/** The window opens only for air, and as little as gives it. */
export function airInRain(
  inputs: AiringInputs,
  readingPpm: number,
  before: MinimumAir | undefined,
): MinimumAir {
  const { settings, conditions, needs } = inputs;
  const { nowMs, co2AtMs } = conditions;
  const ppm = presentPpm(inputs, readingPpm);
  const limitPpm = co2LimitPpm(settings, needs);
  const targetPpm = limitPpm + RAIN_OVER_LIMIT_PPM;
  const judged = (opening: number): MinimumAir => ({ opening, judgedAtMs: nowMs, judgedAtPpm: ppm });

  if (!before?.opening) {
    const opensPpm = settings.window?.isTwoState
      ? targetPpm
      : limitPpm + (settings.fan ? FAN_ALLOWANCE_PPM : 0);
    if (ppm <= opensPpm) return before ?? judged(0);
    const maxOpening = MAX_FIRST_RAIN_OPENING * (ppm > targetPpm + LATE_PPM && needs.hasVisitors ? 2 : 1);
    return judged(clamp(openingToHold(inputs, targetPpm), MIN_RAIN_OPENING, maxOpening));
  }
  if (readingPpm < limitPpm - RAIN_SHUTS_UNDER_LIMIT_PPM && ppm < limitPpm) return judged(0);
  if (co2AtMs - before.judgedAtMs < STEP_EVERY_MS) return before;
  const changePpm = ppm - before.judgedAtPpm;
  let factor = 1;
  if (
    ppm + Math.max(0, changePpm) > targetPpm &&
    (changePpm > -CLEAR_FALL_PPM || ppm > targetPpm + 2 * LATE_PPM)
  )
    factor = STEP_FACTOR + Math.max(0, ppm - targetPpm) / PPM_PER_FURTHER_STEP;
  else if (ppm < limitPpm - RAIN_NARROWS_UNDER_LIMIT_PPM && Math.abs(changePpm) < CLEAR_FALL_PPM)
    factor = 1 / STEP_FACTOR;
  return judged(clamp(roundTo(before.opening * factor, 20), MIN_RAIN_OPENING, 1));
}

/** Short airings, for people whom the CO2 clearly shows. */
export function airInFrost(
  inputs: AiringInputs,
  readingPpm: number,
  before: MinimumAir | undefined,
): MinimumAir {
  const { conditions, needs } = inputs;
  const { nowMs } = conditions;
  const ppm = isCo2AtFullScale(conditions)
    ? Math.max(readingPpm, FROST_OPENS_PPM)
    : presentPpm(inputs, readingPpm);
  const sinceMs = nowMs - (before?.judgedAtMs ?? Number.NEGATIVE_INFINITY);
  const judged = (opening: number): MinimumAir => ({ opening, judgedAtMs: nowMs, judgedAtPpm: ppm });

  if (before?.opening) {
    if (ppm < FROST_SHUTS_PPM) return judged(0);
    if (sinceMs < MAX_FROST_AIRING_MS) return before;
    // A pause now would take the air past 3000 ppm. A reading that does not move is no such sign.
    const mustGoOn = ppm > FROST_OPENS_PPM && !conditions.isCo2Flat;
    return judged(mustGoOn ? Math.min(1, roundTo(before.opening * STEP_FACTOR, 20)) : 0);
  }
  const isDue =
    ppm >= FROST_OPENS_PPM &&
    (sinceMs >= MIN_FROST_PAUSE_MS || (ppm > FROST_URGENT_PPM && !conditions.isCo2Flat));
  if (isDue && needs.presence.isLikely)
    return judged(Math.max(MIN_FROST_OPENING, openingToHold(inputs, FROST_PURGE_PPM)));
  return before ?? { opening: 0, judgedAtMs: Number.NEGATIVE_INFINITY, judgedAtPpm: ppm };
}

/** The widest opening while the weather is unknown. Only CO2 that climbs, as people make it, widens it. */
export function limitInUnknownWeather(
  { window }: RoomSettings,
  conditions: Conditions,
  ppm: number,
  before: MinimumAir | undefined,
): MinimumAir | undefined {
  const { nowMs, hazards } = conditions;
  if (!window || !hazards.weatherUnknown) return undefined;
  const narrowest = window.isTwoState ? 0 : UNKNOWN_WEATHER_OPENING;
  const judged = (opening: number): MinimumAir => ({ opening, judgedAtMs: nowMs, judgedAtPpm: ppm });
  if (!before || ppm < UNKNOWN_RETURNS_PPM) return judged(narrowest);
  if (nowMs - before.judgedAtMs < STEP_EVERY_MS) return before;
  const changePpm = ppm - before.judgedAtPpm;
  const isClimbing = changePpm > CLEAR_RISE_PPM && ppm + changePpm > UNKNOWN_WIDENS_PPM;
  const isStillStale = before.opening > narrowest && ppm > UNKNOWN_STALE_PPM && changePpm > -CLEAR_FALL_PPM;
  if (!isClimbing && !isStillStale)
    return changePpm < 0 || changePpm > CLEAR_RISE_PPM ? judged(before.opening) : before;
  const factor = STEP_FACTOR + Math.max(0, ppm - UNKNOWN_WIDENS_PPM) / (2 * PPM_PER_FURTHER_STEP);
  // It may be raining, so a window with a hard limit for rain goes no further than that.
  const widest = window.rainGap === undefined ? 1 : Math.max(narrowest, window.rainGap);
  return judged(Math.min(widest, window.isTwoState ? 1 : roundTo(before.opening * factor, 20)));
}

/** Between a slow sensor's readings, the model knows how far CO2 has risen since. */
function presentPpm({ observation }: AiringInputs, readingPpm: number): number {
  return Math.max(readingPpm, observation.air?.source.co2Ppm ?? 0);
}

function openingToHold({ observation }: AiringInputs, targetPpm: number): number {
  const { knowledge, air } = observation;
  return openingFor(observation, airPerHourFor(knowledge, air?.source.ppmPerHour ?? 0, targetPpm));
}
