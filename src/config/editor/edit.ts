import { join } from 'node:path';
import * as v from 'valibot';
import { InputError } from '../../common/errors.ts';
import {
  bookingOptions,
  exceptionOptions,
  holidayOptions,
  scheduleOptions,
  termOptions,
} from '../../control/calendar-options.ts';
import { comfortOptions } from '../../control/options.ts';
import { fieldsOf } from '../problem.ts';
import type { Site } from '../site.ts';
import { parseSyntax } from '../syntax.ts';
import type { Edit, EditOf } from './edit-options.ts';
import { differenceOf, type Patch } from './patch.ts';
import { Placement } from './placement.ts';
import {
  alertSettingsOf,
  type Entry,
  entryOfDays,
  entryOfHours,
  LOGIN_KEYS,
  limitsOf,
  ownValue,
} from './settings.ts';

type Written = Record<string, unknown>;

/** Each reads a valid list as the page was given it, however its dates, times and days are spelt. */
const READERS = {
  schedule: (list: unknown) => v.parse(scheduleOptions, list).map(entryOfHours),
  exceptions: (list: unknown) => v.parse(exceptionOptions, list).map(entryOfHours),
  bookings: (list: unknown) => v.parse(bookingOptions, list).map(entryOfHours),
  holidays: (list: unknown) => v.parse(holidayOptions, list).map(entryOfDays),
  terms: (list: unknown) => v.parse(termOptions, list).map(entryOfDays),
};

/** Turns an edit into a patch for `source`, which is the text of `site`. */
export function patchOf(
  edit: Exclude<Edit, { kind: 'undo' }>,
  source: string,
  site: Site,
  uploadFolder: string,
): Patch {
  const written = fieldsOf(parseSyntax(source).json);
  switch (edit.kind) {
    case 'bookings':
    case 'terms':
      return { [edit.kind]: swapped(edit.kind, written[edit.kind], edit.remove, edit.add) };
    case 'calendars':
      return namedPatch(written, edit, (before) => calendarAfter(before, edit.value, uploadFolder));
    case 'alerts':
      return namedPatch(written, edit, (before) => alertAfter(before, edit, site));
    default:
      return roomsPatch(edit, new Placement(written), site);
  }
}

function roomsPatch(
  edit: EditOf<'label' | 'schedule' | 'comfort' | 'holidays' | 'exceptions'>,
  placement: Placement,
  site: Site,
): Patch {
  const chosen = new Set(edit.kind === 'label' ? Object.keys(edit.labels) : edit.rooms);
  const unknown = [...chosen].find((room) => !Object.hasOwn(site.rooms, room));
  if (unknown !== undefined) throw new InputError(`There is no room "${unknown.slice(0, 64)}".`);
  const write = (
    path: Parameters<Placement['write']>[0],
    rooms: Iterable<string>,
    change: (before: unknown, room: string) => unknown,
  ): void => {
    const wanted = new Map<string, unknown>();
    for (const room of rooms) {
      const before = placement.read(room, path);
      const after = change(before, room);
      if (after !== before) wanted.set(room, after);
    }
    placement.write(path, wanted);
  };

  if (edit.kind === 'label') {
    write(['label'], chosen, (_, room) => edit.labels[room]?.trim() || undefined);
  } else if (edit.kind === 'schedule') {
    write(
      ['schedule'],
      chosen,
      once((before) => (edit.value ? respelt(before, edit.value) : undefined)),
    );
    // A room that is always in use may have no dates of its own.
    for (const key of edit.value ? [] : ['holidays', 'exceptions']) {
      const having = [...chosen].filter((room) => placement.readFilled(room, [key]));
      placement.write([key], new Map(having.map((room) => [room, undefined])));
    }
  } else if (edit.kind === 'comfort') {
    // The default of `setbackC` follows `heatToC`.
    const defaults = v.safeParse(comfortOptions, { heatToC: edit.value.heatToC, coolAboveC: 50 });
    for (const [key, byDefault] of Object.entries(limitsOf(v.parse(comfortOptions, {})))) {
      const wanted = ownValue(edit.value, key);
      const fallback = key === 'setbackC' && defaults.success ? defaults.output.setbackC : byDefault;
      write(['comfort', key], chosen, (before) => (wanted === (before ?? fallback) ? before : wanted));
    }
  } else {
    const { kind, remove, add } = edit;
    const [inChosen, inOthers] = [add, undefined].map((each) =>
      once((before) => swapped(kind, before, remove, each)),
    );
    const timetabled = Object.keys(site.rooms).filter((room) => site.rooms[room]?.schedule);
    write([kind], timetabled, (before, room) => (chosen.has(room) ? inChosen : inOthers)?.(before));
  }
  return placement.patch;
}

