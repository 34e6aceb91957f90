import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CASEMENT, Installation } from '../support/installation.ts';
import { ROOT } from '../support/observer.ts';
import { Program, temporaryFolder } from '../support/processes.ts';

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
  const installation = new Installation();
  installation.wrapper = CAPS;
  Object.assign(installation.env, SMALL_HEAP);
  const { observer } = await installation.startObserved();
  const deep = nested(30_000);
  for (const payload of [deep, `{"co2":${deep}}`, `{"co2":1800,"pad":"${'x'.repeat(65 * 1024)}"}`])
    await observer.publish('sensors/lab', payload);
  await observer.publish(`${ROOT}/rooms/lab/set`, { id: 'huge', window: 1, pad: 'x'.repeat(65 * 1024) });
  for (const payload of [deep, `{"window":${deep}}`, `{"id":${deep}}`])
    expect(await observer.command(payload)).toMatchObject({ id: null, ok: false });
  expect(await observer.nextState()).toMatchObject({ co2: null, mode: 'fallback' });
  expect(await observer.command({ id: 'a1', window: 1 })).toEqual({ id: 'a1', ok: true });
});
