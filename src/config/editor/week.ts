import type { Occurrences } from '../../control/calendar-options.ts';
import { DAY_MS, timeOfDayText } from '../../time/clock.ts';
import { Zone } from '../../time/zone.ts';
import { periodsOfUse } from '../periods-of-use.ts';
import { isSameData } from '../same-site.ts';
import type { Site } from '../site.ts';
import { dateOf, type Shared } from './settings.ts';

const DAYS_IN_WEEK = 7;

/** Hours of use within one day, in the site's zone. Those that pass midnight are cut there. */
export interface Use {
  from: string;
  to: string;
  /** It comes from a booking or a calendar, and not from the timetable. */
  isExtra: boolean;
  label?: string | undefined;
}

export interface Day {
  date: string;
  uses: Use[];
  /** These are the hours that the day has without the edit. They are absent if they are the same. */
  before?: Use[];
}

export interface Timing {
  site: Site;
  occurrences: Occurrences;
}

/** Gives seven days from the one that holds `from`, a date or a moment. Rooms with the same week share it. */
export function weeksOf(after: Timing, before: Timing, from: string | number): Shared<Day[]>[] {
  const zone = new Zone(after.site.timezone);
  const first = Math.floor((typeof from === 'string' ? Date.parse(from) : zone.localMs(from)) / DAY_MS);
  const dates = Array.from({ length: DAYS_IN_WEEK }, (_, index) => dateOf(first + index));
  const weeks = new Map<string, Shared<Day[]>>();
  for (const room of Object.keys(after.site.rooms)) {
    const week = usesOf(room, after, first, zone);
    const weekBefore = before === after ? week : usesOf(room, before, first, zone);
    const days = week.map((uses, index): Day => {
      const was = weekBefore[index] ?? [];
      return { date: dates[index] as string, uses, ...(!isSameData(was, uses) && { before: was }) };
    });
    const key = JSON.stringify(days);
    if (!weeks.has(key)) weeks.set(key, { rooms: [], value: days });
    weeks.get(key)?.rooms.push(room);
  }
  return [...weeks.values()];
}

/** Returns a list for each day of the week that starts on the day `first`. */
function usesOf(room: string, { site, occurrences }: Timing, first: number, zone: Zone): Use[][] {
  const startOf = (index: number): number => zone.wallMs((first + index) * DAY_MS);
  const range = { fromWallMs: startOf(0), toWallMs: startOf(DAYS_IN_WEEK) };
  const periods = periodsOfUse(site, occurrences, room, range, zone);
  return Array.from({ length: DAYS_IN_WEEK }, (_, index) => {
    const [startMs, endMs] = [startOf(index), startOf(index + 1)];
    const timeAt = (wallMs: number): string =>
      wallMs >= endMs ? '24:00' : timeOfDayText(Math.floor(zone.minuteOfDay(Math.max(wallMs, startMs))));
    return periods
      .filter(({ fromMs, toMs }) => fromMs < endMs && toMs > startMs)
      .map(({ fromMs, toMs, source, label, calendar }) => ({
        from: timeAt(fromMs),
        to: timeAt(toMs),
        isExtra: source === 'booking' || source === 'calendar',
        label: label ?? calendar,
      }));
  });
}
