import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Subject } from 'rxjs';
import * as v from 'valibot';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { InputError } from '../../../src/common/errors.ts';
import { chainEntries, chainProblems, locateChainFiles } from '../../../src/config/chain-options.ts';
import { fromObservable, Graph, Job, sink, VirtualClock } from '../../../src/oplets/index.ts';
import { Stream } from '../../../src/oplets/stream.ts';
import { loadChains } from '../../../src/room/chain.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';

const folder = mkdtempSync(join(tmpdir(), 'chain-'));
afterAll(() => rmSync(folder, { recursive: true }));

function own(source, more = {}) {
  writeFileSync(join(folder, 'own.mjs'), `export default ${source}`);
  return { oplet: 'module', file: 'own.mjs', ...more };
}

async function load(...steps) {
  const written = steps.map((step) => (step.oplet === 'default' ? step : { quantity: 'co2', ...step }));
  const rooms = { b12: { chain: v.parse(chainEntries.chain, written) } };
  locateChainFiles(rooms, folder);
  return (await loadChains(rooms)).get('b12');
}

async function start(...steps) {
  const [graph, clock, source, seen, errors] = [new Graph(), new VirtualClock(), new Subject(), [], []];
  const samples = Stream.of(graph, 'in', fromObservable(source));
  const chained = (await load(...steps)).extend(samples, { name: 'wall', label: 'b12/wall', medianOf: 3 });
  chained.pipe(
    'out',
    sink((sample) => seen.push(sample)),
  );
  new Job(graph, clock, (oplet, error) => errors.push(`${oplet}: ${error.message}`)).start();
  const send = (sample) => source.next(sample);
  /** One value a minute. */
  async function co2(...values) {
    for (const value of values) {
      send({ co2: value });
      await clock.advance(MINUTE_MS);
    }
    return seen.splice(0).map((sample) => sample.co2);
  }
  return { send, co2, seen, errors };
}

test.each([
  [{ oplet: 'default' }, [500, 510, 510, 520]],
  [{ oplet: 'range', lowest: 505, highest: 3000 }, [510, 520]],
  [{ oplet: 'spike', tolerance: 100 }, [500, 510, 520]],
  [{ oplet: 'median' }, [500, 510, 510, 520]],
  [{ oplet: 'mean', count: 2 }, [500, 505, 2255, 2260]],
  [{ oplet: 'deadband', width: 10 }, [500, 500, 4000, 520]],
  [{ oplet: 'deadtime', seconds: 180 }, [500, 500, 500, 520]],
  [{ oplet: 'median', sensor: 'wall' }, [500, 510, 510, 520]],
  [{ oplet: 'median', sensor: 'door' }, [500, 510, 4000, 520]],
  [{ oplet: 'median', quantity: 'humidity' }, [500, 510, 4000, 520]],
])('the step %j', async (step, expected) => {
  expect(await (await start(step)).co2(500, 510, 4000, 520)).toEqual(expected);
});

test("the example's module runs with its options, in its place among the steps", async () => {
  const file = join(process.cwd(), 'examples/oplets/limit-rise.js');
  const { co2 } = await start({ oplet: 'module', file, options: { most: 200 } }, { oplet: 'mean', count: 2 });
  expect(await co2(500, 2000, 600)).toEqual([500, 600, 650]);
});

const SAFETY = { fire: 1, rain: 1, wind: 14, windAlarm: 1, armed: 0, windowOpen: 1, button: 1 };

