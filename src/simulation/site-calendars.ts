import type { Site } from '../config/site.ts';
import { NO_OCCURRENCES, type Occurrences } from '../control/calendar-options.ts';
import { DAY_MS } from '../time/clock.ts';

/** A room looks a few days ahead, and back to an event that began last night. */
const MARGIN_MS = 6 * DAY_MS;

/** Gives all that rooms need to know of the calendars between two times. */
export type CalendarReader = (fromWallMs: number, toWallMs: number) => Occurrences;

/** Reads a site's calendar files for a run in virtual time. Only a site that has some loads the code for it. */
export async function openCalendars(site: Site, warn: (message: string) => void): Promise<CalendarReader> {
  if (!site.calendars) return () => NO_OCCURRENCES;
  const files = await (await import('../calendars/files.ts')).CalendarFiles.open(site, warn);
  return (fromWallMs, toWallMs) =>
    files.occurrencesIn({ fromWallMs: fromWallMs - MARGIN_MS, toWallMs: toWallMs + MARGIN_MS });
}
