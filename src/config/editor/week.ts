import type { Occurrences } from '../../control/calendar-options.ts';
import { DAY_MS, MINUTE_MS } from '../../time/clock.ts';
import { Zone } from '../../time/zone.ts';
import { periodsOfUse } from '../periods-of-use.ts';
import type { Site } from '../site.ts';
import { dateOf, type Shared, timeOf } from './settings.ts';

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
  const weeks = new Map<string, Shared<Day[]>>();
  for (const room of Object.keys(after.site.rooms)) {
    const days = Array.from({ length: DAYS_IN_WEEK }, (_, index): Day => {
      const uses = usesOn(first + index, room, after, zone);
      const was = before === after ? uses : usesOn(first + index, room, before, zone);
      return {
        date: dateOf(first + index),
        uses,
        ...(JSON.stringify(was) !== JSON.stringify(uses) && { before: was }),
      };
    });
    const key = JSON.stringify(days);
    if (!weeks.has(key)) weeks.set(key, { rooms: [], value: days });
    weeks.get(key)?.rooms.push(room);
  }
  return [...weeks.values()];
}

function usesOn(day: number, room: string, { site, occurrences }: Timing, zone: Zone): Use[] {
  const [fromWallMs, toWallMs] = [zone.wallMs(day * DAY_MS), zone.wallMs((day + 1) * DAY_MS)];
  const timeAt = (wallMs: number): string =>
    timeOf(Math.round(Math.min(DAY_MS, Math.max(0, zone.localMs(wallMs) - day * DAY_MS)) / MINUTE_MS));
  return periodsOfUse(site, occurrences, room, { fromWallMs, toWallMs }, zone).map(
    ({ fromMs, toMs, source, label, calendar }) => ({
      from: timeAt(fromMs),
      to: timeAt(toMs),
      isExtra: source === 'booking' || source === 'calendar',
      label: label ?? calendar,
    }),
  );
}
