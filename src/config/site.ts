import { hostname } from 'node:os';
import * as v from 'valibot';
import {
  type DrivenWindowOptions,
  type MotorOptions,
  type NamedOutput,
  type OutputOptions,
  outputOptions,
  type ShadeOptions,
} from '../actuators/options.ts';
import { ROLE_NAMES, type Role } from '../actuators/roles.ts';
import { described, integerIn, numberIn, optional, section, text } from '../common/options.ts';
import { bookingOptions, type Calendar, holidayOptions, termOptions } from '../control/calendar-options.ts';
import { safetyOptions } from '../control/options.ts';
import { gpioBackendOption } from '../drivers/gpio/options.ts';
import type { SensorOptions } from '../drivers/options.ts';
import { LANGUAGES } from '../language/locales.ts';
import { loginEntries, mqttOptions, topicLevel } from '../mqtt/options.ts';
import { isPostgresUrl, URL_RULE } from '../store/postgres/address.ts';
import { isTimeZone } from '../time/zone.ts';
import { airUnitsOptions, outputsOfUnit } from './air-unit-options.ts';
import { alertsOptions } from './alert-options.ts';
import { bacnetOptions } from './bacnet-options.ts';
import { budgetOptions } from './budget-options.ts';
import { calendarsOptions, linksOf } from './calendar-sources.ts';
import { containersOptions } from './container-options.ts';
import { forecastOptions } from './forecast-options.ts';
import { homeAssistantOptions } from './home-assistant-options.ts';
import { handlerOptions, lifeCycleOptions } from './lifecycle-options.ts';
import { named, radiatorsOf, roomOptions, sensors } from './room-options.ts';
import { webOptions } from './web-options.ts';

export const MAX_ROOMS = 2000;
const MAX_FLEET_KEYS = 16;

const historyOptions = section({
  keepDays: optional(
    'Hours are deleted after this many days of recording, once every destination has them. Absent: all is kept.',
    numberIn(1, 36_600),
  ),
  archiveFolder: optional(
    'History is also written here, as compressed files. A relative path starts at the data folder.',
    text,
  ),
  backups: optional(
    'Backups are made on a schedule, in "backups" within the archive folder, or else the data folder.',
    section({
      everyDays: v.optional(integerIn(1, 366), 7),
      keep: optional('Older ones are deleted.', integerIn(1, 100), 4),
    }),
  ),
});

const postgresOptions = described(
  "A database that gathers many gateways' history and alarms.",
  section({
    url: described(
      'Such as postgres://host:5432/casement?sslmode=verify-full.',
      v.pipe(text, v.check(isPostgresUrl, URL_RULE)),
    ),
    ...loginEntries,
    caFile: optional("The certificate authority to trust, in place of the system's. Turns TLS on.", text),
  }),
);

const publicKey = v.pipe(
  text,
  v.regex(/^ed25519:[\w-]{43}$/, 'must be a public key, as "casement fleet keygen" prints it'),
);

const fleetOptions = described(
  'Joins the fleet on the broker, whose tools can then see every room.',
  section({
    keys: optional(
      'Whoever holds one of these keys may run code here and change this file. With none, nobody may.',
      v.pipe(
        v.array(publicKey, 'must be a list in [ ]'),
        v.maxLength(MAX_FLEET_KEYS, `may have ${MAX_FLEET_KEYS} keys at most`),
      ),
      [],
    ),
  }),
);

