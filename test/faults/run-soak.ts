import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parseSite } from '../../src/config/read-site.ts';
import { Gateway } from '../../src/gateway/gateway.ts';
import { HistoryKeeper } from '../../src/history/keeper.ts';
import { Hub } from '../../src/hub/hub.ts';
import { Topics } from '../../src/hub/topics.ts';
import { Building } from '../../src/simulation/building.ts';
import { generateWeather } from '../../src/simulation/weather.ts';
import { DAY_MS, HOUR_MS } from '../../src/time/clock.ts';
import { VirtualClock } from '../../src/time/virtual-clock.ts';
import { FaultyDisk } from './faulty-disk.ts';
import { FaultyLink } from './faulty-link.ts';

const SAMPLES = 12;
/** By this sample retention has begun, and the code is compiled. */
const SETTLED_SAMPLE = 3;
const MEGABYTE = 2 ** 20;
/** Over nine months, a leak of ten bytes a cycle passes it. */
const MAX_MEMORY_GROWTH_MB = 3;
/** Records pack better in some seasons than in others. */
const MAX_DISK_GROWTH = 1.25;

const { values } = parseArgs({
  options: { days: { type: 'string', default: '365' }, rooms: { type: 'string', default: '3' } },
});
const [days, roomCount] = [values.days, values.rooms].map(Number);
const simulated = { driver: 'simulated' };
const room = {
  schedule: [{ days: ['mon', 'tue', 'wed', 'thu', 'fri'], from: '08:30', to: '16:30' }],
  sensors: { wall: simulated },
  window: simulated,
  heating: simulated,
};
const json = {
  gateway: 'soak',
  timezone: 'Europe/Paris',
  history: { keepDays: Math.ceil(days / SAMPLES) },
  outdoor: { sensors: { roof: simulated } },
  rooms: Object.fromEntries(Array.from({ length: roomCount }, (_, index) => [`r${index}`, room])),
};
const site = parseSite(JSON.stringify(json), 'site');

const clock = new VirtualClock(Date.parse('2027-01-04T00:00Z'));
const log = { info() {}, warn() {} };
const disk = new FaultyDisk();
const storage = disk.mount(clock);
const topics = new Topics(site.gateway);
let lastPublished = 0;
const link = new FaultyLink(clock, undefined, ({ topic, payload }) => {
  if (topic !== topics.room('r0', 'history')) return;
  const { sequence } = JSON.parse(payload);
  if (sequence > lastPublished + 1) throw new Error(`History skipped from ${lastPublished} to ${sequence}.`);
  lastPublished = sequence;
});
const devices = new Building(site, generateWeather(), clock);
const [gateway] = await Promise.all([
  Gateway.open({ site, clock, storage, devices, log, run: 'soak' }),
  clock.advance(100),
]);
new Hub({ gateway, broker: link, topics, clock, log });
new HistoryKeeper(site, {
  dataFolder: disk.folder,
  store: gateway.store,
  upkeep: storage.upkeep,
  clock,
  log,
});
gateway.start();

/** With a command, and a night's outage of the broker and then of the disk. */
async function liveThroughDay(day: number) {
  link.setFault('down');
  await clock.advance(2 * HOUR_MS);
  link.setFault(undefined);
  disk.fault = 'failing';
  await clock.advance(HOUR_MS);
  disk.fault = undefined;
  await clock.advance(9 * HOUR_MS);
  link.tell(topics.room('r0', 'set'), JSON.stringify({ id: day, window: 0.5 }));
  await clock.advance(DAY_MS - 12 * HOUR_MS);
}

function measure() {
  // The second collection frees the buffers that the first one found.
  gc();
  gc();
  const { heapUsed, external } = process.memoryUsage();
  const sizes = readdirSync(disk.folder).map((name) => statSync(join(disk.folder, name)).size);
  return { memoryMb: (heapUsed + external) / MEGABYTE, diskMb: sizes.reduce((a, b) => a + b) / MEGABYTE };
}

const samples = [];
try {
  for (let day = 1; day <= days; day += 1) {
    await liveThroughDay(day);
    if (day < (days * (samples.length + 1)) / SAMPLES) continue;
    const { memoryMb, diskMb } = measure();
    samples.push({ memoryMb, diskMb, oldestHour: disk.file.survey().oldest.hour });
    console.log(`Day ${day}: ${memoryMb.toFixed(2)} MB of memory, ${diskMb.toFixed(2)} MB on disk.`);
  }
} finally {
  disk.remove();
}

const [settled, ...later] = samples.slice(SETTLED_SAMPLE - 1);
const keptDays = (clock.wallMs() - samples.at(-1).oldestHour * HOUR_MS) / DAY_MS;
const faults = Object.entries({
  'The run is too short to judge.': later.length === 0,
  'Memory grew.': later.some(({ memoryMb }) => memoryMb > settled.memoryMb + MAX_MEMORY_GROWTH_MB),
  'The data folder grew.': later.some(({ diskMb }) => diskMb > settled.diskMb * MAX_DISK_GROWTH),
  'Retention kept too much or too little.': Math.abs(keptDays - site.history.keepDays) > 0.2,
  'Some history was never published.': lastPublished < days * 24 * 60 - 1,
}).flatMap(([fault, isSo]) => (isSo ? fault : []));
console.log(faults.join('\n') || `Flat and bounded over ${days} days, in ${Math.round(process.uptime())} s.`);
process.exitCode = Math.sign(faults.length);
