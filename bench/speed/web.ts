import { type ChildProcess, execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { type Browser, chromium } from 'playwright-core';
import { hashPassword, passwordFileIn } from '../../src/web/editing/password.ts';
import { bookingsOf, localAlerts, recordAlarms } from './busy-site.ts';
import { recordLongHistory } from './long-history.ts';
import { cpuMicroseconds, privateMegabytes, type Rig } from './rig.ts';
import { simulatedSite } from './sites.ts';
import { amount, percentile, type Row } from './table.ts';
import {
  ADDRESS,
  ask,
  commandExchanges,
  downloadExchanges,
  EDIT_PASSWORD,
  type Exchange,
  editingExchanges,
  PASSWORD,
  readingExchanges,
  startEditing,
} from './web-requests.ts';

const INPUTS = [
  { roomCount: 12, days: 365 },
  { roomCount: 120, days: 365 },
  { roomCount: 12, days: 3650 },
];
const SETTLE_MS = 3000;
/** It gives every room an alarm at once. */
const FIRE_PANEL = { driver: 'mqtt', topic: 'panel', fields: { fire: 'fire' } };
const TRIES = 5;
const YEAR_CHART = 'api/chart?room=r5&span=year';
const MAX_YEAR_CHART_MS = 300;

/** Each view's address, and what shows that it is complete. */
const VIEWS = {
  Rooms: ['', '.rooms li'],
  'A room': ['#room?room=r5', '[aria-busy="false"] canvas'],
  Display: ['#display?room=r5', '.verdict'],
  Alarms: ['#alarms', '.room-links'],
  Evidence: ['#evidence', '.ranking, main .card > p[role="status"]:not(:empty)'],
  'Settings, with the bookings': ['#settings?part=bookings', '.menu li'],
  'Settings, with the week': ['#settings?part=week', '.week li'],
  Engineers: ['#engineers', '.diagram circle'],
} as const;

type Input = (typeof INPUTS)[number];

interface Figure {
  value: number;
  unit: string;
  /** This is the service's CPU time, over all its threads. */
  cpuMs?: number;
}

/** Every route and view. A row's three figures are for 12 rooms with a year of history, 120 rooms, and ten years. */
export async function webRows(rig: Rig): Promise<Row[]> {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] });
  const results: Map<string, Figure>[] = [];
  try {
    for (const input of INPUTS) results.push(await measure(rig, browser, input));
  } finally {
    await browser.close();
  }
  const shown = ({ value, unit, cpuMs }: Figure): string =>
    amount(value, unit) + (cpuMs === undefined ? '' : ` (CPU ${amount(cpuMs, 'ms')})`);
  return [...(results[0] ?? [])].map(([name, { value }]) => {
    const hasGoal = /span=year|ranking/.test(name);
    return {
      measure: `${name}: usual, 120 rooms, ten years`,
      figure: results.map((figures) => shown(figures.get(name) as Figure)).join(', '),
      goal: hasGoal ? `usual under ${MAX_YEAR_CHART_MS} ms` : 'none',
      isMet: !hasGoal || value < MAX_YEAR_CHART_MS,
    };
  });
}

async function measure(rig: Rig, browser: Browser, input: Input): Promise<Map<string, Figure>> {
  const service = await startService(rig, input);
  const figures = new Map<string, Figure>();
  const note = (name: string, value: number, unit = 'ms'): void => void figures.set(name, { value, unit });
  const time = async (exchanges: Exchange[]): Promise<void> => {
    for (const exchange of exchanges) figures.set(exchange.name, await figureOf(service, exchange));
  };

  note('Private memory before the first request', privateMegabytes(service), 'MB');
  note('The first request, which loads the server', await elapsedMs(() => ask('api/rooms')));
  note(`\`/${YEAR_CHART}\`, starting its thread`, await elapsedMs(() => ask(YEAR_CHART)));
  await time(readingExchanges());
  note('Private memory with charts open', privateMegabytes(service), 'MB');
  const reads = [YEAR_CHART, 'api/chart?room=r5', 'api/why?room=r5'].map((path) => ask(path));
  note('Longest wait for `/healthz` during charts and `why`', await longestStallMs(Promise.all(reads)));

  const token = await startEditing();
  for (const [name, [hash, shown]] of Object.entries(VIEWS)) {
    const timesMs: number[] = [];
    while (timesMs.length < TRIES) timesMs.push(await viewMs(browser, hash, shown, token));
    note(`View "${name}"`, percentile(timesMs, 50));
  }

  const edits = editingExchanges(input.roomCount, token);
  await time([...commandExchanges(input.roomCount), ...downloadExchanges(), ...edits]);
  note('Longest wait for `/healthz` during edits', await longestStallMs(runEach(edits)));

  await rig.stopPrograms();
  rmSync(join(rig.folder, 'web'), { recursive: true });
  return figures;
}

