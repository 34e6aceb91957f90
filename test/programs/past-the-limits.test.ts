import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CASEMENT, Installation, mqttRoom } from '../support/installation.ts';
import { ROOT } from '../support/observer.ts';
import { outputOf, Program, temporaryFolder } from '../support/processes.ts';

const MEGABYTE = 2 ** 20;
/** The kernel ends a process that passes the first two, and Node one that passes the third. */
const CAPS = ['prlimit', '--cpu=10', `--data=${1024 * MEGABYTE}`];
const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=128' };

const GOOD_ROWS = `time,co2\n${'2027-01-11 08:00,500\n'.repeat(1000)}`;

const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
const named = (count: number, value: (index: number) => unknown) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index}`, value(index)]));
const sensor = { driver: 'simulated' };
const site = (rooms: object) => JSON.stringify({ rooms });
const model = (places: string[], transitions: object) => JSON.stringify({ name: 'M', places, transitions });

const listOf = (length: number, item: (index: number) => unknown) =>
  Array.from({ length }, (_, index) => item(index));
const dateOf = (index: number) => new Date(Date.UTC(2090, 0, 1 + index)).toISOString().slice(0, 10);
const timeOf = (minute: number) => new Date(minute * 60_000).toISOString().slice(11, 16);
const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];
const schedule = listOf(200, (index) => ({ days: DAYS, from: timeOf(7 * index), to: timeOf(7 * index + 3) }));
const holidays = listOf(1000, (index) => ({ from: dateOf(index) }));
const exceptions = listOf(1000, (index) => ({ date: dateOf(index), from: '08:00', to: '09:00' }));

/** The room `lab`, and others from one template. */
function fromTemplate(template: object, count = 1999, room: object = {}) {
  return {
    templates: { usual: { sensors: { desk: { driver: 'mqtt', topic: 'sensors/rest' } }, ...template } },
    rooms: { lab: mqttRoom('lab'), ...named(count, () => ({ template: 'usual', ...room })) },
  };
}
const templated = (template: object, room?: object) => () =>
  JSON.stringify(fromTemplate(template, 1999, room));
const moduleStep = (options: object) => ({ oplet: 'module', quantity: 'co2', file: 'step.js', options });

async function startOnSmallHeap(site?: object, caps: string[] = []) {
  const installation = new Installation(site);
  installation.wrapper = caps;
  Object.assign(installation.env, SMALL_HEAP);
  const reload = async (next: object) => {
    installation.configure({ cycleSeconds: 60, ...next });
    const program = installation.ask('reload');
    return { code: await program.exited, stderr: program.stderr };
  };
  return { installation, reload, ...(await installation.startObserved()) };
}

/** Forty tokens that each move by themselves have 2^40 markings. */
function explodingModel() {
  const [idle, done] = ['', 'done'].map((suffix) =>
    Object.keys(named(40, () => 0)).map((name) => name + suffix),
  );
  const all = (places: string[]) => Object.fromEntries(places.map((place) => [place, 1]));
  return model([...idle, ...done], {
    fork: { from: 'Created', to: all(idle) },
    ...named(40, (index) => ({ from: idle[index], to: done[index] })),
    join: { from: all(done), to: 'Terminated' },
  });
}

// A number stands for a file of that many zero bytes.
test.for([
  ['check', 'a 2 GB site file', () => 2048 * MEGABYTE, /4 MB/],
  ['check', 'a million levels', () => `{"rooms":${nested(1_000_000)}}`, /nested|deep/],
  ['check', '20,000 rooms', () => site(named(20_000, () => ({ sensors: { sensor } }))), /2,?000/],
  ['check', '50,000 sensors in a room', () => site({ lab: { sensors: named(50_000, () => sensor) } }), /32/],
  ['check', '100,000 unknown keys', () => JSON.stringify(named(100_000, () => 0)), /not a known/],
  ['check', 'a million values', () => JSON.stringify({ holidays: listOf(1e6, () => 0) }), /300,000 values/],
  [
    'check',
    '250,000 empty holidays',
    () => JSON.stringify({ holidays: listOf(250_000, () => ({})) }),
    /missing/,
  ],
  ['check', 'a million lines of slips', () => `{${'x\n'.repeat(1e6)}}`, /at least 100 errors/],
  ['check', 'a path of 3 MB', () => JSON.stringify({ history: { archiveFolder: 'x'.repeat(3e6) } }), /4096/],
  ['check', 'a template of unknown keys', templated(named(100_000, () => 0)), /usual\.n0 is not a known/],
  ['check', 'unknown keys deep in a template', templated({ comfort: named(90, () => 0) }), /has 90 errors/],
  [
    'check',
    'a template of wrong holidays',
    templated({ schedule, holidays: listOf(1000, () => 0) }),
    /holidays\[0]/,
  ],
  ['check', 'a template of 32 sensors', templated({ sensors: named(32, () => sensor) }), /12,000 sensors/],
  ['check', 'a template of 16 windows', templated({ windows: named(16, () => sensor) }), /12,000 sensors/],
  [
    'check',
    'a template of 16 steps',
    templated({ chain: listOf(16, () => ({ oplet: 'default' })) }),
    /12,000/,
  ],
  [
    'check',
    'a template of long text',
    templated({ chain: [moduleStep({ a: 'x'.repeat(3e6) })] }),
    /4,000,000/,
  ],
  ['check', 'a template of many values', templated({ chain: [moduleStep(named(1e5, () => 0))] }), /300,000/],
  [
    'check',
    'rooms that miss 50,000 templates',
    () => JSON.stringify({ ...fromTemplate({}), templates: named(50_000, () => ({})) }),
    /2000 templates/,
  ],
  ['report', 'a 2 GB recording', () => 2048 * MEGABYTE, /1 GB|1,?000 MB/],
  ['report', 'a row of 50 MB', () => `${GOOD_ROWS}${'9'.repeat(50 * MEGABYTE)}`, /64/],
  [
    'report',
    'a quote that never ends',
    () => `${GOOD_ROWS}"${'2027-01-11 08:00,500\n'.repeat(1e6)}`,
    /quote/,
  ],
  ['report', '20,000 columns', () => `time,co2${',x'.repeat(20_000)}\n2027-01-11 08:00,500\n`, /1,?000/],
  ['lifecycle check', 'a 2 GB model', () => 2048 * MEGABYTE, /1 MB/],
  ['lifecycle check', '400,000 levels', () => nested(400_000), /nested|deep/],
  ['lifecycle check', '10,000 places', () => model(Object.keys(named(10_000, () => 0)), {}), /200/],
  ['lifecycle check', 'a trillion markings', explodingModel, /10,?000/],
])('%s refuses %s', async ([command, , contentsOf, cause]) => {
  const path = join(temporaryFolder(), 'input');
  const contents = contentsOf();
  writeFileSync(path, typeof contents === 'number' ? '' : contents);
  if (typeof contents === 'number') truncateSync(path, contents);
  const program = new Program([...CAPS, ...CASEMENT, ...command.split(' '), path], { env: SMALL_HEAP });
  expect(await program.exited).toBe(2);
  const output = program.stdout + program.stderr;
  expect(output).toMatch(cause);
  expect(output.length).toBeLessThan(30_000);
});

