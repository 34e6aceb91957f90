import { statfs } from 'node:fs/promises';
import * as v from 'valibot';
import { expect, test, vi } from 'vitest';
import { SiteContainers } from '../../../src/automation/containers.ts';
import { containersOptions } from '../../../src/config/container-options.ts';
import { timeSliced } from '../../../src/hub/time-sliced.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { eventually } from '../../support/processes.ts';
import { startService } from '../lifecycle/rig.ts';

vi.mock('node:fs/promises', { spy: true });
const leaveFree = (megabytes) =>
  statfs.mockResolvedValue({ bavail: megabytes, blocks: 32_000, bsize: 2 ** 20 });

function slowCommands() {
  const [clock, taken, warn] = [new VirtualClock(), [], vi.fn()];
  const take = timeSliced({ clock, log: { warn } }, (topic) => {
    clock.stall(1);
    taken.push(topic);
  });
  return { clock, taken, warn, take };
}

test('a burst of commands runs in order, and gives way to timers', async () => {
  const { clock, taken, take } = slowCommands();
  const topics = Array.from({ length: 1000 }, (_, n) => `${n}`);
  let lateMs: number | undefined;
  clock.after(100, () => {
    lateMs = clock.monotonicMs() - 100;
  });
  for (const topic of topics) take(topic, '{}');
  await clock.advance(2000);
  expect(taken).toEqual(topics);
  expect(lateMs).toBeLessThanOrEqual(10);
});

test('past 8 MB of waiting commands, the rest are dropped with a warning', async () => {
  const { clock, taken, warn, take } = slowCommands();
  for (let n = 0; n < 200; n += 1) take('set', 'x'.repeat(64 * 1024));
  await clock.advance(2000);
  expect([taken.length, warn.mock.calls.length]).toEqual([5 + 128, 200 - 5 - 128]);
});

test("publishers leave the disk's last room to history", async () => {
  leaveFree(499);
  const { publish, clock } = await startService();
  await clock.advance(0);
  await expect(publish('a')).rejects.toThrow("kept for the rooms' history");
  leaveFree(501);
  await clock.advance(10_000);
  expect((await publish('a')).firing.marking).toEqual({ moving: 1 });
});

test("a container's files leave it too, and its entries wait", async () => {
  const { store, clock, folder, warnings } = await startService();
  const options = v.parse(containersOptions, { meters: { mostEntries: 1, archive: { to: 'files' } } });
  const containers = new SiteContainers(options, { store, clock, dataFolder: folder });
  const write = () => containers.command('meters', { write: {} });
  leaveFree(499);
  await write();
  await eventually(() => expect(warnings.join()).toContain("kept for the rooms' history"));
  await expect(write()).rejects.toThrow('is full');
  leaveFree(501);
  await clock.advance(1000);
  await eventually(write);
});
