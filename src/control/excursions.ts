import { MINUTE_MS } from '../time/clock.ts';
import { type Conditions, possiblyTrue, type RoomSettings } from './conditions.ts';
import { co2LimitPpm, type Needs } from './needs.ts';

const STALE_OVER_LIMIT_PPM = 500;
/** A generous limit gets no generous margin on top. */
const STALE_ANYWAY_PPM = 1900;
const MIN_STALE_OVER_LIMIT_PPM = 100;
/** Outside the timetable, CO2 that has been falling for this long was left behind by people who have gone. */
const LEFT_BEHIND_MS = 10 * MINUTE_MS;

const COLD_UNDER_LIMIT_K = 3;
const HOT_OVER_LIMIT_K = 2;
/** An empty room may be hot in the sun, but not this far over its limit and the outdoors as well. */
const EMPTY_HOT_OVER_LIMIT_K = 6;
const EMPTY_HOT_OVER_OUTDOORS_K = 14;
const UNMEASURED_OUTDOOR_C = 24;

/** Each bound's alarm, how long it waits, and how far back the reading must come to clear it. */
const BOUNDS = {
  stale: { code: 'air-stale', delayMs: 15 * MINUTE_MS, clearsBy: 200 },
  cold: { code: 'too-cold', delayMs: 45 * MINUTE_MS, clearsBy: 1 },
  hot: { code: 'too-hot', delayMs: 45 * MINUTE_MS, clearsBy: 1 },
} as const;
/** While it waits, noise of this share of that does not start the wait afresh. */
const NOISE_SHARE = 0.3;
/** An alarm outlasts a break, or a gap in the readings, of this length. */
const LULL_MS = 60 * MINUTE_MS;

/** A stretch of time in which the room has been well past a limit. */
export interface Excursion {
  sinceMs: number;
  /** When it last harmed anyone, as far as can be told. */
  matteredAtMs: number;
  /** It has lasted long enough for someone to be told. */
  isLasting: boolean;
}

export type Excursions = Record<keyof typeof BOUNDS, Excursion | undefined>;

export const NO_EXCURSIONS: Excursions = { stale: undefined, cold: undefined, hot: undefined };

/** Judges the room itself, whatever its outputs are doing. */
export function followExcursions(
  settings: RoomSettings,
  conditions: Conditions,
  needs: Needs,
  before: Excursions,
): Excursions {
  const { nowMs, use, outdoor } = conditions;
  // A value that is only in doubt raises no alarm of its own, so it must not hide a bad room.
  const co2Ppm = possiblyTrue(conditions.co2Ppm, conditions.doubtedCo2) ?? Number.NaN;
  const temperatureC = possiblyTrue(conditions.temperatureC, conditions.doubtedTemperature) ?? Number.NaN;
  const { heatToC, coolAboveC } = settings.comfort;
  const isInUse = use.minutesUntil === 0 || needs.hasVisitors;
  const limitPpm = co2LimitPpm(settings, needs);
  const stalePpm = Math.min(
    limitPpm + STALE_OVER_LIMIT_PPM,
    Math.max(STALE_ANYWAY_PPM, limitPpm + MIN_STALE_OVER_LIMIT_PPM),
  );
  const isOccupied = isInUse || nowMs - needs.presence.seenAtMs < LEFT_BEHIND_MS;
  const isOverheated =
    temperatureC >
    Math.max(
      coolAboveC + EMPTY_HOT_OVER_LIMIT_K,
      (outdoor.temperature ?? UNMEASURED_OUTDOOR_C) + EMPTY_HOT_OVER_OUTDOORS_K,
    );

  const stale = follow(BOUNDS.stale, co2Ppm - stalePpm, isOccupied, conditions, before.stale);
  const coldC = (settings.coldLimitC ?? heatToC) - COLD_UNDER_LIMIT_K;
  const cold = follow(BOUNDS.cold, coldC - temperatureC, isInUse, conditions, before.cold);
  const hot = follow(
    BOUNDS.hot,
    temperatureC - coolAboveC - HOT_OVER_LIMIT_K,
    isOccupied || isOverheated,
    conditions,
    before.hot,
  );
  return stale || cold || hot ? { stale, cold, hot } : NO_EXCURSIONS;
}

/** `excess` is how far the reading is past the bound, and NaN with no reading. */
function follow(
  { code, delayMs, clearsBy }: (typeof BOUNDS)[keyof typeof BOUNDS],
  excess: number,
  matters: boolean,
  { nowMs, alarms }: Conditions,
  before: Excursion | undefined,
): Excursion | undefined {
  if (excess <= -clearsBy) return undefined;
  // The saved alarms carry an excursion over a restart.
  const wasLasting = before?.isLasting ?? alarms.some((alarm) => alarm.code === code);
  if (!wasLasting && excess <= (before ? -clearsBy * NOISE_SHARE : 0)) return undefined;
  const mattersNow = matters && !Number.isNaN(excess);
  if (!mattersNow && !wasLasting) return undefined;
  const sinceMs = before?.sinceMs ?? nowMs;
  const matteredAtMs = mattersNow ? nowMs : (before?.matteredAtMs ?? nowMs);
  if (nowMs - matteredAtMs >= LULL_MS) return undefined;
  return { sinceMs, matteredAtMs, isLasting: wasLasting || nowMs - sinceMs >= delayMs };
}
