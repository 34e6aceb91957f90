import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Container } from '../../../src/store/containers/container.ts';
import { MasterWorker } from '../../../src/store/containers/master-worker.ts';
import { VolatileStorage } from '../../../src/store/volatile-storage.ts';
import { MINUTE_MS, sleep } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { fail, start } from './rig.ts';

async function open(storage = new VolatileStorage()) {
  const run = await start(storage, { isEager: true });
  return { ...run, box: new Container('box', run) };
}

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

test('a sink that keeps failing is logged once', async () => {
  const { clock, box, warnings } = await open();
  box.archive({}, { write: fail });
  box.write({});
  await clock.advance(9 * MINUTE_MS);
  expect([box.size, warnings.length]).toEqual([1, 1]);
});

test('100,000 entries drain in order', async () => {
  const { box } = await open();
  for (let n = 0; n < 100_000; n += 1) box.write({ n });
  let next = 0;
  while (box.take()[0]?.value.n === next) next += 1;
  expect(next).toBe(100_000);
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
