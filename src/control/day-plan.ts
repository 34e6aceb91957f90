import { countWhile } from '../common/collections.ts';
import { DAY_MS, MINUTE_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import type { Calendar, CalendarLink, Hours, Occurrence, Occurrences } from './calendar-options.ts';
import type { Limits } from './options.ts';

/** The epoch fell on a Thursday. */
const EPOCH_WEEKDAY = 3;
const MAX_DAYS_CACHED = 8;
const ALL_WEEK: Hours[] = [{ days: [0, 1, 2, 3, 4, 5, 6], from: 0, to: 24 * 60 }];

/** A stretch of wall time in which a room is in use. */
export interface Period extends Occurrence {
  /** They are absent where the room's own hold. */
  limits: Limits | undefined;
  /** It is `always` in a room with no schedule. */
  source: 'always' | 'schedule' | 'exception' | 'booking' | 'calendar';
  /** The name of the calendar that it comes from. */
  calendar?: string;
}

type CachedPeriod = Period & Pick<Hours, 'rooms'>;

const periodCache = new WeakMap<Zone, WeakMap<object, Map<number, CachedPeriod[]>>>();

/**
 * The periods of use that start on a local day, in order of their starts. An exception replaces the usual hours, a
 * holiday or a closing event takes from them, and bookings and events of use add to whatever is left.
 */
export function periodsOn(day: number, calendar: Calendar, zone: Zone, occurrences: Occurrences): Period[] {
  const { bookings, links = [] } = calendar;
  const usual = usualPeriodsOn(day, calendar, zone, occurrences);
  if (!bookings && links.length === 0) return usual;
  const booked = sharedPeriods(bookings ?? [], 'booking', day, calendar, zone).filter((booking) =>
    isFor(calendar, booking),
  );
  const dayMs = { fromMs: zone.wallMs(day * DAY_MS), toMs: zone.wallMs((day + 1) * DAY_MS) };
  const events = links.flatMap((link) => (link.means === 'use' ? eventsIn(dayMs, link, occurrences) : []));
  return [...usual, ...booked, ...events].sort((a, b) => a.fromMs - b.fromMs);
}

/** A booking that names no room is for all. */
export function isFor({ room = '' }: Calendar, { rooms }: Pick<Hours, 'rooms'>): boolean {
  return rooms?.includes(room) ?? true;
}

function usualPeriodsOn(day: number, calendar: Calendar, zone: Zone, occurrences: Occurrences): Period[] {
  const { schedule, holidays = [], exceptions = [], links = [] } = calendar;
  if (exceptions.some(({ date }) => date === day))
    return sharedPeriods(exceptions, 'exception', day, calendar, zone);
  if (schedule && holidays.some(({ from, to }) => from <= day && day <= to)) return [];
  let periods = sharedPeriods(schedule ?? ALL_WEEK, schedule ? 'schedule' : 'always', day, calendar, zone);
  for (const { name, means } of links) {
    const closures = means === 'closed' && occurrences.get(name);
    if (closures) periods = periods.flatMap((period) => without(period, closures));
  }
  return periods;
}

/** An event that runs over several days gives a period on each. */
function eventsIn(day: Occurrence, { name, comfort }: CalendarLink, occurrences: Occurrences): Period[] {
  return overlapping(occurrences.get(name) ?? [], day).map(({ fromMs, toMs, label }) => ({
    fromMs: Math.max(fromMs, day.fromMs),
    toMs: Math.min(toMs, day.toMs),
    limits: comfort,
    source: 'calendar',
    label,
    calendar: name,
  }));
}

function without(period: Period, closures: readonly Occurrence[]): Period[] {
  const parts: Period[] = [];
  let { fromMs } = period;
  for (const closure of overlapping(closures, period)) {
    if (closure.fromMs > fromMs) parts.push({ ...period, fromMs, toMs: closure.fromMs });
    fromMs = closure.toMs;
  }
  return fromMs < period.toMs ? [...parts, { ...period, fromMs }] : parts;
}

/** It searches by halves, so that a long calendar costs a decision no more than a short one. */
export function overlapping(sorted: readonly Occurrence[], { fromMs, toMs }: Occurrence): Occurrence[] {
  return sorted.slice(
    countWhile(sorted, (each) => each.toMs <= fromMs),
    countWhile(sorted, (each) => each.fromMs < toMs),
  );
}

/** The rooms of one template have the same lists, so a day of each list is worked out and kept only once. */
function sharedPeriods(
  list: Hours[],
  source: Period['source'],
  day: number,
  { terms = [] }: Calendar,
  zone: Zone,
): CachedPeriod[] {
  const byList = periodCache.get(zone) ?? new WeakMap<object, Map<number, CachedPeriod[]>>();
  const byDay = byList.get(list) ?? new Map<number, CachedPeriod[]>();
  const known = byDay.get(day);
  if (known) return known;
  const termsToday = terms.filter(({ from, to }) => from <= day && day <= to);
  const applies = ({ date, days, during }: Hours): boolean =>
    (days?.includes((day + EPOCH_WEEKDAY) % 7) ?? date === day) &&
    (!during || termsToday.some(({ name }) => during.includes(name)));
  const wallMsAt = (minute: number): number => zone.wallMs(day * DAY_MS + minute * MINUTE_MS);
  const periods = list
    .filter(applies)
    .map(({ from, to, comfort, label, rooms }) => ({
      fromMs: wallMsAt(from),
      toMs: wallMsAt(to > from ? to : to + 24 * 60),
      limits: comfort,
      source,
      label,
      rooms,
    }))
    .sort((a, b) => a.fromMs - b.fromMs);
  if (byDay.size === MAX_DAYS_CACHED) byDay.clear();
  periodCache.set(zone, byList.set(list, byDay.set(day, periods)));
  return periods;
}
