import { DAY_MS, MINUTE_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import type { Calendar } from './calendar-options.ts';
import type { Use } from './conditions.ts';

/** Nothing that a room decides depends on use further ahead. */
const DAYS_AHEAD = 3;
/** The epoch fell on a Thursday. */
const EPOCH_WEEKDAY = 3;

interface Stretch {
  fromMs: number;
  toMs: number;
}

/** When a room is in use. It answers for any time asked, so a step of the wall clock needs no handling. */
export class Timetable {
  private day = Number.NaN;
  /** From the day before `day` on, in wall time, in order, and joined where they touch. */
  private stretches: Stretch[] = [];

  constructor(
    private readonly calendar: Calendar,
    private readonly zone: Zone,
  ) {}

  /** Use before `notBeforeWallMs` does not count. */
  useAt(wallMs: number, notBeforeWallMs = wallMs): Use {
    const earliestMs = Math.max(wallMs, notBeforeWallMs);
    if (!this.calendar.schedule)
      return { minutesUntil: (earliestMs - wallMs) / MINUTE_MS, minutesLong: Number.POSITIVE_INFINITY };
    const day = Math.floor(this.zone.localMs(wallMs) / DAY_MS);
    if (day !== this.day) {
      this.day = day;
      this.stretches = this.stretchesAround(day);
    }
    for (const { fromMs, toMs } of this.stretches) {
      if (toMs <= earliestMs) continue;
      const startMs = Math.max(fromMs, earliestMs);
      return { minutesUntil: (startMs - wallMs) / MINUTE_MS, minutesLong: (toMs - startMs) / MINUTE_MS };
    }
    return { minutesUntil: Number.POSITIVE_INFINITY, minutesLong: 0 };
  }

  isInUse(wallMs: number): boolean {
    return this.useAt(wallMs).minutesUntil === 0;
  }

  private stretchesAround(today: number): Stretch[] {
    const all: Stretch[] = [];
    for (let day = today - 1; day <= today + DAYS_AHEAD; day += 1) {
      const wallMsAt = (minute: number): number => this.zone.wallMs(day * DAY_MS + minute * MINUTE_MS);
      for (const { from, to } of this.hoursOn(day))
        all.push({ fromMs: wallMsAt(from), toMs: wallMsAt(to > from ? to : to + 24 * 60) });
    }
    const joined: Stretch[] = [];
    for (const stretch of all.sort((a, b) => a.fromMs - b.fromMs)) {
      const last = joined.at(-1);
      if (last && stretch.fromMs <= last.toMs) last.toMs = Math.max(last.toMs, stretch.toMs);
      else joined.push(stretch);
    }
    return joined;
  }

  /** An exception replaces the day's usual hours, even in a holiday. */
  private hoursOn(day: number): { from: number; to: number }[] {
    const { schedule = [], holidays = [], exceptions = [] } = this.calendar;
    const special = exceptions.filter(({ date }) => date === day);
    if (special.length > 0) return special;
    if (holidays.some(({ from, to }) => from <= day && day <= to)) return [];
    return schedule.filter(({ days }) => days.includes((day + EPOCH_WEEKDAY) % 7));
  }
}
