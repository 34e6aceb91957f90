import { Subject } from 'rxjs';
import { type Relay, virtualRelay } from '../actuators/relay.ts';
import type { Sensors, Site } from '../config/site.ts';
import { REMOTE_STALE_SECONDS } from '../drivers/mqtt/options.ts';
import type { Sample } from '../drivers/sample.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Devices, RelayRole } from '../room/devices.ts';
import { VirtualClock } from '../time/virtual-clock.ts';
import { openVirtualGateway } from './virtual-gateway.ts';

/** A gateway in virtual time whose caller supplies the readings: one sensor in each room, and one outdoors. */
export interface FedGateway {
  gateway: Gateway;
  clock: VirtualClock;
  /** `room` is `undefined` for outdoors. */
  feed(room: string | undefined, sample: Sample): void;
  isOn(room: string, role: RelayRole): boolean;
}

export async function openFedGateway(site: Site, startWallMs: number): Promise<FedGateway> {
  const clock = new VirtualClock(startWallMs);
  const feeds = new Map<string | undefined, Subject<Sample>>();
  const relays = new Map<string, Relay>();
  const devices: Devices = {
    sensor(room) {
      const feed = new Subject<Sample>();
      feeds.set(room, feed);
      return feed;
    },
    relay(room, role) {
      const relay = virtualRelay();
      relays.set(`${room}/${role}`, relay);
      return relay;
    },
    boilerRelay: () => virtualRelay(),
  };
  const rooms = Object.entries(site.rooms).map(([name, room]) => [
    name,
    { ...room, sensors: oneFeed(room.sensors) },
  ]);
  const fedSite = {
    ...site,
    outdoor: { sensors: oneFeed(site.outdoor?.sensors ?? {}) },
    rooms: Object.fromEntries(rooms),
  };
  return {
    gateway: await openVirtualGateway(fedSite, clock, devices),
    clock,
    feed: (room, sample) => feeds.get(room)?.next(sample),
    isOn: (room, role) => relays.get(`${room}/${role}`)?.isOn() ?? false,
  };
}

/** Fed readings come at their own pace, like a remote sensor's, so only such a sensor's patience carries over. */
function oneFeed(sensors: Sensors): Sensors {
  const patiences = Object.values(sensors).flatMap((sensor) =>
    sensor.driver === 'mqtt' ? sensor.staleSeconds : [],
  );
  const staleSeconds = patiences.length > 0 ? Math.max(...patiences) : REMOTE_STALE_SECONDS;
  return { feed: { driver: 'simulated', staleSeconds, medianOf: 1 } };
}
