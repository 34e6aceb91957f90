import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Container } from '../../../src/store/containers/container.ts';
import { MasterWorker } from '../../../src/store/containers/master-worker.ts';
import { VolatileStorage } from '../../../src/store/volatile-storage.ts';
import { MINUTE_MS, sleep } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { start } from './rig.ts';

async function open(storage = new VolatileStorage(), limits = {}) {
  const run = await start(storage, { isEager: true });
  const box = new Container('box', { ...run, onUndelivered: (each) => run.undelivered.push(each) }, limits);
  return { ...run, box, values: () => box.read().map(({ value }) => value) };
}
const never = () => new Promise(() => {});
const fail = () => Promise.reject(new Error('broken'));

test('write, update and take reach every subscriber that selects them', async () => {
  const { clock, box } = await open();
  const [all, takes, high] = [[], [], []];
  box.notify({}, (event) => all.push(event));
  box.notify({ kinds: ['take'], template: { room: 'a' } }, ({ id }) => takes.push(id));
  box.notify({ where: 'co2 > ?', parameters: [1000] }, ({ kind }) => high.push(kind));
  box.write({ room: 'a', co2: 500 }, 'first');
  box.update('first', { co2: 1200 });
  expect(box.take({ template: { room: 'b' } })).toEqual([]);
  expect(box.take()).toEqual([{ id: 'first', sequence: 2, value: { room: 'a', co2: 1200 } }]);
  await clock.advance(0);
  expect(all.map(({ kind, sequence }) => `${kind} ${sequence}`)).toEqual(['write 1', 'update 2', 'take 3']);
  expect([takes, high, box.size]).toEqual([['first'], ['update', 'take'], 0]);
});

test('nobody hears of an entry before it is on disk', async () => {
  const disk = new Disk();
  const { clock, store, box } = await open(disk.mount());
  const heard = [];
  box.notify({ kinds: ['write'] }, () => heard.push('notify'));
  box.archive({}, { write: async () => heard.push('archive') });
  disk.fault = 'failing';
  box.write({});
  await clock.advance(MINUTE_MS);
  expect(heard).toEqual([]);
  disk.fault = undefined;
  await store.commit();
  await clock.advance(0);
  expect(heard).toEqual(['notify', 'archive']);
});

test('what a listener or a worker returns is written back', async () => {
  const { clock, box, values } = await open();
  box.notify({ template: { stage: 1 } }, () => ({ stage: 2 }));
  box.poll({ template: { stage: 2 } }, async () => ({ stage: 3 }));
  box.write({ stage: 1 });
  await clock.advance(0);
  expect(values()).toEqual([{ stage: 1 }, { stage: 3 }]);
});

test('a named subscriber hears after a crash what it had not finished, and gives up in the end', async () => {
  const disk = new Disk();
  const before = await open(disk.mount());
  before.box.notify({ name: 'audit' }, ({ value }) => (value.n === 1 ? undefined : never()));
  for (const n of [1, 2, 3]) before.box.write({ n });
  await before.clock.advance(0);
  const { clock, store, box, undelivered } = await open(disk.mount());
  const heard = [];
  box.notify(
    { name: 'audit', fifo: true, mostAttempts: 2 },
    ({ value: { n } }) => heard.push(n) && n === 2 && fail(),
  );
  await clock.advance(MINUTE_MS);
  expect(heard).toEqual([2, 2, 3]);
  expect(undelivered).toMatchObject([{ event: { value: { n: 2 } }, reason: 'broken' }]);
  expect(store.deliveries.isEmpty).toBe(true);
});

test('each entry goes to exactly one worker, and cannot be taken from it', async () => {
  const { clock, box } = await open();
  const worked = [];
  for (const name of 'ab')
    box.poll({ workers: 2 }, ({ value }) => worked.push([value.n, name]) && sleep(clock, 10));
  for (let n = 0; n < 9; n += 1) box.write({ n });
  await clock.advance(0);
  expect(box.take()[0].value).toEqual({ n: 4 });
  await clock.advance(20);
  expect(worked.map(([n]) => n).sort()).toEqual([0, 1, 2, 3, 5, 6, 7, 8]);
  expect([new Set(worked.map(([, name]) => name)).size, box.size]).toEqual([2, 0]);
});

test('when a lease runs out the entry is delivered again, and the late result is ignored', async () => {
  const { clock, box, values } = await open();
  const signals = [];
  box.poll({ template: { isTask: true }, leaseMs: 100 }, async (_, signal) => {
    const attempt = signals.push(signal);
    await sleep(clock, attempt === 1 ? 1150 : 99);
    return { attempt };
  });
  box.write({ isTask: true });
  await clock.advance(MINUTE_MS);
  expect([values(), signals.map(({ aborted }) => aborted)]).toEqual([[{ attempt: 2 }], [true, false]]);
});

test('an entry that kills its process is set aside after its attempts, until it is updated', async () => {
  const disk = new Disk();
  let [calls, reports] = [0, 0];
  let run = await open(disk.mount());
  run.box.write({}, 'poison');
  await run.store.commit();
  for (let boots = 0; boots < 5; boots += 1) {
    run = await open(disk.mount());
    run.box.poll({ mostAttempts: 2 }, ({ value }) => (value.isMended ? undefined : ++calls && never()));
    await run.clock.advance(0);
    reports += run.undelivered.length;
  }
  expect([calls, reports, run.box.size]).toEqual([2, 1, 1]);
  run.box.update('poison', { isMended: true });
  await run.clock.advance(0);
  expect([run.box.size, run.store.deliveries.isEmpty]).toEqual([0, true]);
});

