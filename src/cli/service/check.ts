import { InputError } from '../../common/errors.ts';
import { readSite } from '../../config/read-site.ts';
import type { Site } from '../../config/site.ts';
import { loadSite } from '../../service/load-site.ts';
import { printJson } from '../terminal.ts';

export async function check(file: string, options: { json?: boolean }): Promise<void> {
  const { site } = await loadSite(readSite(file), file);
  const rooms = Object.keys(site.rooms);
  const notes = site.calendars && (await checkCalendars(site));
  if (options.json) printJson({ valid: true, rooms, notes });
  else {
    const verdict = `${file} is valid: ${rooms.length} ${rooms.length === 1 ? 'room' : 'rooms'}.`;
    console.log([verdict, ...(notes ?? [])].join('\n'));
  }
}

/** Reads the files as the service would today, and returns what there is to say of each calendar. */
async function checkCalendars(site: Site): Promise<string[]> {
  const { CalendarFiles } = await import('../../calendars/files.ts');
  const { DAYS_AHEAD, rangeAround } = await import('../../calendars/source.ts');
  const files = await CalendarFiles.open(site, () => {});
  const readings = files.read({ ...rangeAround(Date.now()), fromWallMs: Date.now() });
  return Object.keys(site.calendars ?? {}).flatMap((name) => {
    const about = (sentence: string): string => `Calendar ${name}: ${sentence}`;
    const reading = readings.get(name);
    if (!reading) return about('Its address is not fetched here. "casement doctor" tries it.');
    const { eventCount, occurrences, faults, notes } = reading;
    if (faults.length > 0) throw new InputError(faults.map(about).join('\n'));
    const counts = `Events: ${eventCount}. Periods in the next ${DAYS_AHEAD} days: ${occurrences.length}.`;
    return [counts, ...notes].map(about);
  });
}
