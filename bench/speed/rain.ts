import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Random } from '../../src/simulation/random.ts';
import { recordPastDays } from './past-days.ts';
import { Pins } from './pins.ts';
import type { Rig } from './rig.ts';
import { HEAVY_LOAD } from './service.ts';
import { mqttSite, noisyReadings } from './sites.ts';
import { amount, limitRow, percentile, plainRow, type Row } from './table.ts';
import { msToDecide, publishFor } from './traffic.ts';

const HISTORY_DAYS = 30;
const REST_MS = 500;
/** Each has its own rain sensor and a quick motor, so that a minute gives hundreds of samples. */
const WET_ROOMS = Array.from({ length: 14 }, (_, index) => ({
  name: `wet${index}`,
  open: 2 * index,
  close: 2 * index + 1,
}));

type WetRoom = (typeof WET_ROOMS)[number];

function siteOn(url: string): object {
  const site = mqttSite('rain', url, HEAVY_LOAD.rooms);
  const motor = { driver: 'gpio', travelSeconds: 0.1, reversePauseSeconds: REST_MS / 1000, activeLow: false };
  for (const { name, open, close } of WET_ROOMS) {
    const sensors = { sill: { driver: 'mqtt', topic: `rain/${name}` } };
    site.rooms[name] = { sensors, window: { ...motor, open, close } };
  }
  return { ...site, safety: { holdMinutes: 0 } };
}

/** From publishing "rain" to seeing the closing relay's pin go high, for a window that is open and at rest. */
async function oneShowerMs(rig: Rig, pins: Pins, room: WetRoom, random: Random): Promise<number> {
  const tell = (rain: boolean): void =>
    void rig.client.publish(`rain/${room.name}`, JSON.stringify({ rain, co2: 800, temperature: 21 }));
  tell(false);
  rig.client.publish(`casement/rain/rooms/${room.name}/set`, '{"window":1}');
  await pins.pulsed(room.open);
  await pause(REST_MS * (1.1 + Math.abs(random.normal())));
  const startMs = performance.now();
  tell(true);
  await pins.driven(room.close, 1);
  const waitMs = performance.now() - startMs;
  await pins.driven(room.close, 0);
  return waitMs;
}

/** Under the load of the CPU measure, for a whole cycle without a report and then for one with. */
export async function rainRows(rig: Rig, seconds = 60): Promise<Row[]> {
  const data = join(rig.folder, 'rain');
  await recordPastDays(data, 12, HISTORY_DAYS);
  const pins = new Pins(join(rig.folder, 'sys'));
  const [readings, random] = [noisyReadings(HEAVY_LOAD.rooms), new Random(1)];

  const sample = async (measure: string, sideJobs: (() => Promise<unknown>)[]): Promise<Row[]> => {
    const waitsMs: number[] = [];
    const showers = WET_ROOMS.map(
      (room) => async () => waitsMs.push(await oneShowerMs(rig, pins, room, random)),
    );
    const endMs = performance.now() + seconds * 1000;
    const repeated = [...showers, ...sideJobs].map(async (job) => {
      while (performance.now() < endMs) await job();
    });
    await Promise.all([publishFor(rig, readings, HEAVY_LOAD.perSecond, seconds), ...repeated]);
    const [median, longest] = [50, 100].map((percent) => amount(percentile(waitsMs, percent), 'ms'));
    return [
      limitRow(`${measure}, p99`, percentile(waitsMs, 99), 'ms', 50),
      plainRow(`The median and the longest of those ${waitsMs.length}`, `${median}, ${longest}`),
    ];
  };

  try {
    rig.run(rig.writeFile('rain.json', JSON.stringify(siteOn(rig.url))), 'rain', pins.wrapper);
    await msToDecide(rig, 'casement/rain/rooms/r0/state', 800);
    await publishFor(rig, readings, HEAVY_LOAD.perSecond, 5);
    return [
      ...(await sample('Rain input to relay under load', [])),
      ...(await sample('The same while reports run', [() => rig.command('report', '--data', data)])),
    ];
  } finally {
    pins.close();
    await rig.stopPrograms();
  }
}
