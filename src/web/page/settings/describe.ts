import type {
  AlertSettings,
  CalendarSettings,
  DatedKind,
  Difference,
  Entry,
  WrittenLimits,
} from '../../../config/editor/settings.ts';
import { DAY_MS, isoTime } from '../../../time/clock.ts';
import { amount } from '../words.ts';
import type { Editor } from './editor.ts';

const MAX_ROOMS_NAMED = 3;
const LOCALE = 'en-GB';
const DAY_FORMAT = { timeZone: 'UTC', weekday: 'short', day: 'numeric', month: 'short' } as const;
const dayFormat = new Intl.DateTimeFormat(LOCALE, DAY_FORMAT);
const dateFormat = new Intl.DateTimeFormat(LOCALE, { ...DAY_FORMAT, year: 'numeric' });

export const DAY_NAMES = {
  mon: 'Mon',
  tue: 'Tue',
  wed: 'Wed',
  thu: 'Thu',
  fri: 'Fri',
  sat: 'Sat',
  sun: 'Sun',
};

export const KIND_TITLES: Record<Difference['kind'], string> = {
  holidays: 'Holidays',
  bookings: 'Bookings',
  schedule: 'Timetables',
  exceptions: 'Days with other hours',
  terms: 'Terms',
  comfort: 'Limits',
  label: 'Room names',
  calendars: 'Calendars',
  alerts: 'Alerts',
};

export const DRIVER_NAMES: Record<AlertSettings['driver'], string> = {
  ntfy: 'Phone notification (ntfy)',
  email: 'E-mail',
  webhook: 'Webhook',
  heartbeat: 'Heartbeat',
};

export function addDays(date: string, days: number): string {
  return isoTime(Date.parse(date) + days * DAY_MS).slice(0, date.length);
}

export const dayText = (date: string): string => dayFormat.format(new Date(date));
export const dateText = (date: string): string => dateFormat.format(new Date(date)).replace(',', '');

/** With no list, it is every room. */
export function roomsText(rooms: string[] | undefined, { labels, settings }: Editor): string {
  if (rooms?.length === 0) return 'No rooms';
  if (!rooms || (rooms.length === labels.size && labels.size > 1)) return 'All rooms';
  const names = rooms.map((room) => labels.get(room) ?? room);
  if (names.length <= MAX_ROOMS_NAMED + 1) return names.join(', ');
  const chosen = new Set(rooms);
  const set = settings.sets.find(
    (each) => each.rooms.length === chosen.size && each.rooms.every((room) => chosen.has(room)),
  );
  if (set) return `${set.value} (${rooms.length} rooms)`;
  const others = [...labels].filter(([room]) => !chosen.has(room)).map(([, label]) => label);
  if (others.length <= MAX_ROOMS_NAMED) return `All rooms but ${others.join(', ')}`;
  return `${names.slice(0, MAX_ROOMS_NAMED).join(', ')} and ${names.length - MAX_ROOMS_NAMED} more`;
}

function daysText(days: string[]): string {
  const week = Object.entries(DAY_NAMES);
  const names = week.filter(([day]) => days.includes(day)).map(([, name]) => name);
  const isRun = Object.values(DAY_NAMES).join().includes(names.join());
  return isRun && names.length > 2 ? `${names[0]}–${names.at(-1)}` : names.join(', ');
}

export function limitsLines({
  co2Ppm,
  heatToC,
  coolAboveC,
  humidityPercent,
  setbackC,
}: WrittenLimits): string[] {
  return [
    heatToC !== undefined && `Heat to ${heatToC}\u00a0°C`,
    coolAboveC === 'adaptive' && 'Cool above a limit that follows the weather',
    typeof coolAboveC === 'number' && `Cool above ${coolAboveC}\u00a0°C`,
    setbackC !== undefined && `Keep at least ${setbackC}\u00a0°C when empty`,
    co2Ppm !== undefined && `Keep CO2 under ${amount(co2Ppm, 'ppm')}`,
    humidityPercent !== undefined && `Keep humidity under ${humidityPercent}\u00a0%`,
  ].filter((line) => line !== false);
}

/** Word joiners keep the two times on one line. */
export function spanText(from: string, to: string): string {
  return `${from}\u2060–\u2060${to}`;
}

function hoursText({ days, date, from, to, during = [], comfort = {} }: Entry): string {
  const when = `${days ? daysText(days) : dateText(date ?? '')}, ${spanText(from, to)}`;
  return [when, ...during, ...limitsLines(comfort)].join(' · ');
}

export function scheduleLines(schedule: Entry[] | null): string[] {
  if (!schedule) return ['Always in use'];
  return schedule.length > 0 ? schedule.map(hoursText) : ['In use only when booked'];
}

export function datedText(entry: Entry): string {
  const { name, label, date, from, to } = entry;
  const when = date ? hoursText(entry) : from === to ? dateText(from) : `${dateText(from)} – ${dateText(to)}`;
  return (name ?? label) ? `${name ?? label}: ${when}` : when;
}

export function calendarLines({ source, means, rooms }: CalendarSettings, editor: Editor): string[] {
  return [
    means === 'closed' ? 'Its events close the rooms' : 'Its events book the rooms',
    roomsText(rooms, editor),
    source === 'url' ? 'Fetched from an address' : 'Read from a file',
  ];
}

export function alertLines({
  driver,
  hasLogin,
  from,
  to,
  hours,
  weeklySummary,
  everyMinutes,
}: AlertSettings): string[] {
  return [
    DRIVER_NAMES[driver],
    to && `To ${to.join(', ')}`,
    from && `From ${from}`,
    everyMinutes !== undefined && `Every ${amount(everyMinutes, 'min')}`,
    ...(hours ?? []).map((entry) => `Alarms that can wait: ${hoursText(entry)}`),
    weeklySummary && 'With a weekly summary',
    hasLogin && 'With a login',
  ].filter((line) => typeof line === 'string');
}

/** Returns the lines that describe the thing as it was, and as it is. */
export function sidesOf(difference: Difference, editor: Editor): string[][] {
  const both = <Value>(
    pair: { before: Value; after: Value },
    lines: (value: Value) => string[],
  ): string[][] => [pair.before, pair.after].map(lines);
  const dated = (kind: DatedKind, entry: Entry): string =>
    kind === 'bookings' ? `${datedText(entry)} · ${roomsText(entry.rooms, editor)}` : datedText(entry);
  switch (difference.kind) {
    case 'label':
      return both(difference, (label) => [label]);
    case 'schedule':
      return both(difference, scheduleLines);
    case 'comfort':
      return both(difference, limitsLines);
    case 'calendars':
      return both(difference, (calendar) => (calendar ? calendarLines(calendar, editor) : []));
    case 'alerts':
      return both(difference, (alert) => (alert ? alertLines(alert) : []));
    default:
      return both(difference, (entries) => entries.map((entry) => dated(difference.kind, entry)));
  }
}
