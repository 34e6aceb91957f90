import { clamp, roundTo } from '../common/numbers.ts';
import { MINUTE_MS } from '../time/clock.ts';
import type { Conditions, RoomSettings } from './conditions.ts';
import { OUTDOOR_PPM, windowPerHour } from './learning/airflow.ts';
import { habitAt } from './learning/habits.ts';
import type { Knowledge } from './learning/knowledge.ts';
import type { Observation } from './learning/observer.ts';

/** A room that has not seen its people is taken for a full classroom if it has a timetable, and else for a home. */
const CLASS_PPM_PER_HOUR = 2000;
const HOME_PPM_PER_HOUR = 600;
const FAMILY_PPM_M3_PER_HOUR = 48_000;
/** A room learns its people only while it knows its airflow, so one with a manual window mostly sees the lulls. */
const MIN_MANUAL_SHARE_OF_GUESS = 0.7;
/** People come a little early or late, so the busiest of these times counts. */
const NEARBY_MINUTES = [-20, 0, 20, 40];
/** Some people may be there at an hour when usually nobody is. */
const MIN_SHARE_OF_TYPICAL = 0.4;

/** A shorter airing is not worth two moves, and a shorter pause is not either. */
const MIN_PULSE_MS = 5 * MINUTE_MS;

/** The CO2 that this room's people usually give off at this time of day, in ppm an hour. */
export function expectedSourcePpmPerHour(
  { hasTimetable, volumeM3, window }: RoomSettings,
  { minuteOfDay }: Conditions,
  { habits }: Knowledge,
): number {
  const seen = NEARBY_MINUTES.flatMap((minutes) => habitAt(habits, minuteOfDay + minutes) ?? []);
  const guess = hasTimetable
    ? CLASS_PPM_PER_HOUR
    : clamp(FAMILY_PPM_M3_PER_HOUR / volumeM3, HOME_PPM_PER_HOUR, CLASS_PPM_PER_HOUR);
  if (seen.length === 0) return guess;
  const floor = window?.isManual
    ? MIN_MANUAL_SHARE_OF_GUESS * guess
    : MIN_SHARE_OF_TYPICAL * habits.usualPpmPerHour;
  return Math.max(floor, ...seen);
}

/** The air changes an hour, besides the leaks, that hold a source's CO2 at `targetPpm`. */
export function airPerHourFor({ airflow }: Knowledge, sourcePpmPerHour: number, targetPpm: number): number {
  return Math.max(0, sourcePpmPerHour / (targetPpm - OUTDOOR_PPM) - airflow.leakPerHour);
}

/** The opening that gives so many air changes an hour in the present weather, rounded up to a twentieth. */
export function openingFor(observation: Observation, airPerHour: number): number {
  const share = airPerHour / airPerHourAt(observation, 1);
  return roundTo(clamp(Math.ceil(20 * share ** (1 / observation.knowledge.airflow.exponent)) / 20, 0, 1), 20);
}

export function airPerHourAt({ knowledge, drive }: Observation, opening: number): number {
  return windowPerHour(knowledge.airflow, opening, drive);
}

/** Whether a window that is open for `share` of each period is open at `elapsedMs`. */
export function isPulseOn(elapsedMs: number, periodMs: number, share: number): boolean {
  const openMs = Math.max(MIN_PULSE_MS, share * periodMs);
  return openMs > periodMs - MIN_PULSE_MS || elapsedMs % periodMs < openMs;
}
