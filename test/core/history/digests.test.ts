import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CIRCUMSTANCE } from '../../../src/history/circumstances.ts';
import { QUANTITIES } from '../../../src/history/cycle-series.ts';
import { digestCycles } from '../../../src/history/digest.ts';
import { readCycleSeries } from '../../../src/history/read-history.ts';
import { ChunkReader, ChunkWriter } from '../../../src/store/segments/chunks.ts';
import { pack } from '../../../src/store/segments/pack.ts';
import { hourOf } from '../../../src/store/segments/segment.ts';
import { query } from '../../support/database.ts';
import { ALL_TIME, at, collect, startHistory } from './rig.ts';

/** Gives a row for each room and cycle. */
async function rowsIn(history, range = ALL_TIME, options = {}) {
  const all = await collect(readCycleSeries(history, range, { onDamage: expect.unreachable, ...options }));
  return all.flatMap(({ timesMs, rooms, read, runningMeansC }) =>
    timesMs.flatMap((wallMs, cycle) =>
      rooms.flatMap((room, place) =>
        room
          ? [[wallMs, runningMeansC()[cycle], room, ...QUANTITIES.map((each) => read(place, each)[cycle])]]
          : [],
      ),
    ),
  );
}

async function kindsIn(history) {
  const { parts } = await history.readRange('cycle', 0, 2 ** 30, 0, { prefersDigests: true });
  return parts.map((part) => Object.keys(part)[0]);
}

test('a column gives back any numbers exactly', () => {
  const value = fc.oneof(
    fc.integer({ min: -300, max: 300 }).map((whole) => whole / 100),
    fc.constantFrom(Number.NaN, 2 ** 28 - 1, 1 - 2 ** 28, 2 ** 28, 1 / 3, 1.8e12),
  );
  const runs = fc.array(fc.tuple(value, fc.constantFrom(1, 1, 2, 3, 256, 600)), { maxLength: 5 });
  const column = runs.map((all) => all.flatMap(([number, count]) => Array(count).fill(number)));
  const property = fc.property(fc.array(column), (columns) => {
    const writer = new ChunkWriter();
    for (const values of columns) writer.column(values);
    const reader = new ChunkReader(writer.finish());
    expect(columns.map(({ length }, chunk) => reader.column(chunk, length))).toEqual(columns);
  });
  fc.assert(property, { seed: 1 });
});

test('a digest reads as its pack does, however rooms come and go and whatever is asked for', () => {
  const state = fc.record(
    {
      co2: fc.option(fc.integer({ min: 400, max: 5000 })),
      temperature: fc.constantFrom(null, -3.25, 21.004),
      window: fc.constantFrom(null, 0, 0.35),
      mode: fc.constantFrom('auto', 'safety'),
      reason: fc.constantFrom('The intruder alarm is set.', { heating: ['budget-wait'] }),
      alarms: fc.constantFrom([], [{ code: 'fire' }]),
      awayUntilWallMs: fc.constant(at(9)),
    },
    { requiredKeys: ['co2', 'reason'] },
  );
  const rooms = fc.uniqueArray(fc.record({ room: fc.constantFrom('b12', 'é', 'old'), state }), {
    selector: ({ room }) => room,
  });
  const body = fc.record({ rooms, runningMeanC: fc.constantFrom(-1.5, 12) }, { requiredKeys: ['rooms'] });
  const cycles = fc.array(fc.tuple(fc.nat(9), body), { minLength: 1 });
  const wanted = fc.constantFrom(undefined, 'b12', 'new');
  const property = fc.asyncProperty(cycles, wanted, fc.nat(3), async (all, room, skippedMs) => {
    const records = all.map(([ms, body], index) => ({ sequence: 1.8e12 + index, wallMs: at(0) + ms, body }));
    const read = (part) =>
      rowsIn(
        { readState: async () => [['old', 'new']], readRange: async () => ({ parts: [part] }) },
        { fromWallMs: at(0) + skippedMs, toWallMs: at(1) },
        { room },
      );
    const digest = digestCycles(records).toString('base64');
    expect(await read({ digest, hour: hourOf(at(0)), lastSequence: records.at(-1).sequence })).toEqual(
      await read({ pack: Buffer.from(pack(records)).toString('base64') }),
    );
  });
  return fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a digest that is on disk keeps its meaning', async () => {
  const digest = 'C1syLFsiYjEyIl1dAwEEAwYBAoLd2wEDClwCBQGKDr4FBWSGIJcBAwoIBwMBAQIDAQIEAwECDA==';
  const part = { digest, hour: hourOf(at(0)), lastSequence: 2 };
  const history = { readState: async () => null, readRange: async () => ({ parts: [part] }) };
  const [{ sequences, timesMs, rooms, read, runningMeansC }] = await collect(
    readCycleSeries(history, ALL_TIME, {}),
  );
  expect([sequences, timesMs, rooms, runningMeansC()]).toEqual([
    [1, 2],
    [at(0), at(0.5)],
    ['b12'],
    [4.5, 4.5],
  ]);
  expect(Object.fromEntries(QUANTITIES.map((each) => [each, read(0, each)]))).toEqual({
    co2: [900, 1250],
    temperature: [20.5, 19.75],
    window: [0.3, 0],
    fan: [Number.NaN, Number.NaN],
    heating: [0, 1],
    circumstances: [0, CIRCUMSTANCE.fire | CIRCUMSTANCE.safetyMode],
  });
});

