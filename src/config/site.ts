import { hostname } from 'node:os';
import * as v from 'valibot';
import {
  boilerOptions,
  drivenWindowOptions,
  fanOptions,
  heatingOptions,
  indicatorOptions,
  type OutputOptions,
  type WindowOptions,
  windowOptions,
} from '../actuators/options.ts';
import { described, flag, numberIn, section, text } from '../common/options.ts';
import {
  type Calendar,
  exceptionOptions,
  holidayOptions,
  scheduleOptions,
} from '../control/calendar-options.ts';
import { comfortOptions, safetyOptions } from '../control/options.ts';
import { gpioBackendOption } from '../drivers/gpio/options.ts';
import { type SensorOptions, sensorOptions } from '../drivers/options.ts';
import { mqttOptions, topicLevel } from '../mqtt/options.ts';
import { isTimeZone } from '../time/zone.ts';
import { budgetOptions } from './budget-options.ts';
import { chainEntries } from './chain-options.ts';
import { containersOptions } from './container-options.ts';
import { fleetOptions } from './fleet-options.ts';
import { historyOptions } from './history-options.ts';
import { homeAssistantOptions } from './home-assistant-options.ts';
import { attachmentOptions, handlerOptions, lifeCycleOptions } from './lifecycle-options.ts';
import { postgresOptions } from './postgres-options.ts';
import { webOptions } from './web-options.ts';

const MOST_ROOMS = 2000;
const MOST_SENSORS = 32;
const MOST_WINDOWS = 16;

function named<Schema extends v.GenericSchema>(
  thing: string,
  most: number,
  schema: Schema,
): v.GenericSchema<Record<string, v.InferInput<Schema>>, Record<string, v.InferOutput<Schema>>> {
  return v.pipe(
    v.record(topicLevel, schema),
    v.minEntries(1, `needs at least one ${thing}`),
    v.maxEntries(most, `may have ${most} ${thing}s at most`),
  );
}

const sensors = named(
  'sensor',
  MOST_SENSORS,
  v.pipe(
    sensorOptions,
    v.check(
      (sensor) => !('intervalSeconds' in sensor) || sensor.intervalSeconds < sensor.staleSeconds,
      'would go stale between readings. Make staleSeconds longer than intervalSeconds',
    ),
  ),
);

const simulationOptions = section({
  people: v.optional(described('How many are present while the room is in use.', numberIn(0, 2000))),
  radiatorWatts: v.optional(numberIn(0, 1_000_000)),
  windowAreaM2: v.optional(described('The free area when fully open.', numberIn(0, 200))),
});

export const roomOptions = section({
  template: v.optional(
    described('Start from this entry of "templates". A key set to null removes its value.', text),
  ),
  volumeM3: v.optional(numberIn(1, 100_000), 150),
  schedule: v.optional(described('When the room is in use. Absent: always.', scheduleOptions)),
  holidays: v.optional(
    described("Days on which the schedule does not apply. Default: the site's.", holidayOptions),
  ),
  exceptions: v.optional(
    described("Hours that replace a day's schedule, even in a holiday.", exceptionOptions),
  ),
  quiet: v.optional(
    described('When the window should move as little as it can, and the fan rest.', scheduleOptions),
  ),
  airsAfterHours: v.optional(
    described('Air the room for people who turn up outside the schedule.', flag),
    true,
  ),
  comfort: v.optional(comfortOptions, {}),
  sensors,
  ...chainEntries,
  window: v.optional(windowOptions),
  windows: v.optional(
    described(
      'Several windows by name, which move together.',
      named('window', MOST_WINDOWS, drivenWindowOptions),
    ),
  ),
  staggerSeconds: v.optional(described('Time between the starts of two windows.', numberIn(0, 10)), 1),
  heating: v.optional(heatingOptions),
  fan: v.optional(fanOptions),
  indicator: v.optional(described('A light that shows how fresh the air is.', indicatorOptions)),
  buttonMinutes: v.optional(described("How long a press of the room's button holds.", numberIn(1, 1440)), 30),
  on: v.optional(attachmentOptions),
  serviceLock: v.optional(described('While true, nothing drives the window or the fan.', flag), false),
  simulation: v.optional(
    described('The room as the simulator sees it. Control never reads this.', simulationOptions),
    {},
  ),
});

export const siteOptions = section({
  $schema: v.optional(text),
  gateway: v.optional(described('Names this gateway in MQTT topics. Default: the host name.', topicLevel)),
  timezone: v.optional(
    described(
      "The zone of every schedule. Default: the system's.",
      v.pipe(text, v.check(isTimeZone, 'is not a time zone. Use a name such as "Europe/Paris"')),
    ),
  ),
  cycleSeconds: v.optional(described('One record per room and cycle.', numberIn(1, 86_400)), 60),
  gpioChip: v.optional(described("The GPIO chip's label, on a board that is not a Raspberry Pi.", text)),
  gpioBackend: v.optional(gpioBackendOption),
  altitudeM: v.optional(
    described('The height above sea level, to correct CO2 readings.', numberIn(-500, 5000)),
  ),
  mqtt: v.optional(mqttOptions, {}),
  web: v.optional(webOptions, {}),
  history: v.optional(historyOptions, {}),
  postgres: v.optional(postgresOptions),
  safety: v.optional(safetyOptions, {}),
  holidays: v.optional(described('Days on which no schedule applies.', holidayOptions)),
  boiler: v.optional(described("A relay that is on while any room's heating is.", boilerOptions)),
  heatBudget: v.optional(described('A limit on the heating that is on at once.', budgetOptions)),
  templates: v.optional(
    described('Parts of rooms, by name, for rooms to start from.', v.record(text, v.unknown())),
  ),
  containers: v.optional(containersOptions),
  fleet: v.optional(fleetOptions),
  homeAssistant: v.optional(homeAssistantOptions),
  outdoor: v.optional(described('Sensors that every room shares.', section({ sensors }))),
  lifecycles: v.optional(lifeCycleOptions),
  handlers: v.optional(handlerOptions),
  rooms: named('room', MOST_ROOMS, roomOptions),
});

export type Sensors = Record<string, SensorOptions>;
export type RoomOptions = v.InferOutput<typeof roomOptions>;
export type Site = v.InferOutput<typeof siteOptions>;

export function calendarOf(site: Site, room: RoomOptions): Calendar {
  return { schedule: room.schedule, holidays: room.holidays ?? site.holidays, exceptions: room.exceptions };
}

/** The windows that the room drives, whichever way they were written. */
export function windowsOf({ window, windows }: RoomOptions): WindowOptions[] {
  const byName = window && window.driver !== 'manual' ? { window } : (windows ?? {});
  return Object.entries(byName).map(([name, options]) => ({ ...options, name }));
}

export function outputsOf(site: Site): OutputOptions[] {
  const inRooms = Object.values(site.rooms).flatMap((room) => [
    ...windowsOf(room),
    room.heating,
    room.fan,
    room.indicator,
  ]);
  return [...inRooms, site.boiler].filter((output) => output !== undefined);
}

export function sensorsOf({ outdoor, rooms }: Site): SensorOptions[] {
  return [outdoor, ...Object.values(rooms)].flatMap((place) => Object.values(place?.sensors ?? {}));
}

export function gatewayName(site: Site): string {
  return site.gateway ?? hostname();
}
