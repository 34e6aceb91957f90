import { setImmediate as nextTurn, setTimeout as realSleep } from 'node:timers/promises';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { silentLog } from '../../src/common/log.ts';
import { openStore, VirtualClock } from '../../src/store/index.ts';
import { PostgresDatabase } from '../../src/store/postgres/database.ts';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../src/time/clock.ts';
import { conformsAsStorageMode } from '../core/store/conformance.ts';
import { never, puppet } from '../core/store/rig.ts';
import { Postgres } from '../support/postgres.ts';

const VIRTUAL_DATE = `
  CREATE TABLE test_clock AS SELECT 0::float8 AS ms;
  CREATE OR REPLACE FUNCTION casement.now_ms() RETURNS float8 STABLE LANGUAGE sql AS 'SELECT ms FROM test_clock'`;

let server: Postgres;
let callsUnderWay = 0;

beforeAll(async () => {
  server = await Postgres.started();
  const { reported } = PostgresDatabase.prototype;
  vi.spyOn(PostgresDatabase.prototype, 'reported').mockImplementation(function (work) {
    callsUnderWay += 1;
    return reported.call(this, work).finally(() => callsUnderWay--);
  });
});
afterAll(() => server.remove());

/** Virtual time stands still while the database is being asked anything, however slow the machine is. */
async function settle() {
  do await (callsUnderWay > 0 ? realSleep(1) : nextTurn());
  while (callsUnderWay > 0);
}

async function provision() {
  const options = { mode: 'postgres', log: silentLog, ...(await server.createDatabase()) };
  await (await openStore(options)).close();
  const admin = new pg.Client(options.url.replace('//', '//admin@'));
  await admin.connect();
  await admin.query(VIRTUAL_DATE);
  const setDate = (wallMs) => admin.query('UPDATE test_clock SET ms = $1', [wallMs]);
  let crash = () => {};
  onTestFinished(() => {
    crash();
    return admin.end();
  });

  return async (wallMs = 0) => {
    crash();
    await setDate(wallMs);
    const clock = new VirtualClock(wallMs);
    const undelivered = [];
    const store = await openStore({ ...options, clock, onUndelivered: (each) => undelivered.push(each) });
    crash = () => store.session.database.close();
    const pass = async (ms) => {
      const endMs = clock.wallMs() + ms;
      for (await settle(); clock.wallMs() < endMs; await settle()) {
        const stepMs = Math.min(endMs - clock.wallMs(), Math.max(250, Math.ceil(ms / 40)));
        await setDate(clock.wallMs() + stepMs);
        await settle();
        await clock.advance(stepMs);
      }
    };
    return { store, clock, undelivered, pass, setDate, admin };
  };
}

describe('postgres', () => conformsAsStorageMode({ provision, keepsAt: 'commit' }));

test('a named subscription gathers events while nobody listens, until it is ended', async () => {
  const { store, pass } = await (await provision())();
  const box = store.container('box', { mostEntries: 2 });
  await (await box.notify({ name: 'audit' }, never)).close();
  for (const n of [1, 2]) await box.write({ n }, 'a');
  await expect(box.write({ n: 3 }, 'a')).rejects.toThrow('Subscriber audit of container box is full');
  const heard = [];
  const listener = await box.notify({ name: 'audit' }, ({ value }) => void heard.push(value.n));
  await pass(SECOND_MS);
  await listener.close();
  await box.unsubscribe('audit');
  for (const n of [3, 4, 5]) await box.write({ n }, 'a');
  expect(heard).toEqual([1, 2]);
});

test('a subscriber with no name cannot stop writes for long after its process has died', async () => {
  const start = await provision();
  await (await start()).store.container('box').notify({}, never);
  const { store, pass } = await start();
  const box = store.container('box', { mostEntries: 1 });
  await box.write({}, 'a');
  await expect(box.write({}, 'a')).rejects.toThrow('is full');
  await pass(MINUTE_MS + SECOND_MS);
  await expect(box.write({}, 'a')).resolves.toMatchObject({ sequence: 2 });
});

test('a subscriber with no name that was out of touch for an hour is told so, and hears again', async () => {
  const { store, pass, setDate, undelivered } = await (await provision())();
  const [box, heard] = [store.container('box'), []];
  await box.notify({}, ({ id }) => void heard.push(id));
  await pass(SECOND_MS);
  await setDate(2 * HOUR_MS);
  await box.write({}, 'missed');
  await pass(20 * SECOND_MS);
  await box.write({}, 'heard');
  await pass(SECOND_MS);
  expect([heard, undelivered]).toMatchObject([
    ['heard'],
    [{ reason: expect.stringContaining('missed events') }],
  ]);
});

test('signals wait for a process that defines their class, up to the limit', async () => {
  const { store, pass, admin, undelivered } = await (await provision())();
  await admin.query(`INSERT INTO casement.events (address, event, due_ms)
                     SELECT 'absent/a', '1', 0 FROM generate_series(1, 249999)`);
  const a = await store.define(puppet).create('a');
  const event = { name: 'x', signals: [{ to: 'absent/a', event: 1 }] };
  await a.send(event);
  await expect(a.send(event)).rejects.toThrow('No more than 250000 signals');
  await pass(20 * SECOND_MS);
  expect([a.state, undelivered]).toEqual([['x'], []]);
});
