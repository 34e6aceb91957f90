import { EventEmitter, on, once } from 'node:events';
import { defer, Subject, throwError } from 'rxjs';
import { expect, test } from 'vitest';
import { Graph, map, Period, pipe, Topology } from '../../../src/oplets/index.ts';
import { sleep } from '../../../src/time/clock.ts';
import { bench, collect, upTo } from './support.ts';

const restart = { firstMs: 100, longestMs: 400 };

test('a failed source makes a job unhealthy, and its other sources run on', async () => {
  const { topology, input, run } = bench();
  const broken = new Subject();
  const [flow, send] = input();
  const seen = collect(flow.union(topology.fromObservable(broken, 'feed')));
  const job = run();
  const error = new Error('gone');
  broken.error(error);
  await send(1);
  expect(seen).toEqual([1]);
  expect(job.health).toEqual({
    isHealthy: false,
    errors: 1,
    lastError: { oplet: 'feed', error },
    restarts: 0,
  });
});

test('restarts back off to a limit, and start again from the first pause after a good run', async () => {
  const { topology, run, clock } = bench();
  const startsMs = [];
  const good = new Subject();
  const feed = defer(() => (startsMs.push(clock.monotonicMs()) === 5 ? good : throwError(() => new Error())));
  let isComplete = false;
  topology
    .fromObservable(feed)
    .toObservable()
    .subscribe({
      complete() {
        isComplete = true;
      },
    });
  const job = run({ restart });
  await clock.advance(2000);
  expect(job.health).toMatchObject({ isHealthy: true, restarts: 4 });
  good.error(new Error());
  await clock.advance(150);
  expect(isComplete).toBe(false);
  job.stop();
  await clock.advance(5000);
  expect(startsMs).toEqual([0, 100, 300, 700, 1100, 2100]);
  expect(isComplete).toBe(true);
});

test('a paused job restarts only once resumed, and loses none of what it held', async () => {
  const { topology, input, run, clock } = bench();
  const [flow, send] = input();
  const seen = collect(flow);
  topology.fromObservable(throwError(() => new Error()));
  const job = run({ restart });
  job.pause();
  await send(1);
  await clock.advance(1000);
  expect(job.health.restarts).toBe(0);
  job.resume();
  await clock.advance(100);
  expect([seen, job.health.restarts]).toEqual([[1], 1]);
});

test("an oplet's timers cost only themselves when they throw, and end with the job", async () => {
  const { input, run, clock, errors } = bench();
  const [flow, send] = input();
  const parseLater = pipe(
    (emit, { after }) =>
      (text) =>
        after(10, () => emit(JSON.parse(text))),
  );
  const seen = collect(flow.pipe('later', parseLater));
  const job = run();
  await send('{', '1');
  await clock.advance(10);
  await send('{');
  job.stop();
  await clock.advance(10);
  expect([seen, errors.length]).toEqual([[1], 1]);
});

test('an oplet that cannot open or start is a crash, and not an exception for the caller', () => {
  const { topology, input, run, errors } = bench();
  input()[0].pipe(
    'shut',
    pipe(() => JSON.parse('')),
  );
  topology.events(() => JSON.parse(''), 'deaf');
  expect(run().health.isHealthy).toBe(false);
  expect(errors.map((error) => error.split(':')[0])).toEqual(['shut', 'deaf']);
});

test('a pause skips polls and leaves an iterable unread', async () => {
  const { topology, run, clock } = bench();
  let polls = 0;
  let reads = 0;
  topology.periodic(10, () => ++polls);
  topology.fromIterable(async function* () {
    for (;;) yield await sleep(clock, 10).then(() => ++reads);
  });
  const job = run();
  await clock.advance(25);
  job.pause();
  await clock.advance(1000);
  expect([polls, reads]).toEqual([2, 3]);
  job.resume();
  await clock.advance(20);
  expect([polls, reads]).toEqual([4, 5]);
});

