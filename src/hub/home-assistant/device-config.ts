import manifest from '../../../package.json' with { type: 'json' };
import type { HomeAssistantSettings } from '../../config/home-assistant-options.ts';
import { gatewayName, type RoomOptions, type Site } from '../../config/site.ts';
import { settingsOf } from '../../room/settings.ts';
import type { Topics } from '../topics.ts';
import { type Component, componentsOf, type ReadingName } from './components.ts';
import type { KnownReadings } from './known-readings.ts';

/** What Home Assistant is told of one room. */
export interface DeviceConfig {
  device: object;
  origin: object;
  availability_topic: string;
  state_topic: string;
  command_topic: string;
  components: Record<string, Component>;
}

export interface Device {
  room: string;
  known: KnownReadings;
  config(): DeviceConfig;
}

export interface DeviceParts {
  site: Site;
  topics: Topics;
  settings: HomeAssistantSettings;
}

/** Only `A-Z a-z 0-9 _ -` are allowed. An escape's `_` is followed by a digit of hex, so `__` only ever joins. */
export function idOf(...names: string[]): string {
  const escaped = (unit: string): string => `_${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return ['casement', ...names.map((name) => name.replace(/[^A-Za-z0-9-]/g, escaped))].join('__');
}

export function configTopic({ site, settings }: DeviceParts, room: string): string {
  return `${settings.prefix}/device/${idOf(gatewayName(site), room)}/config`;
}

/** Every entity reads the room's own state topic, and can write to its `set` topic alone. */
export function deviceConfig(
  { site, topics, settings: { minutes } }: DeviceParts,
  room: { name: string; options: RoomOptions; readings: ReadingName[] },
): DeviceConfig {
  const gateway = gatewayName(site);
  const id = idOf(gateway, room.name);
  const wiring = {
    stateTopic: topics.room(room.name, 'state'),
    setTopic: topics.room(room.name, 'set'),
    minutes,
  };
  const components = Object.entries(
    componentsOf(settingsOf(room.options, site.safety), room.readings, wiring),
  );
  return {
    device: { identifiers: [id], name: room.name, manufacturer: 'Casement', model: `Room on ${gateway}` },
    origin: { name: 'Casement', sw_version: manifest.version },
    availability_topic: topics.status('online').topic,
    state_topic: wiring.stateTopic,
    command_topic: wiring.setTopic,
    components: Object.fromEntries(
      components.flatMap(([key, component]) =>
        component ? [[key, { ...component, unique_id: `${id}__${key}` }]] : [],
      ),
    ),
  };
}