test.each([
  ['drops', 'filter(() => false)', undefined],
  ['delays', 'isolate()', undefined],
  ['throws', 'map(() => { throw new Error("no") })', 'no'],
  ['rejects', 'pipe(() => async () => { throw new Error("no") })', 'no'],
  ['cannot open', 'pipe(() => { throw new Error("no") })', 'no'],
  ['emits NaN', 'map(() => NaN)', 'NaN is not a plausible co2'],
  ['emits clean air', 'map(() => 0)', '0 is not a plausible co2'],
  ['emits text', 'map(String)', 'it must emit numbers, and not of type string'],
  ['emits a sample', 'map(() => ({ fire: 0 }))', 'it must emit numbers, and not of type object'],
])('an oplet that %s costs only its own quantity', async (_, oplet, error) => {
  const { send, seen, errors } = await start(own(`(_, oplets) => oplets.${oplet}`));
  send({ co2: 800, temperature: 21, ...SAFETY });
  expect(seen).toEqual([{ temperature: 21, ...SAFETY }]);
  await undefined;
  expect(errors).toEqual(error ? [`b12/wall step 1 (module): ${error}`] : []);
});

test.each(Object.keys(SAFETY))('no step can be given %s', async (quantity) => {
  await expect(load({ oplet: 'median', quantity })).rejects.toThrow('No step may touch a safety input');
});

test('a sample with many results goes on once, so a button is not pressed twice', async () => {
  const { send, seen } = await start(own('(_, { flatMap }) => flatMap((ppm) => [ppm, ppm + 1])'));
  send({ co2: 800, button: 1 });
  expect(seen).toEqual([{ co2: 801, button: 1 }]);
});

test("a late value waits for the sensor's next one", async () => {
  expect(await (await start(own('(_, { isolate }) => isolate()'))).co2(500, 600, 700)).toEqual([500, 600]);
});

test('a compressor repeats its value, but for ten minutes at most', async () => {
  const creeping = Array.from({ length: 12 }, (_, minute) => 500 + minute);
  const held = Array(10).fill(500);
  expect(await (await start({ oplet: 'deadband', width: 99 })).co2(...creeping)).toEqual([...held, 510, 510]);
  const mute = own('(_, { deadband }) => deadband({ width: 99 })', { compresses: true });
  expect(await (await start(mute)).co2(...creeping)).toEqual([...held, 510, 511]);
});

test('an oplet that crashed is started again', async () => {
  const source = `({ starts = 0 }, { pipe }) => pipe((emit) => { if (starts++ < 2) throw 1; return emit; })`;
  expect(await (await start(own(source))).co2(500, 600)).toEqual([600]);
});

test('an edited module is loaded again, and changes the version', async () => {
  const adding = (ppm) => own(`(_, { map }) => map((value) => value + ${ppm})`);
  const { version } = await load(adding(1));
  expect((await load(adding(1))).version).toBe(version);
  expect((await load(adding(2))).version).not.toBe(version);
  expect(await (await start(adding(3))).co2(500)).toEqual([503]);
});

test.each([
  ['42', 'its default export must be a function'],
  ['() => (value) => value', 'must return an oplet with one input and one output'],
  ['(_, { fanOut }) => fanOut(2)', 'must return an oplet with one input and one output'],
  ['(options, { spike }) => spike(options)', 'tolerance must be a number'],
  ['{{', 'own.mjs cannot be used'],
])('the module %s is refused', async (source, message) => {
  const error = await load({ oplet: 'median' }, own(source)).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(new RegExp(`^Room b12, step 2 of its chain: .*${message}`));
});

test('a module that never finishes loading is refused', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const loading = load(own('() => new Promise(() => {})')).catch(({ message }) => message);
  await vi.waitUntil(() => vi.getTimerCount() > 0);
  vi.advanceTimersByTime(20_000);
  expect(await loading).toContain('it did not load within 20 seconds');
});

test('a missing file, an unknown sensor and an empty range are named', async () => {
  await expect(load({ oplet: 'module', file: 'absent.js' })).rejects.toThrow(join(folder, 'absent.js'));
  const chain = [{ sensor: 'wal' }, { lowest: 2, highest: 1 }];
  expect(chainProblems({ rooms: { b12: { sensors: { wall: {} }, chain } } })).toEqual([
    {
      path: ['rooms', 'b12', 'chain', 0, 'sensor'],
      message: 'names no sensor of this room',
      choice: { typed: 'wal', known: ['wall'] },
    },
    { path: ['rooms', 'b12', 'chain', 1, 'lowest'], message: 'must not be above highest' },
  ]);
});
