import { DAY_MS, MINUTE_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import { type Calendar, NO_OCCURRENCES, type Occurrences } from './calendar-options.ts';
import type { UsePeriod } from './conditions.ts';
import { isFor, type Period, periodsOn } from './day-plan.ts';
import type { Limits } from './options.ts';

/** Nothing that a room decides depends on use further ahead. */
const DAYS_AHEAD = 3;

/** A stretch of time in which no entry starts or ends. */
export interface Stage {
  /** They are absent where the room's own hold. */
  limits: Limits | undefined;
  untilMs: number;
}

/** This is a period of use, joined with all that touch it. With none in sight, it lies at infinity. */
interface Stretch {
  /** It is the first that ends after this time. */
  soughtFromMs: number;
  fromMs: number;
  toMs: number;
}

export function isAlwaysInUse({ schedule, links = [] }: Calendar): boolean {
  return !schedule && !links.some(({ means }) => means === 'closed');
}

/** When a room is in use. It answers for any time asked, so a step of the wall clock needs no handling. */
export class Timetable {
  /** These are the limits of all entries that have their own. */
  readonly limits: readonly Limits[];
  private readonly isAlwaysInUse: boolean;
  private day = Number.NaN;
  /** The periods of each day from the one before `day` on, in wall time and in order of their starts. */
  private days: Period[][] = [];
  /** The last one found in those days mostly answers the next question too. */
  private stretch: Stretch | undefined;

  constructor(
    private readonly calendar: Calendar,
    private readonly zone: Zone,
    private occurrences = NO_OCCURRENCES,
  ) {
    const { schedule, exceptions, links } = calendar;
    const bookings = calendar.bookings?.filter((booking) => booking.comfort && isFor(calendar, booking));
    this.limits = [schedule, exceptions, bookings, links].flatMap((list = []) =>
      list.flatMap(({ comfort }) => comfort ?? []),
    );
    this.isAlwaysInUse = isAlwaysInUse(calendar);
  }

  /** Takes the calendars' events as they now stand. It costs nothing while they are the same. */
  follow(occurrences: Occurrences): void {
    if (occurrences === this.occurrences) return;
    this.occurrences = occurrences;
    this.day = Number.NaN;
  }

  /** Use before `notBeforeWallMs` does not count. */
  useAt(wallMs: number, notBeforeWallMs = wallMs): UsePeriod {
    const earliestMs = Math.max(wallMs, notBeforeWallMs);
    if (this.isAlwaysInUse)
      return { minutesUntil: (earliestMs - wallMs) / MINUTE_MS, minutesLong: Number.POSITIVE_INFINITY };
    const day = this.dayOf(wallMs);
    if (day !== this.day) {
      this.days = Array.from({ length: DAYS_AHEAD + 2 }, (_, index) => this.periodsOn(day - 1 + index));
      this.day = day;
      this.stretch = undefined;
    }
    if (!this.stretch || earliestMs < this.stretch.soughtFromMs || earliestMs >= this.stretch.toMs)
      this.stretch = this.stretchFrom(earliestMs);
    const startMs = Math.max(this.stretch.fromMs, earliestMs);
    const minutesLong = Number.isFinite(startMs) ? (this.stretch.toMs - startMs) / MINUTE_MS : 0;
    return { minutesUntil: (startMs - wallMs) / MINUTE_MS, minutesLong };
  }

  isInUse(wallMs: number): boolean {
    return this.useAt(wallMs).minutesUntil === 0;
  }

  /** Where entries with limits overlap, the shortest counts, as it is the most particular. */
  stageAt(wallMs: number): Stage {
    const day = this.dayOf(wallMs);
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

  /** The periods that overlap a range, whole and in order of their starts. They may overlap each other. */
  periodsBetween(fromMs: number, toMs: number): Period[] {
    const periods: Period[] = [];
    for (let day = this.dayOf(fromMs) - 1; day <= this.dayOf(toMs); day += 1)
      periods.push(...this.periodsOn(day).filter((period) => period.toMs > fromMs && period.fromMs < toMs));
    return periods;
  }

  private stretchFrom(soughtFromMs: number): Stretch {
    let fromMs = Number.POSITIVE_INFINITY;
    let toMs = fromMs;
    for (const periods of this.days) {
      for (const period of periods) {
        if (period.toMs <= soughtFromMs) continue;
        if (period.fromMs > toMs) return { soughtFromMs, fromMs, toMs };
        // Periods that touch or overlap are one use, even across midnight.
        toMs = Number.isFinite(toMs) ? Math.max(toMs, period.toMs) : period.toMs;
        fromMs = Math.min(fromMs, period.fromMs);
      }
    }
    return { soughtFromMs, fromMs, toMs };
  }

  private dayOf(wallMs: number): number {
    return Math.floor(this.zone.localMs(wallMs) / DAY_MS);
  }

  private periodsOn(day: number): Period[] {
    return this.days[day - this.day + 1] ?? periodsOn(day, this.calendar, this.zone, this.occurrences);
  }
}
