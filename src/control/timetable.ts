import { DAY_MS, MINUTE_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import type { Calendar, Hours } from './calendar-options.ts';
import type { UsePeriod } from './conditions.ts';
import type { Limits } from './options.ts';

/** Nothing that a room decides depends on use further ahead. */
const DAYS_AHEAD = 3;
/** The epoch fell on a Thursday. */
const EPOCH_WEEKDAY = 3;
const MAX_DAYS_CACHED = 8;

interface Period {
  fromMs: number;
  toMs: number;
  limits: Limits | undefined;
}

/** A stretch of time in which no entry starts or ends. */
export interface Stage {
  /** They are absent where the room's own hold. */
  limits: Limits | undefined;
  untilMs: number;
}

const periodCache = new WeakMap<Zone, WeakMap<object, Map<number, Period[]>>>();

/** When a room is in use. It answers for any time asked, so a step of the wall clock needs no handling. */
export class Timetable {
  /** These are the limits of all entries that have their own. */
  readonly limits: readonly Limits[];
  private day = Number.NaN;
  /** The periods of each day from the one before `day` on, in wall time and in order of their starts. */
  private days: Period[][] = [];

  constructor(
    private readonly calendar: Calendar,
    private readonly zone: Zone,
  ) {
    this.limits = [calendar.schedule, calendar.exceptions].flatMap((list = []) =>
      list.flatMap(({ comfort }) => comfort ?? []),
    );
  }

  /** Use before `notBeforeWallMs` does not count. */
  useAt(wallMs: number, notBeforeWallMs = wallMs): UsePeriod {
    const earliestMs = Math.max(wallMs, notBeforeWallMs);
    if (!this.calendar.schedule)
      return { minutesUntil: (earliestMs - wallMs) / MINUTE_MS, minutesLong: Number.POSITIVE_INFINITY };
    const day = Math.floor(this.zone.localMs(wallMs) / DAY_MS);
    if (day !== this.day) {
      this.day = day;
      this.days = Array.from({ length: DAYS_AHEAD + 2 }, (_, index) => this.periodsOn(day - 1 + index));
    }
    let startMs = Number.POSITIVE_INFINITY;
    let endMs = startMs;
    search: for (const periods of this.days) {
      for (const { fromMs, toMs } of periods) {
        if (toMs <= earliestMs) continue;
        if (fromMs > endMs) break search;
        // Periods that touch or overlap are one use, even across midnight.
        endMs = Number.isFinite(endMs) ? Math.max(endMs, toMs) : toMs;
        startMs = Math.min(startMs, Math.max(fromMs, earliestMs));
      }
    }
    const minutesLong = Number.isFinite(startMs) ? (endMs - startMs) / MINUTE_MS : 0;
    return { minutesUntil: (startMs - wallMs) / MINUTE_MS, minutesLong };
  }

  isInUse(wallMs: number): boolean {
    return this.useAt(wallMs).minutesUntil === 0;
  }

  /** Where entries with limits overlap, the shortest counts, as it is the most particular. */
  stageAt(wallMs: number): Stage {
    const day = Math.floor(this.zone.localMs(wallMs) / DAY_MS);
    let untilMs = wallMs + DAY_MS;
    let ruling: Period | undefined;
    for (const period of [day - 1, day, day + 1].flatMap((each) => this.periodsOn(each))) {
      const { fromMs, toMs, limits } = period;
      if (toMs <= wallMs) continue;
      untilMs = Math.min(untilMs, fromMs > wallMs ? fromMs : toMs);
      if (limits && fromMs <= wallMs && (!ruling || toMs - fromMs <= ruling.toMs - ruling.fromMs))
        ruling = period;
    }
    return { limits: ruling?.limits, untilMs };
  }

  /** An exception replaces the day's usual hours, even in a holiday. */
  private periodsOn(day: number): Period[] {
    const { schedule = [], holidays = [], exceptions = [] } = this.calendar;
    const { zone } = this;
    const isToday = ({ date, days }: Hours): boolean =>
      days?.includes((day + EPOCH_WEEKDAY) % 7) ?? date === day;
    if (exceptions.some(isToday)) return sharedPeriods(exceptions, zone, day, isToday);
    if (holidays.some(({ from, to }) => from <= day && day <= to)) return [];
    return sharedPeriods(schedule, zone, day, isToday);
  }
}

/** The rooms of one template have the same lists, so a day of each list is worked out and kept only once. */
function sharedPeriods(list: Hours[], zone: Zone, day: number, applies: (hours: Hours) => boolean): Period[] {
  const byList = periodCache.get(zone) ?? new WeakMap<object, Map<number, Period[]>>();
  const byDay = byList.get(list) ?? new Map<number, Period[]>();
  const known = byDay.get(day);
  if (known) return known;
  const wallMsAt = (minute: number): number => zone.wallMs(day * DAY_MS + minute * MINUTE_MS);
  const periods = list
    .filter(applies)
    .map(({ from, to, comfort }) => ({
      fromMs: wallMsAt(from),
      toMs: wallMsAt(to > from ? to : to + 24 * 60),
      limits: comfort,
    }))
    .sort((a, b) => a.fromMs - b.fromMs);
  if (byDay.size === MAX_DAYS_CACHED) byDay.clear();
  periodCache.set(zone, byList.set(list, byDay.set(day, periods)));
  return periods;
}
