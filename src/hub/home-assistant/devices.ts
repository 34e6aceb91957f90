import type { HomeAssistantSettings } from '../../config/home-assistant-options.ts';
import type { HubParts } from '../hub.ts';
import { announcementOn } from './announcements.ts';
import { configTopic, type Device, type DeviceConfig, deviceConfig } from './device-config.ts';
import { KnownReadings } from './known-readings.ts';

/** The devices that Home Assistant should have, by config topic. With no settings, there are none. */
export class DiscoveredDevices {
  private readonly byTopic = new Map<string, Device>();

  constructor(
    private readonly parts: HubParts,
    private readonly settings: HomeAssistantSettings | undefined,
  ) {
    this.readSite();
  }

  get topics(): string[] {
    return [...this.byTopic.keys()];
  }

  at(topic: string): Device | undefined {
    return this.byTopic.get(topic);
  }

  readSite(): void {
    const { gateway, topics, clock } = this.parts;
    const { settings } = this;
    if (!settings) return;
    const parts = { site: gateway.site, topics, settings };
    this.byTopic.clear();
    for (const [name, options] of Object.entries(gateway.site.rooms)) {
      const topic = configTopic(parts, name);
      const saved = announcementOn(gateway.store, topic).get();
      const known = new KnownReadings(options.sensors, saved, clock.monotonicMs());
      const config = (): DeviceConfig =>
        deviceConfig(parts, { name, options, readings: known.saved.readings });
      this.byTopic.set(topic, { room: name, known, config });
    }
  }

  /** Returns the topics of those whose readings have come or gone. */
  noticeReadings(): string[] {
    const { gateway, clock } = this.parts;
    const nowMs = clock.monotonicMs();
    return [...this.byTopic]
      .filter(([, { room, known }]) => known.notice(gateway.stateOf(room), nowMs))
      .map(([topic]) => topic);
  }
}