test('the service outlives huge and deep messages, and goes on answering', async () => {
  const { observer } = await startOnSmallHeap({}, CAPS);
  const deep = nested(30_000);
  for (const payload of [deep, `{"co2":${deep}}`, `{"co2":1800,"pad":"${'x'.repeat(65 * 1024)}"}`])
    await observer.publish('sensors/lab', payload);
  await observer.publish(`${ROOT}/rooms/lab/set`, { id: 'huge', window: 1, pad: 'x'.repeat(65 * 1024) });
  for (const payload of [deep, `{"window":${deep}}`, `{"id":${deep}}`])
    expect(await observer.command(payload)).toMatchObject({ id: null, ok: false });
  expect(await observer.nextState()).toMatchObject({ co2: null, mode: 'fallback' });
  expect(await observer.command({ id: 'a1', window: 1 })).toEqual({ id: 'a1', ok: true });
});

test.for([
  ["a template's calendars", fromTemplate({ schedule, quiet: schedule, holidays, exceptions })],
  ["the site's holidays", { ...fromTemplate({ schedule }, 1999, { exceptions: [exceptions[0]] }), holidays }],
])('2,000 rooms that share %s are reloaded, saved and reported on', async ([, large]) => {
  const { installation, reload, observer } = await startOnSmallHeap();
  for (const _ of ['new', 'again'])
    expect(await reload({ ...large, cycleSeconds: 3 })).toMatchObject({ code: 0 });
  await observer.nextRecord();
  expect(await observer.command({ id: 'a1', window: 1 })).toEqual({ id: 'a1', ok: true });
  const report = await outputOf([
    ...CASEMENT,
    'report',
    '--json',
    '--room',
    'n7',
    '--data',
    installation.data,
  ]);
  expect(Object.keys(JSON.parse(report).rooms)).toEqual(['n7']);
});

