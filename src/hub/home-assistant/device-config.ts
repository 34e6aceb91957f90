import manifest from '../../../package.json' with { type: 'json' };
import { type AirSupply, airSuppliesOf } from '../../config/air-unit-options.ts';
import type { HomeAssistantSettings } from '../../config/home-assistant-options.ts';
import { gatewayName, type RoomOptions, type Site } from '../../config/site.ts';
import { settingsOf } from '../../room/settings.ts';
import type { HubParts } from '../hub.ts';
import type { Topics } from '../topics.ts';
import { announcementOn, type Device, type DeviceConfig } from './announcements.ts';
import { componentsOf, type ReadingName } from './components.ts';
import { KnownReadings } from './known-readings.ts';

/** Only `A-Z a-z 0-9 _ -` are allowed. An escape's `_` is followed by a digit of hex, so `__` only ever joins. */
export function idOf(...names: string[]): string {
  const escaped = (unit: string): string => `_${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return ['casement', ...names.map((name) => name.replace(/[^A-Za-z0-9-]/g, escaped))].join('__');
}

/** Lists the devices that Home Assistant should have, by config topic. */
export function devicesOf(
  { gateway, topics, clock }: HubParts,
  settings: HomeAssistantSettings,
): Map<string, Device> {
  const { site, store } = gateway;
  const devices = new Map<string, Device>();
  const supplies = airSuppliesOf(site.airUnits);
  for (const [name, options] of Object.entries(site.rooms)) {
    const topic = `${settings.prefix}/device/${idOf(gatewayName(site), name)}/config`;
    const known = new KnownReadings(options.sensors, announcementOn(store, topic).get(), clock.monotonicMs());
    const config = (): DeviceConfig =>
      deviceConfig(site, topics, settings, {
        name,
        options,
        supply: supplies.get(name),
        readings: known.saved.readings,
      });
    devices.set(topic, { room: name, known, config });
  }
  return devices;
}

/** Every entity reads the room's own state topic, and can write to its `set` topic alone. */
function deviceConfig(
  site: Site,
  topics: Topics,
  { minutes, awayDays }: HomeAssistantSettings,
  room: { name: string; options: RoomOptions; supply: AirSupply | undefined; readings: ReadingName[] },
): DeviceConfig {
  const gateway = gatewayName(site);
  const id = idOf(gateway, room.name);
  const wiring = {
    stateTopic: topics.room(room.name, 'state'),
    setTopic: topics.room(room.name, 'set'),
    minutes,
    awayDays,
  };
  const components = Object.entries(
    componentsOf(
      settingsOf(room.options, site.safety, room.supply),
      room.supply !== undefined,
      room.readings,
      wiring,
    ),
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
