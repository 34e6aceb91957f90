import { MINUTE_MS } from '../time/clock.ts';
import type { Conditions, RoomSettings } from './conditions.ts';
import { approach } from './learning/thermal-model.ts';

/** Two running means of CO2 tell a rise from a decay, and neither from noise. */
const QUICK_MEAN_HOURS = 8 / 60;
const SLOW_MEAN_HOURS = 20 / 60;
/** The slow mean stands above the quick one by more than this share of the excess only while CO2 decays. */
const SHUT_DECAY_SHARE = 0.005;
const AIRED_DECAY_SHARE = 0.04;
/** No outdoor air, and no sensor's noise, stands this far above the level of the empty room. */
const SIGN_PPM = 100;
const MAX_FIRST_BASELINE_PPM = 450;
/** The baseline follows a sensor that reads high, and sooner while outdoor air is coming in. */
const BASELINE_RISE_PPM_PER_HOUR = 4;
const AIRED_BASELINE_RISE_PPM_PER_HOUR = 40;
/** A wide window hides a few people from the sensor, so a sign of them counts for this long, or until their timetable ends. */
export const SIGN_HOLD_MS = 90 * MINUTE_MS;

/** Whether CO2 shows that anyone is in the room. */
export interface Presence {
  isLikely: boolean;
  /** When CO2 last showed people. */
  seenAtMs: number;
  /** When the timetable's present period of use began, at which people are expected. */
  expectedAtMs: number | undefined;
  co2: Co2Trend | undefined;
}

interface Co2Trend {
  quickPpm: number;
  slowPpm: number;
  baselinePpm: number;
}

export const NO_PRESENCE: Presence = {
  isLikely: false,
  seenAtMs: Number.NEGATIVE_INFINITY,
  expectedAtMs: undefined,
  co2: undefined,
};

export function followPresence(
  { hasTimetable }: RoomSettings,
  { nowMs, co2Ppm, use }: Conditions,
  { gapHours, isAiring }: { gapHours: number; isAiring: boolean },
  before: Presence,
): Presence {
  const co2 = co2Ppm === undefined ? before.co2 : followTrend(co2Ppm, gapHours, isAiring, before.co2);
  const isSeen = co2 !== undefined && co2Ppm !== undefined && showsPeople(co2Ppm, co2, isAiring);
  const seenAtMs = isSeen ? nowMs : before.seenAtMs;
  const expectedAtMs = hasTimetable && use.minutesUntil === 0 ? (before.expectedAtMs ?? nowMs) : undefined;
  const isLikely =
    nowMs - Math.max(seenAtMs, expectedAtMs ?? seenAtMs) < SIGN_HOLD_MS ||
    (expectedAtMs !== undefined && seenAtMs >= expectedAtMs);
  return { isLikely, seenAtMs, expectedAtMs, co2 };
}

function followTrend(ppm: number, hours: number, isAiring: boolean, before: Co2Trend | undefined): Co2Trend {
  if (!before) return { quickPpm: ppm, slowPpm: ppm, baselinePpm: Math.min(ppm, MAX_FIRST_BASELINE_PPM) };
  const slowPpm = before.slowPpm + (ppm - before.slowPpm) * approach(hours, SLOW_MEAN_HOURS);
  const risePpm = hours * (isAiring ? AIRED_BASELINE_RISE_PPM_PER_HOUR : BASELINE_RISE_PPM_PER_HOUR);
  return {
    quickPpm: before.quickPpm + (ppm - before.quickPpm) * approach(hours, QUICK_MEAN_HOURS),
    slowPpm,
    baselinePpm: Math.min(slowPpm, before.baselinePpm + risePpm),
  };
}

/** A room holds the CO2 of people who have gone, so only a level that is not falling counts. */
function showsPeople(ppm: number, { quickPpm, slowPpm, baselinePpm }: Co2Trend, isAiring: boolean): boolean {
  if (ppm > slowPpm + SIGN_PPM) return true;
  const excessPpm = quickPpm - baselinePpm;
  return (
    excessPpm >= SIGN_PPM &&
    slowPpm - quickPpm <= excessPpm * (isAiring ? AIRED_DECAY_SHARE : SHUT_DECAY_SHARE)
  );
}
