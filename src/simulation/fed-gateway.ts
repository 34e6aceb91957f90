import { Subject } from 'rxjs';
import { virtualLevel } from '../actuators/level-output.ts';
import { virtualRelay } from '../actuators/relay.ts';
import type { Sensors, Site } from '../config/site.ts';
import { REMOTE_STALE_SECONDS } from '../drivers/mqtt/options.ts';
import type { Sample } from '../drivers/sample.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Devices } from '../room/devices.ts';
import { VirtualClock } from '../time/virtual-clock.ts';
import { openVirtualGateway } from './virtual-gateway.ts';

/** A gateway in virtual time whose caller supplies the readings: one sensor in each room, and one outdoors. */
export interface FedGateway {
  gateway: Gateway;
  clock: VirtualClock;
  /** `room` is `undefined` for outdoors. */
  feed(room: string | undefined, sample: Sample): void;
  /** Gives a site with no outdoor sensor one. Until then it misses none. */
  addOutdoorFeed(): Promise<void>;
  /** Returns the level as the hardware would get it: 0 or 1 for a relay. */
  levelOf(room: string, role: 'heat' | 'fan'): number;
}

export async function openFedGateway(
  site: Site,
  startWallMs: number,
  { isOpenLoop = false } = {},
): Promise<FedGateway> {
  const clock = new VirtualClock(startWallMs);
  const feeds = new Map<string | undefined, Subject<Sample>>();
  const levels = new Map<string, number>();
  const devices: Devices = {
    isOpenLoop,
    sensor(room) {
      const feed = new Subject<Sample>();
      feeds.set(room, feed);
      return feed;
    },
    relay: (room, role) => virtualRelay((on) => levels.set(`${room}/${role}`, Number(on))),
    level: (room, role) => virtualLevel((level) => levels.set(`${room}/${role}`, level)),
    boilerRelay: () => virtualRelay(),
    airUnitRelay: () => virtualRelay(),
    airUnitLevel: () => virtualLevel(() => {}),
  };
  const rooms = Object.entries(site.rooms).map(([name, room]) => [
    name,
    { ...room, sensors: oneFeed(room.sensors) },
  ]);
  const outdoor = { sensors: oneFeed(site.outdoor?.sensors ?? {}) };
  const fedSite = { ...site, outdoor: site.outdoor && outdoor, rooms: Object.fromEntries(rooms) };
  const gateway = await openVirtualGateway(fedSite, clock, devices);
  return {
    gateway,
    clock,
    addOutdoorFeed: () =>
      gateway.site.outdoor ? Promise.resolve() : gateway.reload({ ...fedSite, outdoor }),
    feed: (room, sample) => feeds.get(room)?.next(sample),
    levelOf: (room, role) => levels.get(`${room}/${role}`) ?? 0,
  };
}

/** Fed readings come at their own pace, like a remote sensor's, so only such a sensor's stale time carries over. */
function oneFeed(sensors: Sensors): Sensors {
  const staleTimes = Object.values(sensors).flatMap((sensor) =>
    sensor.driver === 'mqtt' ? sensor.staleSeconds : [],
  );
  const staleSeconds = staleTimes.length > 0 ? Math.max(...staleTimes) : REMOTE_STALE_SECONDS;
  return { feed: { driver: 'simulated', staleSeconds, medianOf: 1 } };
}
