import { lastValueFrom, of, toArray } from 'rxjs';
import { describe, expect, test } from 'vitest';
import {
  collapse,
  contents,
  max,
  metered,
  Period,
  Permits,
  queued,
  summary,
} from '../../../src/oplets/index.ts';
import { bench, collect, through, upTo } from './support.ts';

const GRAPHS = {
  plain: () => [],
  collapsed: () => [collapse],
  metered: () => [metered()],
  queued: () => [queued()],
  'queued tightly': () => [queued({ capacity: 1 })],
  'metered, then collapsed': () => [metered(), collapse],
};

describe.each(Object.entries(GRAPHS))('a graph that is %s', (_, rewrites) => {
  const pipe = (build, tuples) => through(build, tuples, rewrites());

  test('filters, maps, expands and peeks, in order', async () => {
    const peeked = [];
    const build = (flow) =>
      flow
        .filter((n) => n !== 2)
        .peek((n) => peeked.push(n))
        .map((n) => (n === 3 ? undefined : n * 10))
        .flatMap((n) => (n === 40 ? undefined : [n, n + 1]));
    expect(await pipe(build, upTo(5))).toEqual([0, 1, 10, 11]);
    expect(peeked).toEqual([0, 1, 3, 4]);
  });

  test('carries every value but undefined', async () => {
    const tuples = [null, false, 0, '', Number.NaN];
    expect(await pipe((flow) => flow.map((each) => each).peek(() => false), tuples)).toEqual(tuples);
  });

  test('runs a long chain', async () => {
    const build = (flow) => upTo(150).reduce((chain) => chain.map((n) => n + 1), flow);
    expect(await pipe(build, [0, 1])).toEqual([150, 151]);
  });

  test('loses one tuple to each exception, and counts it against the oplet that threw', async () => {
    const { input, run, errors } = bench(rewrites());
    const [flow, send] = input();
    const refusing = (bad) => (n) => {
      if (n === bad) throw new Error(`no ${n}`);
      return n;
    };
    const seen = [];
    flow
      .map(refusing(1))
      .filter(refusing(2))
      .peek(refusing(3))
      .map(refusing(4))
      .peek(async (n) => refusing(7)(n), 'async peek')
      .sink((n) => seen.push(refusing(5)(n)));
    const job = run();
    await send(1, 2, 3, 4, 5, 6, 7, 1);
    expect(seen).toEqual([6, 7]);
    expect(Object.fromEntries(job.errorCounts)).toEqual({
      map: 2,
      filter: 1,
      peek: 1,
      'map 2': 1,
      sink: 1,
      'async peek': 1,
    });
    expect(errors).toContain('map 2: no 4');
    expect(job.health).toMatchObject({ isHealthy: true, errors: 7 });
  });

  test("fans out to each user of a flow, and one branch's exception spares the others", async () => {
    const { input, run } = bench(rewrites());
    const [flow, send] = input();
    const doubled = flow.map((n) => n * 2);
    doubled.sink(() => JSON.parse('{'));
    const branches = [collect(doubled), collect(doubled.map((n) => n + 1)), collect(doubled)];
    run();
    await send(1, 2);
    expect(branches).toEqual([
      [2, 4],
      [3, 5],
      [2, 4],
    ]);
  });

  test('splits, leaves a port unconnected, and unites', async () => {
    const { input, run, errors } = bench(rewrites());
    const [flow, send] = input();
    const [zero, , two] = flow.split(3, (n) => n);
    const seen = collect(zero.union(two.map(String)));
    run();
    for (const n of [2, 1, -1, 0, 3, 2]) await send(n);
    expect(seen).toEqual(['2', 0, '2']);
    expect(errors).toEqual(['split: There is no output 3: they run from 0 to 2']);
  });

  test('joins the latest tuples that are young enough', async () => {
    const { input, run, clock } = bench(rewrites());
    const [[left, sendLeft], [right, sendRight]] = [input(), input()];
    const seen = collect(left.joinLatest([right], { maxAgeMs: 100 }));
    run();
    await sendLeft('a');
    await clock.advance(100);
    await sendRight(1);
    await clock.advance(1);
    await sendRight(2);
    expect(seen).toEqual([
      ['a', undefined],
      ['a', 1],
      [undefined, 2],
    ]);
  });

  test('polls on a period that can be changed', async () => {
    const { topology, run, clock } = bench(rewrites());
    const period = new Period(100);
    const seen = collect(topology.periodic(period, () => clock.monotonicMs()));
    run();
    await clock.advance(250);
    period.ms = 10;
    await clock.advance(25);
    expect(seen).toEqual([100, 200, 260, 270]);
  });

  test('converts from and to rxjs, with completion', async () => {
    const { topology, run, clock } = bench(rewrites());
    const doubled = topology.fromObservable(of(1, 2, 3)).map((n) => n * 2);
    const all = lastValueFrom(doubled.toObservable().pipe(toArray()));
    await Promise.all([run().finish(), clock.advance(0)]);
    expect(await all).toEqual([2, 4, 6]);
  });

  test('keeps state through sensor filters and windows, and flushes it at a stop', async () => {
    const build = (flow) =>
      flow
        .range({ lowest: 1 })
        .deadband({ width: 1 })
        .sliding({ count: 2 }, summary(Number, { max }))
        .map((each) => each.max)
        .batch({ count: 3 }, contents())
        .map(({ tuples }) => tuples);
    expect(await pipe(build, [0, 5, 6, 9, 3, 1])).toEqual([[5, 9, 9], [3]]);
  });

  test('slows an iterable to the pace of a gate, and loses nothing', async () => {
    const { topology, run, clock, errors } = bench(rewrites());
    const permits = new Permits(2);
    const seen = collect(topology.fromIterable(upTo(50)).map(String).gate(permits, { capacity: 5 }));
    run();
    await clock.advance(0);
    expect(seen).toEqual(['0', '1']);
    permits.release(48);
    await clock.advance(0);
    expect([seen, errors]).toEqual([upTo(50).map(String), []]);
  });

  test('holds tuples while paused, and passes them on in order', async () => {
    const { input, run } = bench(rewrites());
    const [flow, send] = input();
    const seen = collect(flow.map((n) => -n));
    const job = run();
    await send(1);
    job.pause();
    await send(2, 3);
    expect([job.state, seen]).toEqual(['paused', [-1]]);
    job.resume();
    await send(4);
    job.stop();
    await send(5);
    expect([job.state, seen]).toEqual(['stopped', [-1, -2, -3, -4]]);
  });
});
