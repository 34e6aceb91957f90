import type { Difference } from '../../../config/editor/differences.ts';
import type {
  AlertSettings,
  CalendarSettings,
  DatedKind,
  Entry,
  WrittenLimits,
} from '../../../config/editor/settings.ts';
import { DAY_MS, isoTime } from '../../../time/clock.ts';
import { LOCALE, t } from '../translate.ts';
import { amount } from '../words.ts';
import type { Editor } from './editor.ts';

const MAX_ROOMS_NAMED = 3;

const DAY_FORMAT = { timeZone: 'UTC', weekday: 'short', day: 'numeric', month: 'short' } as const;
const dayFormat = new Intl.DateTimeFormat(LOCALE, DAY_FORMAT);
const dateFormat = new Intl.DateTimeFormat(LOCALE, { ...DAY_FORMAT, year: 'numeric' });

const weekdayFormat = new Intl.DateTimeFormat(LOCALE, { timeZone: 'UTC', weekday: 'short' });
const A_MONDAY_MS = Date.UTC(2024, 0, 1);

export const DAY_NAMES = Object.fromEntries(
  ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'].map((day, index) => [
    day,
    weekdayFormat.format(A_MONDAY_MS + index * DAY_MS),
  ]),
);

export const KIND_TITLES: Record<Difference['kind'], string> = {
  holidays: t('holidays'),
  bookings: t('bookings'),
  schedule: t('timetables'),
  exceptions: t('daysWithOtherHours'),
  terms: t('terms'),
  comfort: t('limits'),
  label: t('roomNames'),
  calendars: t('calendars'),
  alerts: t('alerts'),
};

export const DRIVER_NAMES: Record<AlertSettings['driver'], string> = {
  ntfy: t('ntfy'),
  email: t('email'),
  webhook: t('webhook'),
  heartbeat: t('heartbeat'),
};

export function addDays(date: string, days: number): string {
  return isoTime(Date.parse(date) + days * DAY_MS).slice(0, date.length);
}

export const dayText = (date: string): string => dayFormat.format(new Date(date));
export const dateText = (date: string): string => dateFormat.format(new Date(date)).replace(',', '');

/** With no list, it is every room. */
export function roomsText(rooms: string[] | undefined, { labels, settings }: Editor): string {
  if (rooms?.length === 0) return t('noRooms');
  if (!rooms || (rooms.length === labels.size && labels.size > 1)) return t('allRooms');
  const names = rooms.map((room) => labels.get(room) ?? room);
  if (names.length <= MAX_ROOMS_NAMED + 1) return names.join(', ');
  const chosen = new Set(rooms);
  const set = settings.sets.find(
    (each) => each.rooms.length === chosen.size && each.rooms.every((room) => chosen.has(room)),
  );
  if (set) return t('roomSet', { name: set.value, count: rooms.length });
  const others = [...labels].filter(([room]) => !chosen.has(room)).map(([, label]) => label);
  if (others.length <= MAX_ROOMS_NAMED) return t('allRoomsBut', { names: others.join(', ') });
  return t('moreRooms', {
    names: names.slice(0, MAX_ROOMS_NAMED).join(', '),
    count: names.length - MAX_ROOMS_NAMED,
  });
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
    heatToC !== undefined && t('heatTo', { celsius: heatToC }),
    coolAboveC === 'adaptive' && t('coolAdaptively'),
    typeof coolAboveC === 'number' && t('coolAbove', { celsius: coolAboveC }),
    setbackC !== undefined && t('setback', { celsius: setbackC }),
    co2Ppm !== undefined && t('co2Under', { limit: amount(co2Ppm, 'ppm') }),
    humidityPercent !== undefined && t('humidityUnder', { percent: humidityPercent }),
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
  if (!schedule) return [t('alwaysInUse')];
  return schedule.length > 0 ? schedule.map(hoursText) : [t('onlyWhenBooked')];
}

export function datedText(entry: Entry): string {
  const { name, label, date, from, to } = entry;
  const when = date ? hoursText(entry) : from === to ? dateText(from) : `${dateText(from)} – ${dateText(to)}`;
  const title = name ?? label;
  return title ? t('labelled', { label: title, text: when }) : when;
}

export function calendarLines({ source, means, rooms }: CalendarSettings, editor: Editor): string[] {
  return [
    means === 'closed' ? t('eventsClose') : t('eventsBook'),
    roomsText(rooms, editor),
    source === 'url' ? t('fetchedFromAnAddress') : t('readFromAFile'),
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
    to && t('mailTo', { addresses: to.join(', ') }),
    from && t('mailFrom', { address: from }),
    everyMinutes !== undefined && t('every', { interval: amount(everyMinutes, 'min') }),
    ...(hours ?? []).map((entry) => t('waitingAlarms', { hours: hoursText(entry) })),
    weeklySummary && t('withAWeeklySummary'),
    hasLogin && t('withALogin'),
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
