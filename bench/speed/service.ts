import { setTimeout as pause } from 'node:timers/promises';
import { cpuMicroseconds, privateMegabytes, type Rig } from './rig.ts';
import { mqttSite, noisyReadings } from './sites.ts';

const STARTS = 7;
const TICK_MS = 10;
const LONGEST_START_MS = 30_000;

async function publishFor(
  rig: Rig,
  readings: Iterator<[string, string]>,
  perSecond: number,
  seconds: number,
): Promise<void> {
  const startMs = performance.now();
  for (let sent = 0; sent < perSecond * seconds; ) {
    await pause(TICK_MS);
    const due = Math.min(seconds, (performance.now() - startMs) / 1000) * perSecond;
    for (; sent < due; sent += 1) rig.client.publish(...(readings.next().value as [string, string]));
  }
}

/** Resolves when the service has published a decision on a reading that is sent after this is called. */
async function decisionOn(
  rig: Rig,
  gateway: string,
  co2: number,
  start: () => void = () => {},
): Promise<void> {
  const topic = `casement/${gateway}/rooms/r0/state`;
  let isDecided = false;
  const listen = (from: string, payload: Buffer): void => {
    isDecided ||= from === topic && JSON.parse(payload.toString()).co2 === co2;
  };
  await rig.client.on('message', listen).subscribeAsync(topic);
  start();
  const deadlineMs = performance.now() + LONGEST_START_MS;
  while (!isDecided) {
    if (performance.now() > deadlineMs) throw new Error('The service did not decide');
    rig.client.publish('sensors/r0', JSON.stringify({ co2, temperature: 21 }));
    await pause(2);
  }
  await rig.client.off('message', listen).unsubscribeAsync(topic);
}

/** From spawning to the first published decision on a reading: the median, with a database already there. */
export async function startUpMs(rig: Rig): Promise<number> {
  const site = rig.writeFile('start.json', mqttSite('start', rig.url, 12));
  const timesMs: number[] = [];
  for (let start = 0; start < STARTS; start += 1) {
    let startMs = 0;
    let stop = async (): Promise<void> => {};
    await decisionOn(rig, 'start', 800 + start, () => {
      startMs = performance.now();
      const service = rig.run(site, 'start');
      stop = () => rig.stop(service);
    });
    timesMs.push(performance.now() - startMs);
    await stop();
  }
  return timesMs.toSorted((a, b) => a - b)[STARTS >> 1] ?? Number.NaN;
}

/** After two cycles, with a reading per room each second. */
export async function memoryMegabytes(rig: Rig): Promise<number> {
  const service = rig.run(rig.writeFile('memory.json', mqttSite('memory', rig.url, 12)), 'memory');
  await decisionOn(rig, 'memory', 800);
  await publishFor(rig, noisyReadings(12), 12, 125);
  const megabytes = privateMegabytes(service);
  await rig.stop(service);
  return megabytes;
}

/** Over a whole cycle, so that its records and its commit are counted too. */
export async function cpuPerReadingMicroseconds(rig: Rig): Promise<number> {
  const [perSecond, seconds] = [5000, 60];
  const service = rig.run(rig.writeFile('cpu.json', mqttSite('cpu', rig.url, 1000)), 'cpu');
  const readings = noisyReadings(1000);
  await decisionOn(rig, 'cpu', 800);
  await publishFor(rig, readings, perSecond, 10);
  const before = cpuMicroseconds(service);
  await publishFor(rig, readings, perSecond, seconds);
  await decisionOn(rig, 'cpu', 4000);
  const spent = cpuMicroseconds(service) - before;
  await rig.stop(service);
  return spent / (perSecond * seconds);
}