async function startService(rig: Rig, { roomCount, days }: Input): Promise<ChildProcess> {
  const dataFolder = join(rig.folder, 'web');
  await recordLongHistory(dataFolder, roomCount, days);
  recordAlarms(dataFolder, 'web', roomCount);
  writeFileSync(passwordFileIn(dataFolder), await hashPassword(EDIT_PASSWORD));
  const site = {
    ...JSON.parse(simulatedSite(roomCount)),
    gateway: 'web',
    outdoor: { sensors: { roof: { driver: 'simulated' }, panel: FIRE_PANEL } },
    mqtt: { url: rig.url },
    web: {
      port: Number(new URL(ADDRESS).port),
      controlPasswordFile: rig.writeFile('password.txt', PASSWORD),
    },
    alerts: await localAlerts(),
    bookings: bookingsOf(roomCount),
  };
  const service = rig.run(rig.writeFile('web.json', JSON.stringify(site, null, 2)), 'web');
  await pause(SETTLE_MS);
  await rig.client.publishAsync(FIRE_PANEL.topic, '{"fire":true}');
  await pause(SETTLE_MS);
  return service;
}

/** The time is a median. The CPU time is a mean, since the kernel counts it in steps of 10 ms. */
async function figureOf(service: ChildProcess, { prepare, run, tries = TRIES }: Exchange): Promise<Figure> {
  const timesMs: number[] = [];
  let microseconds = 0;
  while (timesMs.length < tries) {
    await prepare?.();
    microseconds -= cpuMicroseconds(service);
    timesMs.push(await elapsedMs(run));
    microseconds += cpuMicroseconds(service);
  }
  return { value: percentile(timesMs, 50), unit: 'ms', cpuMs: microseconds / 1000 / tries };
}

async function runEach(exchanges: Exchange[]): Promise<void> {
  for (const { prepare, run } of exchanges) {
    await prepare?.();
    await run();
  }
}

async function elapsedMs(run: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await run();
  return performance.now() - startMs;
}

/** The health check is answered by control's thread, so its longest wait bounds any stall of that thread. */
async function longestStallMs(during: Promise<unknown>): Promise<number> {
  let [isDone, longestMs] = [false, 0];
  const finish = (): void => {
    isDone = true;
  };
  during.then(finish, finish);
  while (!isDone) longestMs = Math.max(longestMs, await elapsedMs(() => ask('healthz')));
  await during;
  return longestMs;
}

/** From the start of navigation, with nothing cached, to the frame in which `shown` appears. */
async function viewMs(browser: Browser, hash: string, shown: string, editingToken: string): Promise<number> {
  const { token } = JSON.parse(await ask('api/session', { password: PASSWORD }));
  const page = await browser.newPage();
  try {
    await page.addInitScript(`localStorage.setItem('casement-token', '${token}');
      sessionStorage.setItem('casement-editing-token', '${editingToken}')`);
    await page.goto(ADDRESS + hash, { waitUntil: 'commit' });
    return await page.evaluate(`(async () => {
      while (!document.querySelector(${JSON.stringify(shown)})) {
        if (performance.now() > 30000) throw new Error('The view did not appear.');
        await new Promise(requestAnimationFrame);
      }
      return performance.now();
    })()`);
  } finally {
    await page.close();
  }
}