/** Seals four hours, changes the stopped service's database, and starts again. */
async function restartAfter(sql: string, diskRoom = undefined) {
  const first = await startHistory();
  await first.run(5);
  const rows = await rowsIn(first.history);
  await first.store.close();
  for (const statement of sql.split(';')) query(first.disk.path, statement);
  return { rows, rig: await startHistory({ disk: first.disk, wallMs: at(5), diskRoom }) };
}

test('hours that an earlier release sealed read the same before and after they get their digests', async () => {
  const { rows, rig } = await restartAfter('DROP TABLE digests');
  expect(rows).toHaveLength(10);
  expect(await kindsIn(rig.history)).toEqual(['pack', 'pack', 'pack', 'pack']);
  expect(await rowsIn(rig.history)).toEqual(rows);
  await rig.run(0);
  expect(await kindsIn(rig.history)).toEqual(['digest', 'digest', 'digest', 'digest']);
  expect(await rowsIn(rig.history)).toEqual(rows);
});

test('a kill while older hours get their digests loses nothing, and the next start goes on', async () => {
  const { rows, rig } = await restartAfter('DROP TABLE digests');
  await rig.upkeep.digestOlder('cycle');
  rig.confirm();
  await rig.store.commit();
  await rig.upkeep.digestOlder('cycle');

  const next = await startHistory({ disk: rig.disk, wallMs: at(5) });
  expect(await kindsIn(next.history)).toEqual(['pack', 'pack', 'pack', 'digest']);
  expect(await rowsIn(next.history)).toEqual(rows);
  await next.run(0);
  expect(await kindsIn(next.history)).toEqual(['digest', 'digest', 'digest', 'digest']);
  expect(await rowsIn(next.history)).toEqual(rows);
});

test('older hours get no digests while the disk is filling', async () => {
  const { rig } = await restartAfter('DROP TABLE digests', { freeDiskBytes: 4e8, diskBytes: 8e9 });
  await rig.run(0);
  expect(await kindsIn(rig.history)).toEqual(['pack', 'pack', 'pack', 'pack']);
});

test('a damaged pack does not keep older hours from their digests', async () => {
  const { rig } = await restartAfter(
    "DROP TABLE digests; UPDATE packs SET packed = x'ff' WHERE last_sequence = 6",
  );
  await rig.run(0);
  expect(await kindsIn(rig.history)).toEqual(['digest', 'digest', 'pack', 'digest']);
});

test('the pack stands in for a damaged digest', async () => {
  const { rows, rig } = await restartAfter(
    'UPDATE digests SET digest = substr(digest, 2) WHERE last_sequence = 4',
  );
  expect(await kindsIn(rig.history)).toEqual(['digest', 'pack', 'digest', 'digest']);
  expect(await rowsIn(rig.history)).toEqual(rows);
});

test('an hour that is sealed between two pages counts once', async () => {
  const rig = await startHistory();
  await rig.record(0.5);
  let isSealed = false;
  const readRange = async (...args) => {
    const page = await rig.history.readRange(...args);
    if (!isSealed) await rig.run(1);
    isSealed = true;
    return page;
  };
  const rows = await rowsIn({ ...rig.history, readRange });
  expect(rows.map(([wallMs]) => wallMs)).toEqual([at(0), at(0.5), at(1)]);
});

test('a purged hour takes its digest along', async () => {
  const rig = await startHistory({ options: { keepDays: 1 } });
  await rig.run(30);
  rig.confirm();
  await rig.run(1);
  await rig.store.close();
  const idsIn = (table) => query(rig.disk.path, `SELECT last_sequence FROM ${table}`);
  expect(idsIn('packs').length).toBeLessThan(26);
  expect(idsIn('digests')).toEqual(idsIn('packs'));
});
