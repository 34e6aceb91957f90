import { copyFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inflateSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { HistoryKeeper } from '../../../src/history/keeper.ts';
import { storedSource } from '../../../src/history/query-source.ts';
import { readCycleTables } from '../../../src/history/read-history.ts';
import { readRollUps } from '../../../src/history/read-roll-ups.ts';
import { explainRoom } from '../../../src/history/why.ts';
import { readInPlace } from '../../../src/store/sqlite/read-in-place.ts';
import { SqliteStorage } from '../../../src/store/sqlite/sqlite-storage.ts';
import { Store } from '../../../src/store/store.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { query } from '../../support/database.ts';
import { Disk } from '../disk.ts';
import { ALL_TIME, at, collect, startHistory } from './rig.ts';

const stepMs = fc.oneof(
  { weight: 12, arbitrary: fc.integer({ min: 0, max: 25 * MINUTE_MS }) },
  { weight: 1, arbitrary: fc.constantFrom(-10 * MINUTE_MS, -2 * HOUR_MS, 3 * DAY_MS, -at(0), 9000 * DAY_MS) },
);
const entry = fc.record({ stepMs, isCycle: fc.boolean(), window: fc.constantFrom(0, 0.5) });

test('every reader sees the same before and after sealing, whatever the clock did', async () => {
  const sameAfterSealing = async (entries) => {
    const rig = await startHistory();
    const times: number[] = [];
    for (const { stepMs, isCycle, window } of entries) {
      rig.clock.stepWall(stepMs);
      times.push(rig.clock.wallMs());
      if (isCycle) rig.append(window);
      else rig.store.append({ stream: 'other', wallMs: rig.clock.wallMs(), body: [window] });
    }
    await rig.store.commit();
    const look = () =>
      Promise.all(
        times.flatMap((wallMs, index) => [
          rig.store.read('cycle', index, 4),
          rig.store.read('other', index, 1),
          rig.history.readAround('cycle', index, 3, 2),
          rig.history.findTime(wallMs - (index % 2), 8),
          rig.cycles({ fromWallMs: wallMs, toWallMs: wallMs + HOUR_MS }),
        ]),
      );
    const before = await look();
    await rig.keeper.tend();
    expect((await rig.survey()).oldest?.firstSequence).toBe(1);
    expect(await look()).toEqual(before);
  };
  await fc.assert(fc.asyncProperty(fc.array(entry, { minLength: 25, maxLength: 40 }), sameAfterSealing), {
    seed: 1,
    numRuns: 8,
  });
});

test('an hour is sealed with no commit of its own, and a crash before the next one undoes it whole', async () => {
  const first = await startHistory();
  await first.record(3);
  const records = await first.all();
  const { writes } = first.disk;
  await first.clock.advance(MINUTE_MS);
  expect(first.firings.filter((firing) => firing.endsWith('compress'))).toHaveLength(2);
  expect(first.disk.writes).toBe(writes);

  const second = await startHistory({ disk: first.disk, wallMs: at(3) });
  expect((await second.survey()).oldest).toBeUndefined();
  expect(await second.all()).toEqual(records);
  await second.run(0);

  const third = await startHistory({ disk: first.disk, wallMs: at(3) });
  await third.run(1);
  expect((await third.all()).slice(0, 6)).toEqual(records);
  expect((await third.all()).map(({ sequence }) => sequence)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  expect((await third.rollUps()).map(({ cycles }) => cycles)).toEqual([2, 2, 2, 2]);
});

test('a write that fails leaves nothing for upkeep to commit', async () => {
  const rig = await startHistory();
  await rig.record(1);
  const [taken] = await rig.all();
  const storage = rig.disk.mount();
  const batch = { records: [{ ...taken, sequence: 3 }, taken], state: [], settled: [], scheduled: [] };
  await expect(storage.write(batch)).rejects.toThrow('UNIQUE');
  expect(await storage.read('cycle', 0, 10)).toHaveLength(2);
});

test('roll-ups count each cycle and each move once, sealed or not', async () => {
  const rig = await startHistory({ rooms: ['annex', 'b12'] });
  for (const window of [0, 0.5, 1, 1, 0, 0]) {
    rig.append(window);
    rig.clock.stall(30 * MINUTE_MS);
  }
  await rig.store.commit();
  const [first, second] = (await rig.all()).map(({ body }) => body.rooms[1].state.co2);
  const unsealed = await rig.rollUps();
  expect(unsealed[0]).toEqual({
    wallMs: at(0),
    cycles: 2,
    co2: { count: 2, min: Math.min(first, second), mean: (first + second) / 2, max: Math.max(first, second) },
    temperature: { count: 2, min: 21, mean: 21, max: 21 },
    window: { count: 2, min: 0, mean: 0.25, max: 0.5 },
    heating: null,
    fan: null,
    shade: null,
    windowMoves: 1,
  });
  expect(unsealed.map(({ windowMoves }) => windowMoves)).toEqual([1, 1, 1]);

  const whileSealing = {
    ...rig.history,
    readSummaries: async (...args) => {
      const page = await rig.history.readSummaries(...args);
      await rig.keeper.tend();
      return page;
    },
  };
  expect(await readRollUps(whileSealing, 'b12', ALL_TIME)).toEqual(unsealed);
  expect(await rig.rollUps()).toEqual(unsealed);
  expect(await rig.rollUps({ fromWallMs: at(1), toWallMs: at(2) })).toEqual([unsealed[1]]);
});

test('months are read whole across pages, and hours at rest hold no memory', async () => {
  const rig = await startHistory({ cycleMinutes: 60 });
  await rig.record(2100);
  const records = await rig.cycles();
  expect(records).toHaveLength(2100);
  await rig.keeper.tend();
  expect(await rig.cycles()).toEqual(records);
  expect((await rig.rollUps()).map(({ wallMs }) => wallMs)).toEqual(records.map(({ wallMs }) => wallMs));
  expect(rig.keeper.registry.items('Segment')).toHaveLength(24);
  expect(rig.store.keys('')).toEqual([]);
});

test('a very busy hour is cut into several segments, and rolls up as one', async () => {
  const rig = await startHistory({ cycleMinutes: 1 / 60 });
  rig.store.append({ stream: 'other', wallMs: at(0), body: 0 });
  for (let count = 0; count < 4500; count += 1) rig.append();
  await rig.run(0);
  expect((await rig.survey()).oldest.lastSequence).toBeLessThan(4500);
  expect(await rig.rollUps()).toMatchObject([{ cycles: 4500 }]);
});

function diskWith(fixture: string) {
  const disk = new Disk();
  copyFileSync(join(import.meta.dirname, 'fixtures', fixture), disk.path);
  return disk;
}

async function answersOf({ path }: Disk) {
  const { value } = await readInPlace(path, async (database) => {
    const source = storedSource(database, new VirtualClock(at(9)));
    const why = await explainRoom(source, 'b12', at(2.6));
    return {
      why,
      hours: await readRollUps(source.history, 'b12', ALL_TIME),
      records: database.read('cycle', 0, 99),
    };
  });
  return value;
}

test('the same history answers alike in every format', async () => {
  const answers = await answersOf(diskWith('format-1.db'));
  expect(answers.records).toHaveLength(19);
  expect(answers.why).toMatchObject({
    decision: { co2: 950 },
    lastMove: { decision: { wallMs: at(1.5) }, from: 0 },
  });
  expect(await answersOf(diskWith('format-2.db'))).toEqual(answers);
});

test("a file of format 1 is upgraded, and sealed in the background on the service's storage thread", async () => {
  const disk = diskWith('format-1.db');
  const before = await answersOf(disk);
  const [folder, clock, log] = [dirname(disk.path), new VirtualClock(at(9)), silentLog];
  const storage = new SqliteStorage(folder, log, '#history-worker');
  const store = await Store.open({ storage, clock, log, maxWaitingRecords: 1 });
  const site = { cycleSeconds: 600, history: {} };
  await new HistoryKeeper(site, { dataFolder: folder, store, upkeep: storage.upkeep, clock, log }).tend();
  await store.close();
  expect(query(disk.path, 'SELECT count(*) AS hours FROM segments')).toEqual([{ hours: 3 }]);
  expect(await answersOf(disk)).toEqual(before);
});

test('a damaged record or hour is recorded as a gap, and stops neither sealing nor a cursor', async () => {
  const first = await startHistory();
  await first.run(3);
  await first.record(1);
  await first.store.close();
  query(first.disk.path, "UPDATE packs SET packed = x'ffffff' WHERE last_sequence = 2");
  query(first.disk.path, "UPDATE records SET deflated_json = x'ffffff' WHERE sequence = 5");

  const rig = await startHistory({ disk: first.disk, wallMs: at(4) });
  await rig.run(0);
  expect((await rig.all()).map(({ sequence }) => sequence)).toEqual([3, 4, 6, 7, 8]);
  expect(await rig.all('damaged')).toMatchObject([{ body: { stream: 'cycle', base64: '////' } }]);
  expect(await rig.history.readGaps()).toMatchObject([
    { cause: 'damaged', firstSequence: 1, lastSequence: 2, fromWallMs: at(0), toWallMs: at(1) },
    { cause: 'damaged', firstSequence: 5, lastSequence: 5 },
  ]);
  expect(rig.warnings).toEqual([expect.stringContaining('cannot be read')]);
  await expect(rig.cycles()).rejects.toThrow('malformed');
  let damagedHours = 0;
  const tables = await collect(readCycleTables(rig.history, ALL_TIME, { onDamage: () => damagedHours++ }));
  expect(tables.flatMap(({ timesMs }) => timesMs)).toHaveLength(5);
  expect(damagedHours).toBe(1);
});

test("outsiders' JSON that deflates to nothing is sealed a megabyte at a time, and not by columns", async () => {
  const rig = await startHistory();
  for (let n = 0; n < 100; n += 1)
    rig.store.append({ stream: 'other', wallMs: at(0), body: { tags: Array(16_000 + n).fill(0) } });
  await rig.record(2);
  const records = JSON.stringify(await rig.all('other'));
  await rig.run(0);
  expect((await rig.survey()).oldest).toMatchObject({ firstSequence: 1, lastSequence: 33 });
  const [{ pack: packed }] = (await rig.history.readRange('other', 0, 2 ** 30, 0)).parts;
  expect(inflateSync(Buffer.from(packed, 'base64')).length).toBeLessThan(1.1 * 2 ** 20);
  expect(JSON.stringify(await rig.all('other')) === records).toBe(true);
});
