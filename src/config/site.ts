import { hostname } from 'node:os';
import * as v from 'valibot';
import {
  type DrivenWindowOptions,
  type NamedOutput,
  type OutputOptions,
  outputOptions,
} from '../actuators/options.ts';
import { ROLE_NAMES, type Role } from '../actuators/roles.ts';
import { described, numberIn, section, text } from '../common/options.ts';
import { type Calendar, holidayOptions } from '../control/calendar-options.ts';
import { safetyOptions } from '../control/options.ts';
import { gpioBackendOption } from '../drivers/gpio/options.ts';
import type { SensorOptions } from '../drivers/options.ts';
import { mqttOptions, topicLevel } from '../mqtt/options.ts';
import { isTimeZone } from '../time/zone.ts';
import { budgetOptions } from './budget-options.ts';
import { containersOptions } from './container-options.ts';
import { fleetOptions } from './fleet-options.ts';
import { historyOptions } from './history-options.ts';
import { homeAssistantOptions } from './home-assistant-options.ts';
import { handlerOptions, lifeCycleOptions } from './lifecycle-options.ts';
import { postgresOptions } from './postgres-options.ts';
import { named, roomOptions, sensors } from './room-options.ts';
import { webOptions } from './web-options.ts';

export const MAX_ROOMS = 2000;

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
  boiler: v.optional(described("A relay that is on while any room's heating is.", outputOptions.boiler)),
  heatBudget: v.optional(described('A limit on the heating that is on at once.', budgetOptions)),
  templates: v.optional(
    described(
      'Parts of rooms, by name, for rooms to start from.',
      v.pipe(v.record(text, v.unknown()), v.maxEntries(MAX_ROOMS, `may have ${MAX_ROOMS} templates at most`)),
    ),
  ),
  containers: v.optional(containersOptions),
  fleet: v.optional(fleetOptions),
  homeAssistant: v.optional(homeAssistantOptions),
  outdoor: v.optional(described('Sensors that every room shares.', section({ sensors }))),
  lifecycles: v.optional(lifeCycleOptions),
  handlers: v.optional(handlerOptions),
  rooms: named('room', MAX_ROOMS, roomOptions),
});

export type Sensors = Record<string, SensorOptions>;
export type RoomOptions = v.InferOutput<typeof roomOptions>;
export type Site = v.InferOutput<typeof siteOptions>;

export function calendarOf(site: Site, room: RoomOptions): Calendar {
  return { schedule: room.schedule, holidays: room.holidays ?? site.holidays, exceptions: room.exceptions };
}

/** The windows that the room drives, whichever way they were written. */
export function windowsOf({ window, windows }: RoomOptions): DrivenWindowOptions[] {
  const byName = window && window.driver !== 'manual' ? { window } : (windows ?? {});
  // The spread comes last, or V8 would give each window a shape of its own and slow every decision.
  return Object.entries(byName).map(([name, options]) => ({ name, ...options }));
}

export function outputsIn(room: RoomOptions, role: Role): OutputOptions[] {
  return role === 'window' ? windowsOf(room) : [room[role] ?? []].flat();
}

export function namedOutputsOf({ rooms, boiler }: Site): NamedOutput[] {
  const inRooms = Object.entries(rooms).flatMap(([room, roomOptions]) =>
    ROLE_NAMES.flatMap((role) => outputsIn(roomOptions, role).map((options) => ({ room, role, options }))),
  );
  return boiler ? [...inRooms, { room: undefined, role: 'boiler', options: boiler }] : inRooms;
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