/** Rooms share their template's list, so it is changed once for all of them. */
function once(change: (before: unknown) => unknown): (before: unknown) => unknown {
  const known = new Map<unknown, unknown>();
  return (before) => {
    if (!known.has(before)) known.set(before, change(before));
    return known.get(before);
  };
}

/** Returns the new hours, with those that have not changed spelt as they were. */
function respelt(before: unknown, after: Entry[]): unknown {
  if (!Array.isArray(before)) return after;
  const texts = READERS.schedule(before).map((entry) => JSON.stringify(entry));
  const kept = after.map((entry) => before[texts.indexOf(JSON.stringify(entry))] ?? entry);
  return kept.length === before.length && kept.every((entry, index) => entry === before[index])
    ? before
    : kept;
}

/** Returns the same list if there is nothing to do. An entry that is there already is not added again. */
function swapped(kind: keyof typeof READERS, before: unknown, remove?: Entry, add?: Entry): unknown {
  const list: unknown[] = Array.isArray(before) ? before : [];
  const texts = READERS[kind](list).map((entry) => JSON.stringify(entry));
  const [oldText, newText] = [remove, add].map((entry) => JSON.stringify(entry));
  const kept = list.filter((_, index) => texts[index] !== oldText || oldText === newText);
  if (!add || texts.includes(newText as string)) return kept.length === list.length ? before : kept;
  const place = texts.indexOf(oldText as string);
  kept.splice(place < 0 ? kept.length : place, 0, add);
  return kept;
}

function namedPatch(
  written: Written,
  { kind, name, value }: EditOf<'calendars' | 'alerts'>,
  change: (before: Written) => Written,
): Patch {
  const all = fieldsOf(written[kind]);
  const before = fieldsOf(ownValue(all, name));
  if (value) return { [kind]: { [name]: differenceOf(before, change(before)) } };
  // The schema wants no such section at all, rather than an empty one.
  return { [kind]: Object.keys(all).some((other) => other !== name) ? { [name]: null } : null };
}

function calendarAfter(before: Written, value: EditOf<'calendars'>['value'], uploadFolder: string): Written {
  const { means, rooms, url, upload } = value ?? {};
  const file = upload && join(uploadFolder, `${upload}.ics`);
  const source = url === undefined && file === undefined ? before : { url: url?.trim(), file };
  return {
    url: source.url,
    file: source.file,
    means,
    rooms,
    comfort: means === 'use' ? before.comfort : undefined,
  };
}

/** A login belongs to the address that it was given for, and never goes to another. */
function alertAfter(before: Written, { name, value }: EditOf<'alerts'>, site: Site): Written {
  const { url: typed, login, ...shown } = value ?? {};
  const url = typed?.trim() ?? String(before.url ?? '');
  const isSameKind = value?.driver === before.driver;
  if (!isSameKind && typed === undefined) throw new InputError('A new kind of alert needs its address.');
  const after: Written = { ...(isSameKind ? before : { driver: value?.driver }), url };
  if (typed !== undefined || login) for (const key of LOGIN_KEYS) after[key] = undefined;
  if (login && typed === undefined) after.url = withoutLogin(url);
  // The authority that vouches for one server would turn every other away.
  if (URL.parse(url)?.hostname !== URL.parse(String(before.url))?.hostname) after.caFile = undefined;

  // What the page sends back unchanged may be a default, which is better left unwritten.
  const channel = isSameKind ? site.alerts?.[name] : undefined;
  const { hasLogin: _, ...known } = channel ? alertSettingsOf(channel) : { hasLogin: false };
  for (const key of Object.keys({ ...known, ...shown })) {
    const wanted = ownValue(shown, key);
    if (JSON.stringify(wanted) === JSON.stringify(ownValue(known, key))) continue;
    after[key] = key === 'hours' && wanted ? respelt(before.hours, wanted as Entry[]) : wanted;
  }
  return { ...after, ...login };
}

function withoutLogin(address: string): string {
  const url = new URL(address);
  return url.username || url.password ? Object.assign(url, { username: '', password: '' }).href : address;
}