test('a closed worker hands its entry on, and an entry updated meanwhile is worked afresh', async () => {
  const { clock, box, values } = await open();
  const options = { where: 'n > 0', mostAttempts: 1 };
  const stuck = box.poll(options, never);
  box.write({ n: 1 }, 'a');
  await clock.advance(0);
  const seen = [];
  box.poll(options, ({ value }) => seen.push(value.n) && sleep(clock, 10).then(() => ({ from: value.n })));
  stuck.close();
  await clock.advance(5);
  box.update('a', { n: 2 });
  await clock.advance(20);
  expect([seen, values()]).toEqual([[1, 2], [{ from: 2 }]]);
});

test.each([
  [false, 'a2 b1 a1'],
  [{ key: 'room' }, 'b1 a1 a2'],
  [true, 'a1 a2 b1'],
])('with fifo %j, a retry of a1 gives the order %s', async (fifo, order) => {
  const { clock, box } = await open();
  const done = [];
  box.poll({ fifo, workers: 3 }, ({ id }) =>
    id === 'a1' && clock.monotonicMs() === 0 ? fail() : void done.push(id),
  );
  for (const id of ['a1', 'a2', 'b1']) box.write({ room: id[0] }, id);
  await clock.advance(MINUTE_MS);
  expect(done.join(' ')).toBe(order);
});

test('an archive sends batches in order, and removes only what was confirmed', async () => {
  const { clock, box, values, warnings } = await open();
  const batches = [];
  const write = async (entries) =>
    clock.monotonicMs() < 10 * MINUTE_MS ? fail() : batches.push(entries.map(({ value }) => value.n));
  box.archive({ where: 'n > 0', batchSize: 2 }, { write });
  for (const n of [0, 1, 2, 3, 4, 5]) box.write({ n });
  await clock.advance(9 * MINUTE_MS);
  expect([box.size, warnings.length]).toEqual([6, 1]);
  await clock.advance(2 * MINUTE_MS);
  expect([batches, values()]).toEqual([[[1, 2], [3, 4], [5]], [{ n: 0 }]]);
});

test('a full container, or a subscriber that far behind, refuses a write and loses nothing', async () => {
  const { clock, box, values } = await open(undefined, { mostEntries: 2, mostBytes: 30 });
  box.write({ n: 1 }, 'a');
  expect(() => box.write({ text: 'x'.repeat(20) })).toThrow('30 bytes at most');
  box.write({ n: 2 }, 'b');
  expect(() => box.write({ n: 3 })).toThrow('Container box is full');
  box.notify({ name: 'slow' }, () => sleep(clock, 10));
  for (const n of [3, 4]) box.update('a', { n });
  expect(() => box.update('a', { n: 5 })).toThrow('Subscriber slow of container box is full');
  await clock.advance(10);
  box.update('b', { n: 5 });
  expect(values()).toEqual([{ n: 4 }, { n: 5 }]);
});

test('100,000 entries drain in order', async () => {
  const { box } = await open();
  for (let n = 0; n < 100_000; n += 1) box.write({ n });
  let next = 0;
  while (box.take()[0]?.value.n === next) next += 1;
  expect(next).toBe(100_000);
});

test('a master gets its results in order, or the failure of a task', async () => {
  const { clock, box } = await open();
  const farm = new MasterWorker(box);
  farm.work((n) => (n < 0 ? fail() : sleep(clock, n).then(() => n * n)), { workers: 3 });
  const outcomes = Promise.allSettled([
    farm.run('good', [30, 20, 10]),
    farm.run('bad', [1, -1]),
    farm.run('none', []),
  ]);
  await clock.advance(MINUTE_MS);
  expect((await outcomes).map(({ value, reason }) => value ?? reason.message)).toEqual([
    [900, 400, 100],
    'Task 1 of job bad failed: broken',
    [],
  ]);
  expect(box.size).toBe(0);
});

test('across crashes, a job repeats only the tasks that were under way', async () => {
  const tasks = [3, 1, 4, 1, 5, 9, 2, 6];
  const property = fc.asyncProperty(fc.array(fc.nat(3), { maxLength: 4 }), async (lifetimesMs) => {
    const disk = new Disk();
    let [calls, results] = [0, undefined];
    for (const lifetimeMs of [...lifetimesMs, MINUTE_MS]) {
      const { clock, box } = await open(disk.mount());
      const farm = new MasterWorker(box);
      farm.work((n) => ++calls && sleep(clock, n).then(() => -n), { workers: 2 });
      void farm.run('job', tasks).then((all) => {
        results = all;
      });
      await clock.advance(lifetimeMs);
    }
    expect(results).toEqual(tasks.map((n) => -n));
    expect(calls).toBeLessThanOrEqual(tasks.length + 2 * lifetimesMs.length);
  });
  await fc.assert(property, { seed: 5, numRuns: 20 });
});
