import ICAL from 'ical.js';
import type { Occurrence } from '../control/calendar-options.ts';
import type { TimeRange } from '../history/read-history.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import { type CalendarEvent, type Moment, type Timing, wallMsOf } from './event.ts';
import { floatingTime } from './zones.ts';

/** A rule may try one time for each quarter hour of the range, and this many more to get there from its start. */
const MAX_STEPS_PER_DAY = 96;
const MAX_STEPS_BEFORE = 10_000;
/** ical.js crosses an interval day by day. */
const MAX_INTERVAL = 100_000;
/** The rarest day that a rule can name, such as a fifth Monday in February, comes round within this time. */
const MAX_SEARCH_YEARS = 40;
/** These rules repeat exactly, so they can start from any later round. */
const ROUNDS_MS: Record<string, number> = {
  MINUTELY: MINUTE_MS,
  HOURLY: HOUR_MS,
  DAILY: DAY_MS,
  WEEKLY: 7 * DAY_MS,
};

/** It is thrown to leave ical.js's search, once that has passed the range. */
const PAST_THE_END = Symbol('past the end');

/** Hears each piece of work, and throws to end it. */
export type OnStep = () => void;

/**
 * The occurrences of an event that may overlap a range. `changes` are the events that stand in for some of them. They
 * are occurrences in their own right, and are not among these.
 */
export function occurrencesOf(
  event: CalendarEvent,
  changes: CalendarEvent[],
  range: TimeRange,
  onStep: OnStep,
): Occurrence[] {
  const dropped = [...event.exclusions, ...changes.flatMap(({ replaces }) => replaces ?? [])];
  const isDropped = matcherOf(dropped, event.start);
  const shifts = changes
    .flatMap((change) => (change.replacesLater ? [shiftOf(change)] : []))
    .sort((a, b) => b.sinceWallMs - a.sinceWallMs);
  // A day covers the difference between any local time and wall time.
  const marginMs = [{ change: event, byMs: 0 }, ...shifts].reduce(
    (most, { change, byMs }) => Math.max(most, DAY_MS + Math.abs(byMs) + change.clockMs + change.exactMs),
    0,
  );
  const [firstMs, lastMs] = [range.fromWallMs - marginMs, range.toWallMs + marginMs];
  const repeats = event.rules.flatMap((rule) => startsBy(rule, event.start, [firstMs, lastMs], onStep));
  const { clockMs, exactMs } = event;
  const timings = repeats.map(
    (localMs): Timing => ({ start: { ...event.start, localMs }, clockMs, exactMs }),
  );
  return [event, ...event.extras, ...timings].flatMap((timing) => {
    const { start } = timing;
    if (start.localMs < firstMs - timing.clockMs - timing.exactMs || start.localMs > lastMs) return [];
    if (isDropped(start)) return [];
    const shift = shifts.find(({ sinceWallMs }) => {
      onStep();
      return sinceWallMs <= wallMsOf(start);
    });
    if (!shift) return occurrenceAt(timing, event.label);
    const moved = { ...shift.change, start: { ...start, localMs: start.localMs + shift.byMs } };
    return moved.isCancelled ? [] : occurrenceAt(moved, moved.label);
  });
}

function occurrenceAt({ start, clockMs, exactMs }: Timing, label: string | undefined): Occurrence {
  return { fromMs: wallMsOf(start), toMs: start.toWall(start.localMs + clockMs) + exactMs, label };
}

function shiftOf(change: CalendarEvent): { change: CalendarEvent; sinceWallMs: number; byMs: number } {
  const { start, replaces = start } = change;
  const byMs =
    start.toWall === replaces.toWall
      ? start.localMs - replaces.localMs
      : wallMsOf(start) - wallMsOf(replaces);
  return { change, sinceWallMs: wallMsOf(replaces), byMs };
}

