import { DAYS, type Hours } from '../../control/calendar-options.ts';
import type { Comfort, Limits } from '../../control/options.ts';
import { DAY_MS, isoTime, timeOfDayText } from '../../time/clock.ts';
import type { ChannelOptions } from '../alert-options.ts';
import type { CalendarSource } from '../calendar-sources.ts';
import type { RoomOptions, Site } from '../site.ts';

// These are the parts of a site that the web page may see. Each value is picked by name, so none is a secret or a path.

export interface WrittenLimits {
  co2Ppm?: number | undefined;
  heatToC?: number | undefined;
  coolAboveC?: number | 'adaptive' | undefined;
  humidityPercent?: number | undefined;
  setbackC?: number | undefined;
}

/** One item of a timetable or a list of dates, in the site file's plainest spelling. */
export interface Entry {
  name?: string | undefined;
  days?: string[] | undefined;
  date?: string | undefined;
  /** These are times of day, or the dates of a holiday or a term. */
  from: string;
  to: string;
  during?: string[] | undefined;
  rooms?: string[] | undefined;
  label?: string | undefined;
  comfort?: WrittenLimits | undefined;
}

export interface CalendarSettings extends Pick<CalendarSource, 'means' | 'rooms'> {
  source: 'file' | 'url';
}

export interface AlertSettings {
  driver: ChannelOptions['driver'];
  hasLogin: boolean;
  from?: string | undefined;
  to?: string[] | undefined;
  hours?: Entry[] | undefined;
  weeklySummary?: boolean | undefined;
  everyMinutes?: number | undefined;
}

interface RoomValues {
  label: string;
  /** A room that is always in use has `null`. */
  schedule: Entry[] | null;
  comfort: WrittenLimits;
  holidays: Entry[];
  exceptions: Entry[];
}

/** A value, with all the rooms that have it, whether from a template or of their own. */
export interface Shared<Value> {
  rooms: string[];
  value: Value;
}

export type Settings = { [Kind in keyof RoomValues]: Shared<RoomValues[Kind]>[] } & {
  /** These are the rooms of each template and group, by its name, for choosing many at once. */
  sets: Shared<string>[];
  /** A new holiday is offered for these rooms. A wing with a list of its own may never close. */
  holidayRooms: string[];
  bookings: Entry[];
  terms: Entry[];
  calendars: Record<string, CalendarSettings>;
  alerts: Record<string, AlertSettings>;
};

export type DatedKind = 'holidays' | 'exceptions' | 'bookings' | 'terms';

export const LOGIN_KEYS = ['username', 'password', 'passwordFile', 'token', 'tokenFile'] as const;

export function dateOf(day: number): string {
  return isoTime(day * DAY_MS).slice(0, 'yyyy-mm-dd'.length);
}

export function limitsOf(limits: Limits & Partial<Comfort>): WrittenLimits {
  const { co2Ppm, heatToC, coolAboveC, isAdaptive, humidityPercent, setbackC } = limits;
  return { co2Ppm, heatToC, coolAboveC: isAdaptive ? 'adaptive' : coolAboveC, humidityPercent, setbackC };
}

export function entryOfHours({ days, date, from, to, during, rooms, label, comfort }: Hours): Entry {
  return {
    days: days?.map((day) => DAYS[day] as string),
    date: date === undefined ? undefined : dateOf(date),
    from: timeOfDayText(from),
    to: timeOfDayText(to),
    during,
    rooms,
    label,
    comfort: comfort && limitsOf(comfort),
  };
}

export function entryOfDays({ name, from, to }: { name?: string; from: number; to: number }): Entry {
  return { name, from: dateOf(from), to: dateOf(to) };
}

export function settingsOf(site: Site): Settings {
  /** Rooms share their template's lists, so each list is converted once. */
  const shared = <Read, Value>(
    read: (room: RoomOptions, name: string) => Read,
    convert: (read: Read) => Value,
  ): Shared<Value>[] => {
    const [byRead, byText] = [new Map<Read, Shared<Value>>(), new Map<string, Shared<Value>>()];
    for (const [name, room] of rooms) {
      const own = read(room, name);
      if (!byRead.has(own)) {
        const value = convert(own);
        const text = JSON.stringify(value);
        const group = byText.get(text) ?? { rooms: [], value };
        byText.set(text, group);
        byRead.set(own, group);
      }
      byRead.get(own)?.rooms.push(name);
    }
    return [...byText.values()];
  };
  const rooms = Object.entries(site.rooms);
  const sets = new Map<string, Shared<string>>();
  for (const [name, { template, groups = [] }] of rooms) {
    for (const value of new Set(groups.concat(template ?? []))) {
      if (!sets.has(value)) sets.set(value, { value, rooms: [] });
      sets.get(value)?.rooms.push(name);
    }
  }
  const following = rooms.filter(([, { schedule, holidays }]) => schedule && !holidays);
  const closing = following.length > 0 ? following : rooms.filter(([, { holidays }]) => holidays?.length);
  return {
    sets: [...sets.values()].filter((set) => set.rooms.length > 1 && set.rooms.length < rooms.length),
    holidayRooms: closing.map(([name]) => name),
    label: shared((room, name) => room.label ?? name, String),
    schedule: shared(
      (room) => room.schedule,
      (hours) => hours?.map(entryOfHours) ?? null,
    ),
    comfort: shared((room) => room.comfort, limitsOf),
    holidays: shared(
      (room) => room.schedule && (room.holidays ?? site.holidays),
      (days = []) => days.map(entryOfDays),
    ),
    exceptions: shared(
      (room) => room.exceptions,
      (hours = []) => hours.map(entryOfHours),
    ),
    bookings: (site.bookings ?? []).map(entryOfHours),
    terms: (site.terms ?? []).map(entryOfDays),
    calendars: mapValues(site.calendars, ({ url, means, rooms }) => ({
      source: url === undefined ? 'file' : 'url',
      means,
      rooms,
    })),
    alerts: mapValues(site.alerts, alertSettingsOf),
  };
}

export function alertSettingsOf(channel: ChannelOptions): AlertSettings {
  const { driver, url } = channel;
  const hasLogin = LOGIN_KEYS.some((key) => key in channel) || new URL(url).username !== '';
  if (driver === 'heartbeat') return { driver, hasLogin, everyMinutes: channel.everyMinutes };
  const { hours, weeklySummary } = channel;
  const mail = driver === 'email' && { from: channel.from, to: channel.to };
  return { driver, hasLogin, ...mail, hours: hours?.map(entryOfHours), weeklySummary };
}

function mapValues<From, To>(
  record: Record<string, From> = {},
  map: (value: From) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value)]));
}

/** A name such as "toString" must not find what every object inherits. */
export function ownValue(record: object | undefined, name: string): unknown {
  return record && Object.hasOwn(record, name) ? Reflect.get(record, name) : undefined;
}
