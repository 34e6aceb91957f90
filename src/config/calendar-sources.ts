import { resolve } from 'node:path';
import * as v from 'valibot';
import { described, optional, section, text } from '../common/options.ts';
import { type CalendarLink, roomNames } from '../control/calendar-options.ts';
import { limitsOptions } from '../control/options.ts';
import { named } from './room-options.ts';

const MAX_CALENDARS = 100;

function isCalendarAddress(value: string): boolean {
  const url = URL.parse(value);
  return url !== null && /^(https?|webcals?):$/i.test(url.protocol) && url.hostname !== '';
}

const sourceOptions = v.pipe(
  section({
    file: optional(
      "An .ics file. A relative path starts at the site file's folder.",
      // An error would quote the path, and with it the secret.
      v.pipe(
        text,
        v.check((path) => !path.includes('://'), 'must be a path. An address goes in "url"'),
      ),
    ),
    url: optional(
      'The address of a published calendar. It is a secret, and is never shown.',
      v.pipe(text, v.check(isCalendarAddress, 'must start with https://, http:// or webcal://')),
    ),
    means: described(
      'Its events close the rooms, or put them in use as well as their schedule.',
      v.picklist(['closed', 'use']),
    ),
    rooms: roomNames,
    comfort: optional("Limits during its events, in place of the room's.", limitsOptions),
  }),
  v.check(
    ({ file, url }) => (file === undefined) !== (url === undefined),
    'needs either a "file" or a "url"',
  ),
  v.check(
    ({ means, comfort }) => means !== 'closed' || comfort === undefined,
    'cannot have "comfort", as its events close rooms',
  ),
);

export const calendarsOptions = named('calendar', MAX_CALENDARS, sourceOptions);

export type CalendarSource = v.InferOutput<typeof sourceOptions>;
export type CalendarSources = Record<string, CalendarSource>;

export function locateCalendarFiles(sources: CalendarSources | undefined, siteFolder: string): void {
  for (const source of Object.values(sources ?? {})) source.file &&= resolve(siteFolder, source.file);
}

/** The calendars that bear on a room. */
export function linksOf(sources: CalendarSources, room: string): CalendarLink[] {
  return Object.entries(sources)
    .filter(([, { rooms }]) => rooms?.includes(room) ?? true)
    .map(([name, { means, comfort }]) => ({ name, means, comfort }));
}
