import { expect, test } from 'vitest';
import { Permits } from '../../../src/oplets/index.ts';
import { sleep } from '../../../src/time/clock.ts';
import { bench, collect, upTo } from './support.ts';

function running(build) {
  const rig = bench();
  const [flow, send] = rig.input();
  const seen = collect(build(flow, rig.clock));
  return { ...rig, send, seen, job: rig.run() };
}

test('a valve drops tuples while it is shut', async () => {
  const control = { isOpen: false };
  const { send, seen } = running((flow) => flow.valve(control));
  await send(1);
  control.isOpen = true;
  await send(2);
  expect(seen).toEqual([2]);
});

test('a gate passes a tuple for each permit, and counts those that it cannot hold or is left with', async () => {
  const permits = new Permits(1);
  const { send, seen, errors, job } = running((flow) => flow.gate(permits, { capacity: 2 }));
  await send(1, 2, 3, 4);
  expect(seen).toEqual([1]);
  permits.release();
  job.stop();
  permits.release();
  expect([seen, permits.available]).toEqual([[1, 2], 1]);
  expect(errors).toEqual([
    'gate: The queue already holds 2 tuples',
    'gate: The job stopped before this tuple was through',
  ]);
});

test('a throttle spaces tuples out, and does not delay one that is late enough', async () => {
  const { send, seen, clock } = running((flow, time) =>
    flow.throttle(100).map((n) => `${n} at ${time.monotonicMs()}`),
  );
  await send(1, 2, 3);
  await clock.advance(350);
  await send(4);
  expect(seen).toEqual(['1 at 0', '2 at 100', '3 at 200', '4 at 350']);
});

test('isolate defers tuples, makes its sender deliver when it is full, and empties at a stop', async () => {
  const { send, seen, job } = running((flow) => flow.isolate({ capacity: 2 }));
  const drained = send(1, 2, 3);
  expect(seen).toEqual([1]);
  await drained;
  expect(seen).toEqual([1, 2, 3]);
  void send(4);
  job.stop();
  expect(seen).toEqual([1, 2, 3, 4]);
});

test('a barrier pairs tuples in order, and bounds how far one input runs ahead', async () => {
  const { input, run, errors } = bench();
  const [[left, sendLeft], [right, sendRight]] = [input(), input()];
  const seen = collect(left.barrier([right], { capacity: 2 }).map(String));
  run();
  await sendLeft('a', 'b', 'c');
  await sendRight(1, 2, 3);
  await sendLeft('d');
  expect([seen, errors]).toEqual([['a,1', 'b,2', 'd,3'], ['barrier: The queue already holds 2 tuples']]);
});

test('a barrier makes a fast iterable wait for a slow one', async () => {
  const { topology, run, clock, errors } = bench();
  const slow = topology.fromIterable(upTo(20)).throttle(10);
  const seen = collect(topology.fromIterable(upTo(20)).barrier([slow], { capacity: 2 }));
  await Promise.all([run().finish(), clock.advance(200)]);
  expect([seen, errors]).toEqual([upTo(20).map((n) => [n, n]), []]);
});

test.each([
  [20, 3],
  [3, 20],
])('a barrier lets a job finish with %i tuples on one input and %i on the other', async (...lengths) => {
  const { topology, run, clock, errors } = bench();
  const [left, right] = lengths.map((length) => topology.fromIterable(upTo(length)).throttle(10));
  const seen = collect(left.barrier([right], { capacity: 2 }));
  const job = run();
  void job.finish();
  await clock.advance(1000);
  expect([job.state, seen, errors]).toEqual(['stopped', upTo(3).map((n) => [n, n]), []]);
});

test('a finishing job polls until its iterables have ended, whichever was declared first', async () => {
  const { topology, run, clock } = bench();
  const ticks = topology.periodic(10, () => 'tick');
  const seen = collect(ticks.barrier([topology.fromIterable(upTo(9))], { capacity: 1 }));
  const job = run();
  void job.finish();
  await clock.advance(1000);
  expect([job.state, seen.length]).toEqual(['stopped', 9]);
});

test('a pressure reliever keeps the latest of each key while what follows is busy', async () => {
  const permits = new Permits();
  const options = { key: (text) => text[0], count: 2, mostKeys: 2 };
  const { send, seen, errors } = running((flow) => flow.pressureReliever(options).gate(permits));
  for (const tuple of ['a1', 'a2', 'a3', 'b1', 'c1', 'a4', 'a5']) await send(tuple);
  permits.release(10);
  await send('c2');
  await send('c3');
  expect(seen).toEqual(['a1', 'a4', 'b1', 'a5', 'c3']);
  expect(errors).toEqual(Array(2).fill('pressureReliever: Tuples of 2 keys are already waiting'));
});

test('a pressure reliever keeps a periodic source from being held up', async () => {
  const { topology, run, clock } = bench();
  const times = topology.periodic(10, () => clock.monotonicMs());
  const peeked = collect(times);
  const seen = collect(times.pressureReliever().throttle(95));
  run();
  await clock.advance(300);
  expect([peeked.length, seen]).toEqual([30, [10, 20, 100, 200]]);
});

test('an async map overlaps its work, keeps order, and loses one tuple to a rejection', async () => {
  const { send, seen, errors, clock, job } = running((flow, time) => {
    const convert = async (delayMs) => {
      await sleep(time, delayMs);
      if (delayMs === 5) throw new Error('refused');
      return `${delayMs} done at ${time.monotonicMs()}`;
    };
    return flow.mapAsync(convert, { concurrency: 2 });
  });
  await send(30, 10, 5, 20);
  await Promise.all([job.finish(), clock.advance(100)]);
  expect([seen, errors]).toEqual([
    ['30 done at 30', '10 done at 10', '20 done at 50'],
    ['mapAsync: refused'],
  ]);
});

async function inParallel(file, tuples) {
  const { topology, run, errors } = bench();
  const module = new URL(`fixtures/${file}`, import.meta.url);
  const seen = collect(topology.fromIterable(tuples).parallelMap(module, { workers: 2, capacity: 2 }));
  await run().finish();
  return { seen, errors };
}

test('a parallel map works on several threads, and keeps order', async () => {
  const { seen, errors } = await inParallel('square.js', upTo(40));
  expect([seen.map(({ square }) => square), errors]).toEqual([upTo(40).map((n) => n * n), []]);
  expect(new Set(seen.map(({ threadId }) => threadId)).size).toBe(2);
});

test('an exception, a dead thread or what cannot be copied costs a parallel map one tuple', async () => {
  const { seen, errors } = await inParallel('square.js', [1, 'throw', 2, 'exit', 3, () => {}, 'function', 4]);
  expect(seen.map(({ square }) => square)).toEqual([1, 4, 9, 16]);
  expect(errors.map((error) => error.replace(/: .* could not/, ': could not')).toSorted()).toEqual([
    'parallelMap: The worker thread ended',
    'parallelMap: could not be cloned.',
    'parallelMap: could not be cloned.',
    'parallelMap: not a number',
  ]);
  expect((await inParallel('absent.js', [1])).errors).toEqual([expect.stringContaining('absent.js')]);
});
