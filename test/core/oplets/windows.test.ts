import fc from 'fast-check';
import { expect, test } from 'vitest';
import { contents, deviation, max, mean, median, min, slope, summary } from '../../../src/oplets/index.ts';
import { RunningMedian } from '../../../src/oplets/median.ts';
import { bench, collect, through, upTo } from './support.ts';

const brief = (flow) => flow.map(({ key, tuples }) => `${key}:${tuples.join()}`);
const key = (text) => text[0];

async function timed(build, schedule) {
  const { input, run, clock, errors } = bench();
  const [flow, send] = input();
  const seen = collect(brief(build(flow)).map((text) => `${clock.monotonicMs()} ${text}`));
  run();
  for (const [atMs, ...tuples] of schedule) {
    await clock.advance(atMs - clock.monotonicMs());
    await send(...tuples);
  }
  return [...seen, ...errors];
}

test('a sliding count window keeps keys apart', async () => {
  const seen = await timed(
    (flow) => flow.sliding({ count: 2, key }, contents()),
    [[0, 'a1', 'b1', 'a2', 'a3']],
  );
  expect(seen).toEqual(['0 a:a1', '0 b:b1', '0 a:a1,a2', '0 a:a2,a3']);
});

test('a sliding time window holds what is younger than its duration', async () => {
  const schedule = [
    [0, 'a1'],
    [99, 'a2', 'b1'],
    [100, 'a3'],
    [500, 'a4'],
  ];
  const seen = await timed((flow) => flow.sliding({ durationMs: 100, key }, contents()), schedule);
  expect(seen).toEqual(['0 a:a1', '99 a:a1,a2', '99 b:b1', '100 a:a2,a3', '500 a:a4']);
});

test('a batch ends at its count or at its duration, by key', async () => {
  const schedule = [[0, 'a1'], [10, 'b1', 'a2', 'a3'], [50, 'a4', 'b2'], [1000]];
  const batches = (options) => timed((flow) => flow.batch({ ...options, key }, contents()), schedule);
  expect(await batches({ count: 3 })).toEqual(['10 a:a1,a2,a3']);
  expect(await batches({ durationMs: 100 })).toEqual(['100 a:a1,a2,a3,a4', '110 b:b1,b2']);
  expect(await batches({ count: 3, durationMs: 100 })).toEqual(['10 a:a1,a2,a3', '110 b:b1,b2', '150 a:a4']);
});

test('with too many keys the quietest goes: a batch ends early, and a live sliding window is counted', async () => {
  const options = { durationMs: 100, key, mostKeys: 2 };
  const crowd = [0, 'a1', 'b1', 'a2', 'c1'];
  expect(await timed((flow) => flow.batch(options, contents()), [crowd])).toEqual(['0 b:b1']);
  expect((await timed((flow) => flow.sliding(options, contents()), [crowd, [200, 'd1']])).slice(4)).toEqual([
    '200 d:d1',
    'sliding: A window was forgotten, since there are over 2 keys',
  ]);
});

const ALL = { min, max, mean, median, deviation, slope };
const sum = (values) => values.reduce((total, value) => total + value, 0);

function byDefinition(points) {
  const values = points.map(({ value }) => value).sort((a, b) => a - b);
  const { length } = points;
  const middle = sum(values) / length;
  const middleMs = sum(points.map(({ atMs }) => atMs)) / length;
  const spreadMs = sum(points.map(({ atMs }) => (atMs - middleMs) ** 2));
  return {
    min: values[0],
    max: values.at(-1),
    mean: middle,
    median: (values[(length - 1) >> 1] + values[length >> 1]) / 2,
    deviation: length > 1 ? Math.sqrt(sum(values.map((value) => (value - middle) ** 2)) / (length - 1)) : 0,
    slope: (1000 * sum(points.map(({ atMs, value }) => (atMs - middleMs) * (value - middle)))) / spreadMs,
  };
}

test('every statistic agrees with its definition as the window slides', async () => {
  const value = fc.oneof(fc.integer({ min: -3, max: 3 }), fc.double({ min: -1e4, max: 1e4, noNaN: true }));
  const values = fc.array(value, { size: 'large', maxLength: 90 });
  const property = fc.asyncProperty(values, fc.integer({ min: 1, max: 25 }), async (list, count) => {
    const points = list.map((value, index) => ({ value, atMs: 1.8e12 + 700 * index }));
    const aggregate = summary(
      ({ value }) => value,
      ALL,
      ({ atMs }) => atMs,
    );
    const results = await through((flow) => flow.sliding({ count }, aggregate), points);
    expect(results).toHaveLength(points.length);
    for (const [index, result] of results.entries()) {
      const inWindow = points.slice(Math.max(0, index + 1 - count), index + 1);
      for (const [name, expected] of Object.entries(byDefinition(inWindow))) {
        if (Number.isNaN(expected)) expect(result[name]).toBeUndefined();
        else expect(result[name]).toBeCloseTo(expected, 2);
      }
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a slope is per second of arrival time by default', async () => {
  const { topology, run, clock } = bench();
  const rising = topology.periodic(500, () => clock.monotonicMs() / 100);
  const seen = collect(rising.sliding({ count: 3 }, summary(Number, { slope })).map((each) => each.slope));
  run();
  await clock.advance(1500);
  expect(seen).toEqual([10, 10]);
});

test('a huge value leaves no trace, and NaN costs only its own tuple', async () => {
  const build = (flow) => flow.sliding({ count: 2 }, summary(Number, ALL));
  const results = await through(build, [1e150, 1, Number.NaN, 3]);
  expect(results).toHaveLength(3);
  expect(results[2]).toMatchObject({ count: 2, mean: 2, median: 2, deviation: Math.SQRT2 });
});

test('a wide window costs little more per tuple than a narrow one', async () => {
  const tuples = upTo(60_000).map((n) => n + ((n * 7919) % 5000));
  const cpuFor = async (count) => {
    const before = process.cpuUsage();
    await through((flow) => flow.sliding({ count }, summary(Number, ALL)).filter(() => false), tuples);
    return process.cpuUsage(before).user;
  };
  expect((await cpuFor(20_000)) / (await cpuFor(20))).toBeLessThan(20);
});

test('a median does not hoard the values of a steady rise', () => {
  const middle = new RunningMedian();
  for (const n of upTo(5000)) middle.add(n, 9);
  expect(middle.lower).toBe(4995);
  expect(middle.low.heap.length + middle.high.heap.length).toBeLessThan(50);
});
