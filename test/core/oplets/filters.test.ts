import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Period } from '../../../src/oplets/index.ts';
import { bench, collect, through, upTo } from './support.ts';

test('range keeps both its ends, and reads a value from any tuple', async () => {
  const build = (flow) => flow.range({ value: (text) => text.length, lowest: 1, highest: 2 });
  expect(await through(build, ['', 'a', 'ab', 'abc'])).toEqual(['a', 'ab']);
});

test('spike drops a lone outlier and follows a lasting step', async () => {
  const values = [500, 505, 5000, 510, 515, 900, 905, 910];
  expect(await through((flow) => flow.spike({ tolerance: 50 }), values)).toEqual([
    500, 505, 510, 515, 905, 910,
  ]);
});

test.each([5000, -5000])('spike drops %d even as the second value', async (outlier) => {
  expect(await through((flow) => flow.spike({ tolerance: 50 }), [500, outlier, 505])).toEqual([500, 505]);
});

test('a moving deadband measures from the last value passed, so a slow drift is seen', async () => {
  expect(await through((flow) => flow.deadband({ width: 2 }), upTo(8))).toEqual([0, 3, 6]);
});

test('a fixed deadband passes the first value, those outside, and the first back inside', async () => {
  const build = (flow) => flow.deadband({ lowest: 10, highest: 20 });
  expect(await through(build, [15, 16, 21, 22, 19, 18, 9])).toEqual([15, 21, 22, 19, 9]);
});

function ticking(build) {
  const { topology, run, clock } = bench();
  const seen = collect(build(topology.periodic(10, () => clock.monotonicMs())));
  run();
  return { seen, clock };
}

test.each([
  ['deadband', { width: 1000 }],
  ['swingingDoor', { maxError: 1 }],
])('%s breaks its longest silence', async (oplet, options) => {
  const { seen, clock } = ticking((flow) => flow[oplet]({ ...options, longestSilenceMs: 30 }));
  await clock.advance(90);
  expect(seen).toEqual([10, 40, 70]);
});

test('deadtime drops tuples for a period that can be changed', async () => {
  const period = new Period(30);
  const { seen, clock } = ticking((flow) => flow.deadtime(period));
  await clock.advance(50);
  period.ms = 20;
  await clock.advance(30);
  expect(seen).toEqual([10, 40, 60, 80]);
});

const door = (maxError) => (flow) =>
  flow.swingingDoor({ maxError, value: ({ value }) => value, timeMs: ({ atMs }) => atMs });

test('a swinging door keeps only the corners of a noisy line', async () => {
  const points = upTo(201).map((atMs) => ({ atMs, value: 10 * Math.abs(atMs - 100) + (atMs % 2) }));
  expect((await through(door(2), points)).map(({ atMs }) => atMs)).toEqual([0, 100, 200]);
});

test('lines between what a swinging door keeps pass within its bound of every point', async () => {
  const move = fc.tuple(fc.integer({ min: -1, max: 20 }), fc.integer({ min: -500, max: 500 }));
  const moves = fc.array(move, { minLength: 1, maxLength: 120, size: 'large' });
  let dropped = 0;
  const property = fc.asyncProperty(moves, fc.integer({ min: 0, max: 12 }), async (list, maxError) => {
    let last = { atMs: 0, value: 0 };
    const points = list.map(([gapMs, change], index) => {
      last = { index, atMs: last.atMs + gapMs, value: last.value + change / 100 };
      return last;
    });
    const kept = await through(door(maxError), points);
    expect([kept[0], kept.at(-1)]).toEqual([points[0], last]);
    for (const [at, to] of kept.slice(1).entries()) {
      const from = kept[at];
      expect(to.index).toBeGreaterThan(from.index);
      for (const { atMs, value } of points.slice(from.index + 1, to.index)) {
        const onLine = from.value + ((to.value - from.value) * (atMs - from.atMs)) / (to.atMs - from.atMs);
        expect(Math.abs(onLine - value)).toBeLessThanOrEqual(maxError + 1e-9);
        dropped += 1;
      }
    }
  });
  await fc.assert(property, { seed: 2, numRuns: 200 });
  expect(dropped).toBeGreaterThan(2000);
});