/** Programs mix dates with times, so a date stands for all of its day, and so does a time in a series of whole days. */
function matcherOf(moments: Moment[], first: Moment): (start: Moment) => boolean {
  if (moments.length === 0) return () => false;
  const dayOf = ({ localMs }: Moment): number => Math.floor(localMs / DAY_MS);
  const isDay = ({ isDate, localMs }: Moment): boolean => isDate || (first.isDate && localMs % DAY_MS === 0);
  const days = new Set(moments.filter(isDay).map(dayOf));
  const wallTimesMs = new Set(moments.filter((moment) => !isDay(moment)).map(wallMsOf));
  return (start) => days.has(dayOf(start)) || wallTimesMs.has(wallMsOf(start));
}

/** The local times after `first` that a rule gives. The rule runs with no zone, so that it keeps to the clock on the wall. */
function startsBy(
  { parts, count, until }: CalendarEvent['rules'][number],
  first: Moment,
  [firstMs, lastMs]: [number, number],
  onStep: OnStep,
): number[] {
  const endMs = Math.min(lastMs, until ? until.localMs + 2 * DAY_MS : lastMs);
  if (endMs < Math.max(firstMs, first.localMs)) return [];
  const isOver = (localMs: number): boolean =>
    until !== undefined &&
    (until.isDate ? localMs >= until.localMs + DAY_MS : first.toWall(localMs) > wallMsOf(until));
  const rule = ICAL.Recur.fromData(parts);
  if (rule.interval > MAX_INTERVAL)
    throw new Error(`its INTERVAL is over ${MAX_INTERVAL.toLocaleString('en')}`);
  const roundMs = (ROUNDS_MS[rule.freq] ?? 0) * rule.interval;
  const rounds = count || !roundMs ? 0 : Math.max(0, Math.floor((firstMs - first.localMs) / roundMs) - 1);
  let stepsLeft = MAX_STEPS_BEFORE + (MAX_STEPS_PER_DAY * (lastMs - firstMs)) / DAY_MS;
  const onTry = (): void => {
    onStep();
    if (--stepsLeft < 0) throw new Error('it repeats too often');
  };
  // In a year with no 29 February, ical.js would give 1 March.
  const keepsDate = rule.freq === 'YEARLY' && Object.keys(rule.parts).every((part) => part === 'BYMONTH');
  const starts: number[] = [];
  try {
    const dtstart = floatingTime(first.localMs + rounds * roundMs);
    const iterator = new BoundedIterator({ rule, dtstart, endMs, onTry });
    for (let left = (count || Number.POSITIVE_INFINITY) - 1; left > 0; ) {
      const time = iterator.next();
      const localMs = time ? localMsOf(time) : Number.POSITIVE_INFINITY;
      if (localMs > endMs || isOver(localMs)) break;
      if (localMs <= first.localMs || (keepsDate && time.day !== dtstart.day)) continue;
      left -= 1;
      if (localMs >= firstMs) starts.push(localMs);
    }
  } catch (error) {
    if (error !== PAST_THE_END) throw error;
  }
  return starts;
}

interface Search {
  rule: ICAL.Recur;
  dtstart: ICAL.Time;
  endMs: number;
  onTry: OnStep;
}

/** For a rule such as every 30 February, ical.js would search for ever. This throws `PAST_THE_END` instead. */
class BoundedIterator extends ICAL.RecurIterator {
  /** It is only declared, since the base class's constructor already searches. */
  declare private search: Search;

  constructor(search: Search) {
    super(search);
  }

  override fromData(search: Search): void {
    this.search = search;
    super.fromData(search);
  }

  /** ical.js makes this check at each time that it tries. */
  override check_contracting_rules(): boolean {
    this.search.onTry();
    if (localMsOf(this.last) > this.search.endMs) throw PAST_THE_END;
    return super.check_contracting_rules();
  }

  /** The search for a rule's first day passes only through here. */
  override increment_year(years: number): void {
    this.search.onTry();
    if (this.last.year > new Date(this.search.endMs).getUTCFullYear() + MAX_SEARCH_YEARS) throw PAST_THE_END;
    super.increment_year(years);
  }
}

function localMsOf({ year, month, day, hour, minute, second }: ICAL.Time): number {
  return Date.UTC(year, month - 1, day, hour, minute, second);
}
