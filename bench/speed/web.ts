import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { CYCLE_STREAM } from '../../src/gateway/gateway.ts';
import { summariseRooms } from '../../src/gateway/history/roll-up.ts';
import { DatabaseFile } from '../../src/store/sqlite/database-file.ts';
import { DATABASE_NAME } from '../../src/store/sqlite/sqlite-storage.ts';
import type { StoredRecord } from '../../src/store/storage.ts';
import { VolatileStorage } from '../../src/store/volatile-storage.ts';
import { DAY_MS, HOUR_MS, isoTime, MINUTE_MS } from '../../src/time/clock.ts';
import { openNoisySchool } from './noisy-school.ts';
import { cpuMicroseconds, privateMegabytes, Rig } from './rig.ts';
import { simulatedSite } from './sites.ts';

const ROOMS = 12;
const YEAR_HOURS = 365 * 24;
const STARTS = 5;
const SETTLE_MS = 3000;
const PORT = 18_080;

/** The last day is whole. Each earlier hour has one record, which makes a roll-up as large as sixty would. */
async function recordYear(folder: string): Promise<number> {
  const storage = new VolatileStorage(Number.POSITIVE_INFINITY);
  const { gateway, clock } = await openNoisySchool(ROOMS, storage);
  gateway.start();
  await clock.advance(DAY_MS);
  const day = await storage.read(CYCLE_STREAM, 0, Number.POSITIVE_INFINITY);
  await gateway.close();
  const earlier = Array.from({ length: YEAR_HOURS }, (_, hour) => ({
    ...(day[(hour % 24) * 60] as StoredRecord),
    wallMs: clock.wallMs() - DAY_MS + (hour - YEAR_HOURS) * HOUR_MS,
  }));

  mkdirSync(folder);
  const file = new DatabaseFile(join(folder, DATABASE_NAME), summariseRooms);
  file.open();
  const records = [...earlier, ...day].map((record, index) => ({ ...record, sequence: index + 1 }));
  file.write({ records, state: [], settled: [], scheduled: [] });
  while (file.seal(CYCLE_STREAM, MINUTE_MS));
  file.write({ records: [], state: [['cursor/mqtt', records.length]], settled: [], scheduled: [] });
  file.close();
  return clock.wallMs();
}

async function answerMs(path: string): Promise<number> {
  const startMs = performance.now();
  const response = await fetch(`http://127.0.0.1:${PORT}/${path}`);
  const body = await response.text();
  if (!response.ok) throw new Error(`${path}: ${body}`);
  return performance.now() - startMs;
}

/** The health check is answered by control's thread, so its longest wait bounds any stall of that thread. */
async function longestStallMs(during: Promise<unknown>): Promise<number> {
  let [isDone, longestMs] = [false, 0];
  const finish = (): void => {
    isDone = true;
  };
  during.then(finish, finish);
  while (!isDone) longestMs = Math.max(longestMs, await answerMs('healthz'));
  await during;
  return longestMs;
}

const rig = await Rig.start();
const figures = new Map<string, number[]>();
const note = (measure: string, value: number): void =>
  void figures.set(measure, [...(figures.get(measure) ?? []), value]);

async function startService(web: unknown): Promise<ChildProcess> {
  const site = { ...JSON.parse(simulatedSite(ROOMS)), mqtt: { url: rig.url }, web };
  const service = rig.run(rig.writeFile('web.json', JSON.stringify(site)), 'web');
  await pause(SETTLE_MS);
  return service;
}

/** An orderly stop would wait for the windows to shut. */
async function kill(service: ChildProcess): Promise<void> {
  if (service.kill('SIGKILL')) await once(service, 'exit');
}

try {
  const to = isoTime(await recordYear(join(rig.folder, 'web')));
  const chart = (span: string): string => `api/chart?room=r5&span=${span}&to=${to}`;
  for (let start = 0; start < STARTS; start += 1) {
    const plain = await startService(false);
    note('Private memory with "web": false, MB', privateMegabytes(plain));
    await kill(plain);

    const service = await startService({ port: PORT });
    note('Private memory before the first request, MB', privateMegabytes(service));
    await answerMs('api/rooms');
    note('Private memory after it, MB', privateMegabytes(service));
    const cpuBefore = cpuMicroseconds(service);
    note("A year's chart, with its thread's start, ms (goal: at most 300)", await answerMs(chart('year')));
    note('Its CPU time, over all threads, ms', (cpuMicroseconds(service) - cpuBefore) / 1000);
    note("A year's chart again, ms", await answerMs(chart('year')));
    note("A day's chart from full records, ms", await answerMs(chart('day')));
    note('Private memory while charts are open, MB', privateMegabytes(service));
    const charts = Promise.all([answerMs(chart('year')), answerMs(chart('day'))]);
    note('Longest wait for /healthz during both charts, ms', await longestStallMs(charts));
    await kill(service);
  }
} finally {
  await rig.close();
}
console.log(`Medians of ${STARTS} starts, with ${ROOMS} rooms and a year of history.`);
for (const [measure, values] of figures)
  console.log(`${measure}: ${values.sort((a, b) => a - b)[STARTS >> 1]?.toFixed(1)}`);
