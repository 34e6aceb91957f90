import { keyOf } from '../alarms/board.ts';
import type { TrackedEpisode } from '../alarms/tracker.ts';
import type { AlarmCode } from '../language/codes.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../time/clock.ts';

/** A new alarm waits so long for the other rooms that its cause touches. */
export const GATHER_MS = 10 * SECOND_MS;
/** An alarm that returns within this time of its clearing is flapping. */
const FLAP_WINDOW_MS = DAY_MS;
/** A flapping alarm must stay away so long before its clearing is told. */
const SETTLE_MS = 4 * HOUR_MS;
const FIRE_SETTLE_MS = 30 * MINUTE_MS;

/**
 * These harm nobody overnight, or lead to another alarm if they do. A code that is not listed goes at any hour, so
 * that a new one errs on the safe side.
 */
const CAN_WAIT: ReadonlySet<AlarmCode> = new Set([
  'air-unit-fault',
  'air-unit-stopped',
  'airflow-short',
  'alerts-failing',
  'battery-low',
  'bms-overruled',
  'calendar-stale',
  'co2-missing',
  'duplicate-gateway',
  'fan-fault',
  'forecast-unavailable',
  'heat-budget',
  'heat-escaping',
  'history-at-risk',
  'indicator-fault',
  'no-off-timer',
  'outdoor-air-bad',
  'sensor-drifting',
  'sensor-frozen',
  'sensor-implausible',
  'sensor-silent',
  'sensors-disagree',
  'site-file-broken',
  'storage-fault',
  'weather-unknown',
  'window-ineffective',
] as const);

/** One kind of alarm in one room, and what a channel has been told of it. So an outage of any length fits. */
export interface Notice extends TrackedEpisode {
  /** How many of its `alarms` were told. A second sensor with the same trouble is news. */
  toldCount: number;
  isClearingTold: boolean;
  isFlapping: boolean;
}

export function isUrgent({ code }: { code: AlarmCode }): boolean {
  return !CAN_WAIT.has(code);
}

export function isUntoldFire({ code, toldCount }: Notice): boolean {
  return code === 'fire' && toldCount === 0;
}

/** Names what a notice would tell, so that more news of that kind can be held back and sent together. */
export function topicOf({ code, clearedMs }: Notice): string {
  return `${code}/${clearedMs === null ? 'raised' : 'cleared'}`;
}

/** Saved times are by the date. One in the future means that the date was set back, and must hold nothing up. */
export function hasPassed(durationMs: number, sinceMs: number, nowMs: number): boolean {
  return nowMs < sinceMs || nowMs - sinceMs >= durationMs;
}

/** Brings notices up to date with the latest episode of each alarm. */
export function afterEpisodes(
  notices: readonly Notice[],
  latest: ReadonlyMap<string, TrackedEpisode>,
  nowMs: number,
): Notice[] {
  const byKey = new Map<string, Notice>();
  for (const notice of notices) {
    const clearedMs = notice.clearedMs ?? latest.get(keyOf(notice))?.clearedMs ?? nowMs;
    if (!(notice.isClearingTold && hasPassed(FLAP_WINDOW_MS, clearedMs, nowMs)))
      byKey.set(
        keyOf(notice),
        latest.get(keyOf(notice))?.clearedMs === null ? notice : { ...notice, clearedMs },
      );
  }
  for (const [key, { room, code, alarms, raisedMs, clearedMs }] of latest) {
    if (clearedMs !== null) continue;
    const before = byKey.get(key);
    // A return is no news to those who still think that it is on, but every fire is.
    const isKnown = before && !before.isClearingTold && (code !== 'fire' || before.raisedMs === raisedMs);
    byKey.set(key, {
      room,
      code,
      alarms,
      raisedMs: isKnown ? before.raisedMs : raisedMs,
      clearedMs,
      toldCount: isKnown ? before.toldCount : 0,
      isClearingTold: false,
      isFlapping: before !== undefined && (before.isFlapping || before.raisedMs !== raisedMs),
    });
  }
  return [...byKey.values()];
}

export function hasNews(notice: Notice, nowMs: number): boolean {
  const { code, alarms, clearedMs, toldCount, isClearingTold, isFlapping } = notice;
  if (clearedMs === null) return toldCount < alarms.length;
  if (isClearingTold) return false;
  return !isFlapping || hasPassed(code === 'fire' ? FIRE_SETTLE_MS : SETTLE_MS, clearedMs, nowMs);
}

/** `told` is as it was when it was sent, and an alarm may have cleared or returned since. */
export function afterTelling(notices: readonly Notice[], told: readonly Notice[]): Notice[] {
  const toldByKey = new Map(told.map((notice) => [keyOf(notice), notice]));
  return notices.map((notice) => {
    const sent = toldByKey.get(keyOf(notice));
    if (sent?.raisedMs !== notice.raisedMs) return notice;
    if (sent.clearedMs !== null && notice.clearedMs === null) return { ...notice, toldCount: 0 };
    return { ...notice, toldCount: sent.alarms.length, isClearingTold: sent.clearedMs !== null };
  });
}
