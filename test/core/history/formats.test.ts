import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { unwrapBackup } from '../../../src/history/backup-file.ts';
import { wordedCycle } from '../../../src/history/cycle-record.ts';
import { storedHistory, storedSource } from '../../../src/history/query-source.ts';
import { readCycleSeries, readCycleTables } from '../../../src/history/read-history.ts';
import { explainRoom } from '../../../src/history/why.ts';
import { reportHistory } from '../../../src/reports/from-history.ts';
import { historyCsv } from '../../../src/reports/history-csv.ts';
import { reportJson } from '../../../src/reports/json.ts';
import { zoneNamed } from '../../../src/reports/zone.ts';
import { readInPlace } from '../../../src/store/sqlite/read-in-place.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { query } from '../../support/database.ts';
import { Disk, tempFolder } from '../disk.ts';
import { termsOf } from '../reports/support.ts';
import { STUFFY, startGateway } from '../room/rig.ts';
import { ALL_TIME, at, collect, startHistory } from './rig.ts';

// Real gateways recorded the same 74 minutes in both files: an intruder alarm, bad outdoor air, then a silent
// weather sensor. The first hour is sealed.
const SENTENCES = 'format-2-sentences.db';
const CODES = 'format-3.db';

function diskWith(fixture: string) {
  const disk = new Disk();
  copyFileSync(join(import.meta.dirname, 'fixtures', fixture), disk.path);
  return disk;
}

const formatOf = (path: string) => query(path, 'PRAGMA user_version')[0].user_version;

async function answersOf(path: string) {
  const { value } = await readInPlace(path, async (database) => {
    const source = storedSource(database, new VirtualClock(at(9)));
    const tables = () => readCycleTables(source.history, ALL_TIME, { onDamage: expect.unreachable });
    const series = readCycleSeries(source.history, ALL_TIME, { onDamage: expect.unreachable });
    const site = { plans: [], cycleMs: MINUTE_MS, nowWallMs: at(9) };
    const stored = database.read('cycle', 0, 999).map(({ body }) => body);
    return {
      stored,
      worded: {
        cycles: stored.map(wordedCycle),
        why: await explainRoom(source, 'b12', at(0.4)),
        csv: (await collect(historyCsv(tables(), zoneNamed('UTC')))).join(''),
        causes: reportJson(await reportHistory(series, termsOf({}), site)).rooms.b12.hoursByCause,
      },
    };
  });
  return value;
}

test('codes read and report exactly as the sentences of format 2 do', async () => {
  const [old, present] = [await answersOf(diskWith(SENTENCES).path), await answersOf(diskWith(CODES).path)];
  expect(present.stored[23].rooms[0].state).toMatchObject({
    reason: { cause: ['security'], window: ['must-shut'] },
    alarms: [{ code: 'air-stale', values: ['security'] }],
  });
  expect(present.worded.cycles).toEqual(old.stored);
  expect(present.worded).toEqual(old.worded);
  expect(old.worded.why.decision.reason).toMatch(/^The intruder alarm is set, so the window must be shut; /);
  expect(Object.keys(old.worded.causes)).toEqual(['intruder-alarm', 'capacity', 'fault']);
});

test.each(['format-1.db', 'format-2.db', SENTENCES])(
  '%s becomes format 3 with its records as they were',
  async (fixture) => {
    const disk = diskWith(fixture);
    const rig = await startHistory({ disk, wallMs: at(9) });
    const records = await rig.all();
    await rig.store.close();
    expect(formatOf(disk.path)).toBe(3);
    const { value } = await readInPlace(diskWith(fixture).path, async (database) =>
      database.read('cycle', 0, 999),
    );
    expect(value.length).toBeGreaterThan(0);
    expect(records).toEqual(value);
  },
);

test.each(['format-1.db', 'format-2.db', SENTENCES, CODES])(
  '%s reports the same from its digests',
  async (fixture) => {
    const disk = diskWith(fixture);
    const reportOf = async (history) => {
      const series = readCycleSeries(history, ALL_TIME, { onDamage: expect.unreachable });
      return reportJson(
        await reportHistory(series, termsOf({}), { plans: [], cycleMs: MINUTE_MS, nowWallMs: at(9) }),
      );
    };
    const { value: before } = await readInPlace(disk.path, (database) => reportOf(storedHistory(database)));
    const rig = await startHistory({ disk, wallMs: at(9) });
    await rig.run(0);
    const { parts } = await rig.history.readRange('cycle', 0, 2 ** 30, 0, { prefersDigests: true });
    expect(new Set(parts.map((part) => 'digest' in part))).toEqual(new Set([true]));
    expect(await reportOf(rig.history)).toEqual(before);
  },
);

test('a gateway carries on from format 2, with sentences and codes in one hour', async () => {
  const disk = diskWith(SENTENCES);
  const before = await answersOf(disk.path);
  const { gateway, run } = await startGateway({ disk, wallMs: at(1.25), run: 'next' });
  const { reason } = await run(5, { wall: STUFFY });
  await gateway.close();
  const { worded } = await answersOf(disk.path);
  expect(worded.cycles.slice(0, before.stored.length)).toEqual(before.stored);
  expect(worded.csv.startsWith(before.worded.csv)).toBe(true);
  expect(worded.csv.trimEnd().split('\n').at(-1)).toContain(reason);
});

test.each([SENTENCES, CODES])('a backup of %s is restored as format 3', async (fixture) => {
  const { path } = diskWith(fixture);
  const before = await answersOf(path);
  query(path, `INSERT INTO state VALUES ('backup', 1, '{"wallMs":0,"siteText":"{}"}')`);
  const [backup, restored] = ['backup.gz', 'casement.db'].map((name) => join(tempFolder(), name));
  writeFileSync(backup, gzipSync(readFileSync(path)));
  await unwrapBackup(backup, restored, { wallMs: at(9), usedSequence: 0 });
  expect(formatOf(restored)).toBe(3);
  expect(await answersOf(restored)).toEqual(before);
});

test('an archive folder holds sentences, as it always has', async () => {
  const disk = diskWith(CODES);
  const rig = await startHistory({ disk, wallMs: at(1.25), options: { archiveFolder: 'archive' } });
  const { stored } = await answersOf(diskWith(SENTENCES).path);
  await rig.run(0.5);
  const folder = join(dirname(disk.path), 'archive');
  await expect
    .poll(() =>
      JSON.parse(
        gunzipSync(readFileSync(join(folder, readdirSync(folder)[0])))
          .toString()
          .split('\n')[0],
      ),
    )
    .toMatchObject(stored[0]);
  await rig.keeper.close();
});
