import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { isFilling } from '../../../src/history/disk-room.ts';
import { alarmText } from '../../../src/language/render.ts';
import { Random } from '../../../src/simulation/random.ts';
import { DAY_MS } from '../../../src/time/clock.ts';
import { query } from '../../support/database.ts';
import { eventually } from '../../support/processes.ts';
import { tempFolder } from '../disk.ts';
import { at, startHistory } from './rig.ts';

const MEGABYTE = 1024 * 1024;
const ONE_DAY = { keepDays: 1 };
const oldestTime = async (rig) => (await rig.all())[0].wallMs;
const pathOfFirstHour = (rig) =>
  rig.firings.filter((firing) => firing.startsWith('2027-01-11T12-1 ')).map((firing) => firing.split(' ')[1]);

test('by default all is kept', async () => {
  const rig = await startHistory();
  rig.confirm(Number.MAX_SAFE_INTEGER);
  await rig.run(100);
  expect(await rig.all()).toHaveLength(200);
  expect(pathOfFirstHour(rig)).toEqual(['seal', 'compress', 'confirm']);
});

test('an hour is purged, with every stream and its roll-ups, only when it is both old and confirmed', async () => {
  const rig = await startHistory({ options: ONE_DAY });
  rig.store.append({ stream: 'other', wallMs: at(0), body: 'first' });
  await rig.run(30);
  rig.confirm(2);
  await rig.run(0);
  expect(await oldestTime(rig)).toBe(at(0));

  rig.confirm(3);
  await rig.run(0);
  expect(await oldestTime(rig)).toBe(at(1));
  expect(pathOfFirstHour(rig)).toEqual(['seal', 'compress', 'recall', 'confirm', 'join', 'purge']);
  expect(await rig.all('other')).toEqual([]);

  rig.confirm();
  await rig.run(0);
  expect(await oldestTime(rig)).toBe(at(5));
  expect((await rig.rollUps())[0].wallMs).toBe(at(5));
  expect(await rig.history.findTime(at(0), 8)).toEqual([12]);
  expect(await rig.history.findTime(at(6), 8)).toEqual([14]);
  expect(await rig.history.readGaps()).toEqual([]);
});

test.each([
  ['years ahead', at(0) + 5000 * DAY_MS],
  ['in 1970', 0],
])('a boot %s purges nothing early, and its own hours go in their turn', async (_, wallMs) => {
  const first = await startHistory({ options: ONE_DAY });
  await first.run(10);
  const rig = await startHistory({ disk: first.disk, options: ONE_DAY, wallMs });
  rig.confirm(Number.MAX_SAFE_INTEGER);
  await rig.run(5);
  rig.clock.stepWall(at(15) - rig.clock.wallMs());
  await rig.run(9);
  expect(await rig.all()).toHaveLength(48);
  await rig.run(20);
  expect(await oldestTime(rig)).toBe(at(19));
});

test('a folder that is added gets all that is kept before any purge, and one that is removed blocks nothing', async () => {
  const archiveFolder = join(tempFolder(), 'archive');
  const rig = await startHistory();
  await rig.run(30);
  rig.confirm(Number.MAX_SAFE_INTEGER);

  writeFileSync(archiveFolder, 'in the way');
  rig.reload({ ...ONE_DAY, archiveFolder });
  await rig.run(0);
  await eventually(() => expect(alarmText(rig.keeper.warning)).toContain('archive folder'));
  expect(await oldestTime(rig)).toBe(at(0));

  rmSync(archiveFolder);
  await rig.store.commit();
  await eventually(async () => {
    await rig.run(0);
    expect(rig.store.cell(`cursor/folder ${archiveFolder}/`).get()).toBe(60);
    expect(await oldestTime(rig)).toBe(at(5));
  });
  expect(rig.keeper.warning).toBeUndefined();
  const [file] = readdirSync(archiveFolder);
  const lines = String(gunzipSync(readFileSync(join(archiveFolder, file))))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines.map(({ sequence }) => sequence)).toEqual(Array.from({ length: 60 }, (_, index) => index + 1));
  expect(lines[0]).toMatchObject({ time: '2027-01-11T12:00:00.000Z', rooms: [{ room: 'b12' }] });

  rig.reload(ONE_DAY);
  await rig.run(40);
  expect(await oldestTime(rig)).toBe(at(45));
});

test('a shorter retention gives room back to the file system', async () => {
  const first = await startHistory();
  const random = new Random(1);
  const body = Array.from({ length: 20_000 }, () => random.normal().toString(36)).join('');
  for (let hour = 0; hour < 20; hour += 1) {
    first.store.append({ stream: 'other', wallMs: at(hour), body: { [body]: 1 } });
    await first.run(1);
  }
  await first.store.close();
  const bytesBefore = statSync(first.disk.path).size;
  const rig = await startHistory({ disk: first.disk, options: ONE_DAY, wallMs: at(20) });
  rig.confirm(Number.MAX_SAFE_INTEGER);
  await rig.run(30);
  await rig.store.close();
  expect(statSync(rig.disk.path).size).toBeLessThan(bytesBefore - MEGABYTE);
});

test('the alarm comes first; then a full disk costs one old hour for each new one, and the gap is recorded', async () => {
  const diskRoom = { diskBytes: 16_000 * MEGABYTE, freeDiskBytes: 600 * MEGABYTE };
  const rig = await startHistory({
    diskRoom,
    cycleMinutes: 5,
    rooms: Array.from({ length: 12 }, (_, n) => `r${n}`),
  });
  for (let hour = 0; hour < 100; hour += 1) await rig.run(1);
  expect(rig.keeper.warning).toBeUndefined();
  diskRoom.freeDiskBytes = 400 * MEGABYTE;
  await rig.run(1);
  expect(alarmText(rig.keeper.warning)).toContain('filling');
  expect(await oldestTime(rig)).toBe(at(0));

  diskRoom.freeDiskBytes = MEGABYTE;
  await rig.run(0);
  const kept = (await rig.all()).length;
  expect(kept).toBeGreaterThan(12 * 80);
  for (let round = 0; round < 20; round += 1) await rig.run(0);
  expect(await rig.all()).toHaveLength(kept);
  for (let hour = 0; hour < 50; hour += 1) await rig.run(1);
  expect(Math.abs((await rig.all()).length - kept)).toBeLessThan(12 * 10);
  expect(alarmText(rig.keeper.warning)).toContain('full');
  expect(pathOfFirstHour(rig)).toEqual(['seal', 'compress', 'recall', 'evict', 'abandon', 'record_gap']);
  expect(rig.warnings[0]).toMatch(/2027-01-11T12:00.*deleted.*never reached mqtt/);
  const [{ sequence, wallMs }] = await rig.all();
  expect(await rig.history.readGaps()).toEqual([
    { cause: 'evicted', firstSequence: 1, lastSequence: sequence - 1, fromWallMs: at(0), toWallMs: wallMs },
  ]);

  diskRoom.freeDiskBytes = 600 * MEGABYTE;
  await rig.run(0);
  expect(rig.keeper.warning).toBeUndefined();
  await rig.store.close();
  expect(query(rig.disk.path, 'PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
});

test('a large site is warned months ahead, unless retention will stop its growth in time', () => {
  const survey = {
    diskBytes: 16_000 * MEGABYTE,
    freeDiskBytes: 2000 * MEGABYTE,
    spareBytes: 0,
    sealedBytesPerHour: MEGABYTE,
  };
  expect(isFilling(survey, Number.POSITIVE_INFINITY, false)).toBe(true);
  expect(isFilling(survey, 30 * DAY_MS, false)).toBe(false);
});