test('a pause holds a bounded number of tuples, and counts the rest', () => {
  const { topology, run } = bench();
  const source = new Subject();
  const seen = collect(topology.fromObservable(source));
  const job = run();
  job.pause();
  for (const n of upTo(100_002)) source.next(n);
  job.resume();
  expect([seen.length, seen.at(-1), job.health.errors]).toEqual([100_000, 99_999, 2]);
});

test('a sink may pause its own job, and order is kept', async () => {
  const { input, run } = bench();
  const [flow, send] = input();
  const seen = collect(flow.peek(() => job.pause()));
  const job = run();
  await send(1, 2, 3);
  job.resume();
  await send(4);
  expect(seen).toEqual([1, 2]);
  job.resume();
  job.resume();
  expect(seen).toEqual([1, 2, 3, 4]);
});

test('slow polls do not overlap, and a failed one costs only itself', async () => {
  const { topology, run, clock, errors } = bench();
  const poll = async () => {
    const atMs = clock.monotonicMs();
    await sleep(clock, 15);
    if (atMs === 30) throw new Error('no answer');
    return atMs;
  };
  const seen = collect(topology.periodic(10, poll));
  run();
  await clock.advance(70);
  expect([seen, errors]).toEqual([[10, 50], ['periodic: no answer']]);
});

test('a stop lets go of event sources, and of an iterable that is waiting', async () => {
  const { topology, run, clock } = bench();
  const emitter = new EventEmitter();
  const listened = topology.events((emit) => {
    emitter.on('n', emit);
    return () => emitter.off('n', emit);
  });
  const seen = collect(listened.union(topology.fromIterable(() => on(emitter, 'n'))));
  const job = run();
  emitter.emit('n', 1);
  await clock.advance(0);
  job.stop();
  expect([seen, emitter.listenerCount('n')]).toEqual([[1, [1]], 0]);
});

test('each start has fresh state, and a stop ends a finish that is waiting', async () => {
  const { topology, run, clock } = bench();
  const seen = collect(topology.fromIterable([1, 1]).deadband({ width: 0 }));
  topology.fromObservable(new Subject());
  const job = run();
  const finished = job.finish();
  await clock.advance(0);
  job.stop();
  await finished;
  job.start();
  await clock.advance(0);
  expect(seen).toEqual([1, 1]);
});

test('by default time is real, an endless iterable lets timers run, and a first error warns', async () => {
  const topology = new Topology();
  topology.fromIterable(function* () {
    for (;;) yield 0;
  });
  topology.periodic(1, () => '{').sink(JSON.parse, 'parse');
  const job = topology.run();
  const [warning] = await once(process, 'warning');
  job.stop();
  expect(warning.message).toMatch(/^Oplet "parse" failed: /);
});

test('a loop is refused, and so is a flow of another topology', () => {
  const graph = new Graph();
  const [a, b] = ['a', 'b'].map((name) => ({ vertex: graph.add(name, map(String)), index: 0 }));
  graph.connect(a, b);
  graph.connect(b, a);
  expect(() => graph.inFlowOrder()).toThrow('"a" is fed by a loop');
  expect(() => bench().input()[0].union(bench().input()[0])).toThrow('one topology');
});

test.each([
  [() => new Period(0), 'A period must be a number above 0, not 0'],
  [(flow) => flow.throttle(Number.NaN), 'A period must be a finite number, not NaN'],
  [(flow) => flow.isolate({ capacity: 0.5 }), 'capacity must be a whole number, 1 or more, not 0.5'],
  [(flow) => flow.sliding({}), 'A window needs a count or a durationMs'],
  [(flow) => flow.batch({ durationMs: '5' }), 'durationMs must be a number above 0, not text'],
  [(flow) => flow.range({ min: 1 }), 'Give lowest, highest or both'],
  [(flow) => flow.range({ lowest: 2, highest: 1 }), 'highest minus lowest must be a number, 0 or more'],
  [(flow) => flow.swingingDoor({}), 'maxError must be a number, 0 or more, not undefined'],
])('a bad setting is refused as it is declared: %#', (declare, message) => {
  expect(() => declare(bench().input()[0])).toThrow(message);
});
