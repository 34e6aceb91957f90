import { expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { PAST_PLANS_PREFIX, storedHistory } from '../../../src/history/query-source.ts';
import { readCycleTables } from '../../../src/history/read-history.ts';
import { readRollUps } from '../../../src/history/read-roll-ups.ts';
import { RENAMES_KEY } from '../../../src/history/renames.ts';
import { savedSiteOf, saveSite } from '../../../src/reports/past-plans.ts';
import { plansOf } from '../../../src/reports/room-plan.ts';
import { withPastPlans } from '../../../src/reports/saved-plans.ts';
import { readDatabase } from '../../../src/rpc/history-client.ts';
import { expand } from '../../../src/store/segments/field.ts';
import { ROOM } from '../room/rig.ts';
import { startWeb } from '../web/rig.ts';
import { ALL_TIME, at, collect, startHistory } from './rig.ts';

const siteOf = (rooms) => parseSite(JSON.stringify({ timezone: 'UTC', rooms }), 'site');

test('a renamed room keeps its charts, reasons, rank and learning, even with a new sensor', async () => {
  const web = await startWeb();
  for (let minute = 0; minute < 120; minute += 1)
    await web.run(1, { wall: { co2: 1100 + 20 * (minute % 30), temperature: 21 + 0.1 * (minute % 4) } });
  const paths = ['chart?span=day', 'chart?span=week', 'why?at=2027-01-11T12:30Z'];
  const pastOf = (room) =>
    Promise.all(paths.map(async (path) => (await web.get(`api/${path}&room=${room}`)).body));
  const [past, learned] = [await pastOf('b12'), web.gateway.learnedBy('b12')];
  expect(past[2].decision.reason).toContain('CO2');

  const owls = { ...ROOM, sensors: { desk: { driver: 'mqtt', topic: 'owls' } } };
  await web.gateway.reload(siteOf({ owls: { ...owls, renamedFrom: ['b12'] } }));
  expect(web.gateway.learnedBy('owls')).toEqual(learned);
  expect(await pastOf('owls')).toEqual(past);
  const { rooms } = (await web.get('api/ranking?from=2027-01-11&to=2027-01-11')).body;
  expect(rooms).toMatchObject([{ name: 'owls', hoursStuffy: 2 }]);

  await web.gateway.reload(siteOf({ owls }));
  expect(new Set((await pastOf('owls'))[0].co2)).toEqual(new Set([null]));
});

test('sealed hours under two former keys are read as one room, with no service running', async () => {
  const rooms = ['b12'];
  const { run, store, disk } = await startHistory({ rooms });
  for (const key of ['b12', 'art', 'owls']) {
    rooms[0] = key;
    await run(2.5);
  }
  store.cell(RENAMES_KEY).set([
    ['art', 'owls'],
    ['b12', 'owls'],
  ]);
  await store.close();
  await readDatabase(disk.path.replace('/casement.db', ''), async (database) => {
    const history = storedHistory(database);
    expect((await readRollUps(history, 'owls', ALL_TIME)).map(({ cycles }) => cycles)).toEqual([
      2, 2, 2, 2, 2, 2, 2, 1,
    ]);
    const tables = await collect(readCycleTables(history, ALL_TIME, { room: 'owls', onDamage() {} }));
    expect(
      tables.flatMap(({ roomColumns, timesMs }) => expand(roomColumns[0].rooms, timesMs.length)),
    ).toEqual(Array(15).fill('owls'));
  });
});

test("a renamed room's past is judged by the limits that it had under its old key", async () => {
  const { store } = await startHistory();
  const before = siteOf({ b12: { ...ROOM, comfort: { co2Ppm: 800 } } });
  const after = siteOf({ owls: { ...ROOM, renamedFrom: ['b12'] } });
  saveSite(store, savedSiteOf(before), at(0));
  saveSite(store, savedSiteOf(after), at(5));
  const cells = store.keys(PAST_PLANS_PREFIX).map((key) => [key, store.cell(key).get()]);
  expect(withPastPlans(plansOf(after), cells)).toMatchObject([
    { room: 'owls', co2LimitPpm: 1000, earlier: [{ room: 'owls', co2LimitPpm: 800, untilWallMs: at(5) }] },
  ]);
});

test.each([
  [{ a: ['b'], b: undefined }, 'rooms.a.renamedFrom[0] is still the key of a room'],
  [{ a: ['old'], b: ['old'] }, 'rooms.b.renamedFrom[0] is already claimed by room a'],
  [{ a: 'old' }, 'renamedFrom must be a list'],
])('%j is refused', (formers, message) => {
  const sensors = { air: { driver: 'simulated' } };
  const rooms = Object.entries(formers).map(([room, renamedFrom]) => [room, { sensors, renamedFrom }]);
  expect(() => siteOf(Object.fromEntries(rooms))).toThrow(message);
});
