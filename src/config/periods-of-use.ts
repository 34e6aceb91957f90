import type { Occurrences } from '../control/calendar-options.ts';
import type { Period } from '../control/day-plan.ts';
import { type Comfort, withLimits } from '../control/options.ts';
import { Timetable } from '../control/timetable.ts';
import { Zone } from '../time/zone.ts';
import { calendarOf, type RoomOptions, type Site } from './site.ts';

/** `limits` are whole: those of the period, over those of the room. */
export type PeriodOfUse = Omit<Period, 'limits'> & { limits: Comfort };

/**
 * A room's periods of use that overlap a range, in order of their starts. They may overlap each other, and an event of
 * several days gives one for each. Callers that ask about many rooms pass one `zone`, which holds what they share.
 */
export function periodsOfUse(
  site: Site,
  occurrences: Occurrences,
  room: string,
  { fromWallMs, toWallMs }: { fromWallMs: number; toWallMs: number },
  zone = new Zone(site.timezone),
): PeriodOfUse[] {
  const { comfort } = site.rooms[room] as RoomOptions;
  return new Timetable(calendarOf(site, room), zone, occurrences)
    .periodsBetween(fromWallMs, toWallMs)
    .map(({ fromMs, toMs, source, calendar, label, limits }) => ({
      fromMs,
      toMs,
      source,
      ...(calendar !== undefined && { calendar }),
      ...(label !== undefined && { label }),
      limits: withLimits(comfort, limits),
    }));
}
