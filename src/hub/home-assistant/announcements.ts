import { isDeepStrictEqual } from 'node:util';
import type { DeletableCell, Store } from '../../store/store.ts';
import type { Component } from './components.ts';
import type { KnownReadings, SavedReadingNames } from './known-readings.ts';

const KEY_PREFIX = 'home-assistant/';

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

/** What Home Assistant may be showing for one config topic, kept so that it can be taken back. */
export interface Announcement extends SavedReadingNames {
  /** Each component's platform is under its key. */
  platforms: Record<string, string>;
}

export function announcedTopics(store: Store): string[] {
  return store.keys(KEY_PREFIX).map((key) => key.slice(KEY_PREFIX.length));
}

export function announcementOn(store: Store, topic: string): DeletableCell<Announcement> {
  return store.cell(KEY_PREFIX + topic);
}

/**
 * Notes the device's components, on top of those in `kept`, and returns whether that was news. Until the disk has
 * been read it notes nothing, which would hide what the disk holds.
 */
export function remember(store: Store, topic: string, device: Device, kept?: Announcement): boolean {
  const platforms = { ...kept?.platforms };
  for (const [key, { platform }] of Object.entries(device.config().components)) platforms[key] = platform;
  const announcement = { ...device.known.saved, platforms };
  const cell = announcementOn(store, topic);
  if (!store.hasLoaded || isDeepStrictEqual(cell.get(), announcement)) return false;
  cell.set(announcement);
  return true;
}

/** An empty payload removes a device. A component goes by being sent with only its platform, and then not at all. */
export function payloadsFor(config: DeviceConfig | undefined, announced: Announcement | undefined): string[] {
  if (!config) return [''];
  const gone = Object.entries(announced?.platforms ?? {})
    .filter(([key]) => !(key in config.components))
    .map(([key, platform]) => [key, { platform }]);
  const removal = { ...config, components: { ...Object.fromEntries(gone), ...config.components } };
  return (gone.length > 0 ? [removal, config] : [config]).map((step) => JSON.stringify(step));
}