export const siteOptions = section({
  $schema: v.optional(text),
  gateway: optional('Names this gateway in MQTT topics. Default: the host name.', topicLevel),
  timezone: optional(
    "The zone of every schedule. Default: the system's.",
    v.pipe(text, v.check(isTimeZone, 'is not a time zone. Use a name such as "Europe/Paris"')),
  ),
  language: optional(
    'The language of the page, of reasons, and of alarms and alerts.',
    v.picklist(LANGUAGES),
    'en',
  ),
  location: optional(
    'Where the building stands, for the sun and for a forecast. Default: a rough place in the time zone.',
    section({
      latitude: described('Degrees north; south is negative.', numberIn(-90, 90)),
      longitude: described('Degrees east; west is negative.', numberIn(-180, 180)),
    }),
  ),
  forecast: v.optional(forecastOptions),
  cycleSeconds: optional('One record per room and cycle.', numberIn(1, 86_400), 60),
  gpioChip: optional("The GPIO chip's label, on a board that is not a Raspberry Pi.", text),
  gpioBackend: v.optional(gpioBackendOption),
  altitudeM: optional('The height above sea level, to correct CO2 readings.', numberIn(-500, 5000)),
  mqtt: v.optional(mqttOptions, {}),
  web: v.optional(webOptions, {}),
  alerts: optional('Where alarms are sent, by a name for each channel.', alertsOptions),
  bacnet: v.optional(bacnetOptions),
  history: v.optional(historyOptions, {}),
  postgres: v.optional(postgresOptions),
  safety: v.optional(safetyOptions, {}),
  holidays: optional('Days on which no schedule applies.', holidayOptions),
  terms: optional('Named spans of days, for schedules that differ by term.', termOptions),
  bookings: optional('Extra hours of use, which add to the day and hold in a holiday.', bookingOptions),
  calendars: optional(
    'iCalendar files or addresses by name, which close rooms or book them.',
    calendarsOptions,
  ),
  boiler: optional("A relay that is on while any room's heating is.", outputOptions.boiler),
  airUnits: optional('Ventilation units by name, each for one room or many.', airUnitsOptions),
  heatBudget: optional('A limit on the heating that is on at once.', budgetOptions),
  templates: optional(
    'Parts of rooms, by name, for rooms to start from.',
    v.pipe(v.record(text, v.unknown()), v.maxEntries(MAX_ROOMS, `may have ${MAX_ROOMS} templates at most`)),
  ),
  containers: v.optional(containersOptions),
  fleet: v.optional(fleetOptions),
  homeAssistant: v.optional(homeAssistantOptions),
  outdoor: optional('Sensors that every room shares.', section({ sensors })),
  lifecycles: v.optional(lifeCycleOptions),
  handlers: v.optional(handlerOptions),
  rooms: named('room', MAX_ROOMS, roomOptions),
});

export type Sensors = Record<string, SensorOptions>;
export type RoomOptions = v.InferOutput<typeof roomOptions>;
export type Site = v.InferOutput<typeof siteOptions>;

export function calendarOf(site: Site, room: string): Calendar {
  const { schedule, holidays = site.holidays, exceptions } = site.rooms[room] as RoomOptions;
  const { terms, bookings, calendars } = site;
  const links = calendars && linksOf(calendars, room);
  return { schedule, terms, holidays, exceptions, bookings, room: bookings && room, links };
}

/** The windows that the room drives, whichever way they were written. */
export function windowsOf({ window, windows }: RoomOptions): DrivenWindowOptions[] {
  const byName = window && window.driver !== 'manual' ? { window } : (windows ?? {});
  // The spread comes last, or V8 would give each window a shape of its own and slow every decision.
  return Object.entries(byName).map(([name, options]) => ({ name, ...options }));
}

export function shadesOf({ shade }: RoomOptions): ShadeOptions[] {
  return shade ? [{ name: 'shade', ...shade }] : [];
}

export function motorsOf(room: RoomOptions): MotorOptions[] {
  return [...windowsOf(room), ...shadesOf(room)];
}

/** The wind limits that windows and shades of these rooms have of their own, from the lowest. */
export function windLimitsOf(rooms: RoomOptions[]): number[] {
  const parts = rooms.flatMap(({ window, windows = {}, shade }) => [
    window,
    shade,
    ...Object.values(windows),
  ]);
  return [...new Set(parts.flatMap((part) => part?.windMetresPerSecond ?? []))].sort((a, b) => a - b);
}

export function outputsIn(room: RoomOptions, role: Role): OutputOptions[] {
  if (role === 'heating') return radiatorsOf(room);
  return role === 'window' ? windowsOf(room) : [room[role] ?? []].flat();
}

export function namedOutputsOf({ rooms, boiler, airUnits = {} }: Site): NamedOutput[] {
  const inRooms = Object.entries(rooms).flatMap(([room, roomOptions]) =>
    ROLE_NAMES.flatMap((role) => outputsIn(roomOptions, role).map((options) => ({ room, role, options }))),
  );
  const ofUnits = Object.entries(airUnits).flatMap(([name, unit]) => outputsOfUnit(name, unit));
  return [
    ...inRooms,
    ...ofUnits,
    ...(boiler ? [{ room: undefined, role: 'boiler' as const, options: boiler }] : []),
  ];
}

export function outputsOf(site: Site): OutputOptions[] {
  return namedOutputsOf(site).map(({ options }) => options);
}

export function sensorsOf({ outdoor, rooms }: Site): SensorOptions[] {
  return [outdoor, ...Object.values(rooms)].flatMap((place) => Object.values(place?.sensors ?? {}));
}

export function gatewayName(site: Site): string {
  return site.gateway ?? hostname();
}