test.for([
  ['unknown keys', fromTemplate(named(100_000, () => 0)), /not a known key/],
  ['too many sensors', fromTemplate({ sensors: named(32, () => sensor) }), /12,000 sensors/],
  ['more than its heap holds', fromTemplate({ sensors: named(5, () => sensor) }), /MB of memory/],
])('a reload of %s is refused, and the old site stays in force', async ([, wrong, cause]) => {
  const { reload, observer } = await startOnSmallHeap({}, CAPS);
  expect(await reload(wrong)).toEqual({ code: 2, stderr: expect.stringMatching(cause) });
  await observer.publish('sensors/lab', { co2: 1800 });
  await observer.stateBecomes({ co2: 1800 });
  expect(observer.states('n0')).toEqual([]);
});

test('a reload counts the sensors that it replaces, and not those that it keeps', async () => {
  const { reload } = await startOnSmallHeap();
  const outputs = { window: sensor, heating: sensor };
  expect(await reload(fromTemplate(outputs))).toMatchObject({ code: 0 });
  const replaced = await reload(fromTemplate({ ...outputs, sensors: { sensor } }));
  expect(replaced).toEqual({ code: 2, stderr: expect.stringContaining('MB of memory') });
  expect(await reload(fromTemplate({ ...outputs, volumeM3: 200 }))).toMatchObject({ code: 0 });
});

// This keeps the service's estimate of its memory honest.
test.for([
  ['sensors', { sensors: named(8, (index) => ({ driver: 'mqtt', topic: `sensors/${index}` })) }],
  ['windows', { windows: named(5, () => sensor), heating: sensor, fan: sensor, indicator: sensor, schedule }],
  ['steps', { chain: listOf(8, () => ({ oplet: 'median', quantity: 'co2', count: 60 })) }],
  ['rooms', { sensors: { sensor, other: sensor }, window: sensor, heating: sensor, schedule }],
])('the service outlives the most %s that it accepts', { timeout: 120_000 }, async ([, template]) => {
  const { reload, observer } = await startOnSmallHeap();
  let count = 1999;
  for (; (await reload({ ...fromTemplate(template, count), cycleSeconds: 3 })).code === 2; )
    count = Math.floor(count * 0.9);
  expect(count).toBeLessThan(1999);
  await observer.nextRecord();
  await observer.nextRecord();
  expect(await observer.command({ id: 'a1', window: 1 })).toEqual({ id: 'a1', ok: true });
});

test('wind shuts a window while a reload is still reading its file', async () => {
  const outdoor = { sensors: { roof: { driver: 'mqtt', topic: 'weather' } } };
  const { installation, observer } = await startOnSmallHeap({ outdoor });
  await observer.command({ id: 'a1', window: 1 });
  const text = readFileSync(installation.config);
  rmSync(installation.config);
  await outputOf(['mkfifo', installation.config]);
  const reload = installation.ask('reload');
  // A pipe opens once the service has begun to read it.
  const pipe = await open(installation.config, 'w');
  await observer.publish('weather', { wind: 25 });
  await observer.stateBecomes({ window: 0, mode: 'safety' });
  await pipe.writeFile(text).finally(() => pipe.close());
  expect(await reload.exited).toBe(0);
});
