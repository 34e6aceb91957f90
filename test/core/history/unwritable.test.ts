import { expect, onTestFinished, test } from 'vitest';
import { CYCLE_STREAM } from '../../../src/history/cycle-record.ts';
import { DatabaseFile } from '../../../src/store/sqlite/database-file.ts';
import { Disk } from '../disk.ts';
import { FRESH, startGateway } from '../room/rig.ts';

test('a database that could not be opened for writing still answers look-ups, from its log too', async () => {
  const disk = new Disk();
  await (await startGateway({ disk })).run(3, { wall: FRESH });
  const unopened = new DatabaseFile(disk.path);
  onTestFinished(() => unopened.close());
  expect(unopened.lookUp('readAround', [CYCLE_STREAM, 0, 0, 10])).toHaveLength(3);
});
