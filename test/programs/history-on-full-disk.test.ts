import { expect, test } from 'vitest';
import { alarmText } from '../../src/language/render.ts';
import { Disk } from '../core/disk.ts';
import { startHistory } from '../core/history/rig.ts';
import { smallDisk } from '../support/small-disk.ts';

test('with another program taking every free byte, recording goes on and history keeps its size', async () => {
  const { folder, fill } = await smallDisk(12 * 1024 * 1024);
  const rooms = Array.from({ length: 100 }, (_, index) => `r${index}`);
  const rig = await startHistory({ disk: new Disk(folder), rooms });
  await rig.run(100);
  // A stop gives up the log's room, which is the hardest way to meet a full disk.
  await rig.store.close();
  fill();

  const next = await startHistory({ disk: rig.disk, wallMs: rig.clock.wallMs(), rooms });
  for (let cycle = 0; cycle < 2 * 200; cycle += 1) {
    await next.run(0.5);
    fill();
  }
  const records = await next.all();
  expect(alarmText(next.keeper.warning)).toContain('full');
  expect(records.at(-1).sequence).toBe(2 * 300);
  expect(records.length).toBeGreaterThan(2 * 100);
  expect(await next.history.readGaps()).toMatchObject([
    { cause: 'evicted', lastSequence: records[0].sequence - 1 },
  ]);
});
