import { map } from 'rxjs';
import { silentLog } from '../../src/common/log.ts';
import { parseSite } from '../../src/config/read-site.ts';
import { Gateway } from '../../src/gateway/gateway.ts';
import type { Devices } from '../../src/room/devices.ts';
import { Building } from '../../src/simulation/building.ts';
import { Random } from '../../src/simulation/random.ts';
import { generateWeather } from '../../src/simulation/weather.ts';
import type { Storage } from '../../src/store/storage.ts';
import type { Clock } from '../../src/time/clock.ts';
import { VirtualClock } from '../../src/time/virtual-clock.ts';
import { simulatedSite } from './sites.ts';

const WINTER_MONDAY_MS = Date.parse('2027-01-11T00:00Z');

/** A simulated school with what makes real history hard to compress: sensor noise, and a clock that runs as it works. */
export async function openNoisySchool(
  roomCount: number,
  storage: Storage,
): Promise<{ gateway: Gateway; clock: VirtualClock }> {
  const random = new Random(1);
  const clock = new VirtualClock(WINTER_MONDAY_MS);
  const site = parseSite(simulatedSite(roomCount), 'site');
  const building = new Building(site, generateWeather(), clock);
  const blur = (value: number | undefined, deviation: number): number | undefined =>
    value === undefined ? undefined : value + deviation * random.normal();
  const devices: Devices = Object.assign(Object.create(building), {
    sensor: (...args: Parameters<Building['sensor']>) =>
      building.sensor(...args).pipe(
        map((sample) => ({
          ...sample,
          co2: blur(sample.co2, 15),
          temperature: blur(sample.temperature, 0.05),
          humidity: blur(sample.humidity, 0.3),
        })),
      ),
  });
  let lastWallMs = 0;
  const unsteadyClock: Clock = {
    monotonicMs: () => clock.monotonicMs(),
    after: (...args) => clock.after(...args),
    wallMs() {
      lastWallMs = Math.max(lastWallMs, Math.round(clock.wallMs() + 2 * random.normal()));
      return lastWallMs;
    },
  };
  const run = 'k3j9x0a71qz';
  return {
    clock,
    gateway: await Gateway.open({ site, clock: unsteadyClock, storage, devices, log: silentLog, run }),
  };
}
