import { InputError } from '../../common/errors.ts';
import { readSite } from '../../config/read-site.ts';
import { calendarOf, type Site } from '../../config/site.ts';
import { NO_OCCURRENCES } from '../../control/calendar-options.ts';
import { periodsOn } from '../../control/day-plan.ts';
import { loadSite } from '../../service/load-site.ts';
import { DAY_MS, isoTime } from '../../time/clock.ts';
import { Zone } from '../../time/zone.ts';
import { printJson } from '../terminal.ts';

export async function check(file: string, options: { json?: boolean }): Promise<void> {
  const { site } = await loadSite(readSite(file), file);
  const rooms = Object.keys(site.rooms);
  const notes = [
    ...exceptionNotes(site),
    ...closureNotes(site),
    ...(site.calendars ? await checkCalendars(site) : []),
  ];
  if (options.json) printJson({ valid: true, rooms, ...(notes.length > 0 && { notes }) });
  else {
    const verdict = `${file} is valid: ${rooms.length} ${rooms.length === 1 ? 'room' : 'rooms'}.`;
    console.log([verdict, ...notes].join('\n'));
  }
}

/** An exception that shares no minute with the hours that it replaces was most likely meant to add to them. */
function exceptionNotes(site: Site): string[] {
  const zone = new Zone(site.timezone);
  // Rooms share their template's exceptions, and one of them stands for all.
  const rooms = new Map(Object.entries(site.rooms).map(([room, { exceptions }]) => [exceptions, room]));
  return [...rooms].flatMap(([exceptions = [], room]) => {
    const calendar = { ...calendarOf(site, room), bookings: undefined };
    const day = exceptions.find(({ date }) => {
      if ((date + 1) * DAY_MS < Date.now()) return false;
      const usual = periodsOn(date, { ...calendar, exceptions: undefined }, zone, NO_OCCURRENCES);
      const instead = periodsOn(date, calendar, zone, NO_OCCURRENCES);
      return (
        usual.length > 0 && !usual.some((a) => instead.some((b) => a.fromMs < b.toMs && b.fromMs < a.toMs))
      );
    })?.date;
    return day === undefined
      ? []
      : `Room ${room}: The exception on ${isoTime(day * DAY_MS).slice(0, 10)} cancels that day's usual hours. To add hours, use "bookings".`;
  });
}

/** Someone may live in a room with no schedule, and a calendar that names no rooms closes that too. */
function closureNotes({ calendars = {}, rooms }: Site): string[] {
  const [room] = Object.entries(rooms).find(([, { schedule }]) => !schedule) ?? [];
  return Object.entries(calendars)
    .filter(([, source]) => room !== undefined && source.means === 'closed' && !source.rooms)
    .map(
      ([name]) =>
        `Calendar ${name}: It also closes rooms with no schedule, such as ${room}. To spare them, name its "rooms".`,
    );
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
