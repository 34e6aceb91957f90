import { expect, test } from 'vitest';
import { collapse, liveView, metered, queued } from '../../../src/oplets/index.ts';
import { bench, collect } from './support.ts';

function evens(rewrites) {
  const rig = bench(rewrites);
  const [flow, send] = rig.input();
  const seen = collect(flow.filter((n) => n % 2 === 0, 'even').map((n) => n / 2, 'half'));
  return { ...rig, send, seen, job: rig.run() };
}

const namesIn = ({ vertices }) => vertices.map(({ name }) => name);

test('a job collapses its pipelines by default, and the declared graph stays as it was', () => {
  const { job, topology } = evens(undefined);
  expect(namesIn(job.graph)).toEqual(['in', 'even + half + out']);
  expect(namesIn(topology.graph)).toEqual(['in', 'even', 'half', 'out']);
});

test("an oplet's name is never run as code", async () => {
  const { input, run } = bench([collapse]);
  const [flow, send] = input();
  const name = '"); throw 1; //\n';
  collect(flow.map(JSON.parse, name));
  const job = run();
  await send('{');
  expect([...job.errorCounts]).toEqual([[name, 1]]);
});

test('metrics count the tuples on every edge', async () => {
  const metrics = metered();
  const { send, clock } = evens([metrics]);
  await send(1, 2, 3, 4);
  await clock.advance(500);
  expect(metrics.read()).toEqual([
    { from: 'in', to: 'even', tuples: 4, perSecond: 8 },
    { from: 'even', to: 'half', tuples: 2, perSecond: 4 },
    { from: 'half', to: 'out', tuples: 2, perSecond: 4 },
  ]);
});

test('a live view shows the latest tuples of a stream, and then each new one', async () => {
  const view = liveView('even', { count: 2 });
  const { send, seen } = evens([view, collapse]);
  await send(2, 4, 5, 6);
  const shown = [];
  view.tuples.subscribe((n) => shown.push(n));
  await send(8);
  expect(shown).toEqual([4, 6, 8]);
  expect(seen).toEqual([1, 2, 3, 4]);
  expect(() => evens([liveView('odd')])).toThrow('no oplet named "odd" to view. There are: "in", "even"');
});

test('queues go on the chosen edges, and move delivery off the call stack', async () => {
  const { send, seen, job } = evens([queued({ where: ({ to }) => to.vertex.name === 'half' })]);
  expect(namesIn(job.graph)).toEqual(['in', 'even', 'half', 'out', 'queue before half']);
  const drained = send(2);
  expect(seen).toEqual([]);
  await drained;
  expect(seen).toEqual([1]);
});
