import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { type Browser, chromium } from 'playwright-core';
import { DAY_MS, HOUR_MS, isoTime } from '../../src/time/clock.ts';
import { SPANS } from '../../src/web/spans.ts';
import { recordLongHistory } from './long-history.ts';
import { privateMegabytes, type Rig } from './rig.ts';
import { simulatedSite } from './sites.ts';
import { amount, percentile, type Row } from './table.ts';

const INPUTS = [
  { roomCount: 12, days: 365 },
  { roomCount: 120, days: 365 },
  { roomCount: 12, days: 3650 },
];
const ADDRESS = 'http://127.0.0.1:18080/';
const SETTLE_MS = 3000;
const TRIES = 5;
const PASSWORD = 'benchmark';
const YEAR_CHART = 'api/chart?room=r5&span=year';
const SLOWEST_YEAR_CHART_MS = 300;

/** Each view's address, and what shows that it is complete. */
const VIEWS = {
  Rooms: ['', '.rooms li'],
  'A room': ['#room?room=r5', '[aria-busy="false"] canvas'],
  Display: ['#display?room=r5', '.verdict'],
  Engineers: ['#engineers', '.diagram circle'],
} as const;

type Figures = Map<string, { value: number; unit: string }>;

/** Every route and view. A row's three figures are for 12 rooms with a year of history, 120 rooms, and ten years. */
export async function webRows(rig: Rig): Promise<Row[]> {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu'] });
  const results: Figures[] = [];
  try {
    for (const input of INPUTS) results.push(await measure(rig, browser, input));
  } finally {
    await browser.close();
  }
  return [...(results[0] ?? [])].map(([name, { value, unit }]) => {
    const hasGoal = /span=year|ranking/.test(name);
    return {
      measure: `${name}: usual, 120 rooms, ten years`,
      figure: results.map((figures) => amount(figures.get(name)?.value ?? Number.NaN, unit)).join(', '),
      goal: hasGoal ? `usual under ${SLOWEST_YEAR_CHART_MS} ms` : 'none',
      isMet: !hasGoal || value < SLOWEST_YEAR_CHART_MS,
    };
  });
}

async function measure(
  rig: Rig,
  browser: Browser,
  { roomCount, days }: (typeof INPUTS)[number],
): Promise<Figures> {
  const figures: Figures = new Map();
  const note = (name: string, value: number, unit = 'ms'): void => void figures.set(name, { value, unit });
  await recordLongHistory(join(rig.folder, 'web'), roomCount, days);
  const web = {
    port: Number(new URL(ADDRESS).port),
    controlPasswordFile: rig.writeFile('password.txt', PASSWORD),
  };
  const site = { ...JSON.parse(simulatedSite(roomCount)), mqtt: { url: rig.url }, web };
  const service = rig.run(rig.writeFile('web.json', JSON.stringify(site)), 'web');
  await pause(SETTLE_MS);

  note('Private memory before the first request', privateMegabytes(service), 'MB');
  note('The first request, which loads the server', await answerMs('api/rooms'));
  note(`\`/${YEAR_CHART}\`, starting its thread`, await answerMs(YEAR_CHART));
  for (const [name, path, body] of requests()) note(name, await medianOf(() => answerMs(path, body)));
  note('Private memory with charts open', privateMegabytes(service), 'MB');
  const reads = [YEAR_CHART, 'api/chart?room=r5', 'api/why?room=r5'].map((path) => answerMs(path));
  note('Longest wait for `/healthz` during charts and `why`', await longestStallMs(Promise.all(reads)));
  for (const [name, [hash, shown]] of Object.entries(VIEWS))
    note(`View "${name}"`, await medianOf(() => viewMs(browser, hash, shown)));

  await rig.stopPrograms();
  rmSync(join(rig.folder, 'web'), { recursive: true });
  return figures;
}

function requests(): [name: string, path: string, body?: object][] {
  const paths = [
    ...['healthz', 'metrics', 'api/rooms'],
    ...['rooms', 'details', 'engines'].map((route) => `api/${route}?room=r5`),
    ...Object.keys(SPANS).map((span) => `api/chart?room=r5&span=${span}`),
  ];
  const dateAt = (daysAgo: number): string => isoTime(Date.now() - daysAgo * DAY_MS).slice(0, 10);
  const whyAt = (hoursAgo: number): string =>
    `api/why?room=r5&at=${isoTime(Date.now() - hoursAgo * HOUR_MS)}`;
  return [
    ...paths.map((path): [string, string] => [`\`/${path}\``, path]),
    ['`/api/ranking` of a year', `api/ranking?from=${dateAt(364)}&to=${dateAt(0)}`],
    ['`/api/why` in a lesson', whyAt(18)],
    ['`/api/why` at night, long after a move', whyAt(2)],
    ['`/api/session`', 'api/session', { password: PASSWORD }],
    ['`/api/command`', 'api/command?room=r6', { quiet: true, minutes: 5 }],
  ];
}

async function medianOf(takeMs: () => Promise<number>): Promise<number> {
  const timesMs: number[] = [];
  while (timesMs.length < TRIES) timesMs.push(await takeMs());
  return percentile(timesMs, 50);
}

async function answerMs(path: string, body?: object): Promise<number> {
  const startMs = performance.now();
  const response = await fetch(ADDRESS + path, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${PASSWORD}`, 'content-type': 'application/json' },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${path}: ${text}`);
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

/** From the start of navigation, with nothing cached, to the frame in which `shown` appears. */
async function viewMs(browser: Browser, hash: string, shown: string): Promise<number> {
  const page = await browser.newPage({ extraHTTPHeaders: { authorization: `Bearer ${PASSWORD}` } });
  try {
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
