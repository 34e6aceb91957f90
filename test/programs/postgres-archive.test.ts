import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { silentLog as log } from '../../src/common/log.ts';
import { wordedCycle } from '../../src/history/cycle-record.ts';
import { FleetArchive } from '../../src/postgres/fleet-archive.ts';
import { openFleetSession } from '../../src/postgres/link.ts';
import { openStore } from '../../src/store/index.ts';
import { resolveAddress } from '../../src/store/postgres/address.ts';
import { Disk } from '../core/disk.ts';
import { at, startHistory } from '../core/history/rig.ts';
import { FRESH, MONDAY_NOON_MS, STUFFY } from '../core/room/rig.ts';
import { lamp } from '../core/store/rig.ts';
import { Postgres } from '../support/postgres.ts';
import { alarmsCommand, startLinkedGateway } from '../support/postgres-gateway.ts';
import { eventually } from '../support/processes.ts';

let server: Postgres;
beforeAll(async () => {
  server = await Postgres.started();
});
afterAll(() => server.remove());

/** Waits until the archive holds the gateway's journal: no more, no less, and field for field. */
function archiveMatches({ url }, { gateway, clock }) {
  return eventually(async () => {
    await clock.advance(1000);
    const rows = await server.sql(url, 'SELECT * FROM casement.cycles ORDER BY sequence');
    const journal = await gateway.store.read('cycle', 0, 10_000);
    expect(journal.length).toBeGreaterThan(0);
    expect(
      rows.map(({ time, sequence, run, number, record }) => ({
        stream: 'cycle',
        sequence: Number(sequence),
        wallMs: time.getTime(),
        body: { run, number: Number(number), ...record },
      })),
    ).toEqual(journal.map((record) => ({ ...record, body: wordedCycle(record.body) })));
  });
}

test('a backlog of many batches arrives once, through crashes of the server and of the gateway', async () => {
  const [database, disk] = [await server.createDatabase(), new Disk()];
  const first = await startLinkedGateway(database, { disk });
  await first.run(5, { wall: FRESH });
  await archiveMatches(database, first);
  await server.crash();
  await first.run(1500, { wall: STUFFY });
  await server.start();
  await archiveMatches(database, first);
  expect(first.lines.filter((line) => line.startsWith('Archiving')).at(-1)).toBe(
    'Archiving history works again.',
  );

  // Its cursor was last saved before it caught up, so all goes again, and under another name.
  first.gateway.store.cell(`cursor/${database.url}`).set(3);
  await first.stop();
  await first.gateway.store.commit();
  const second = await startLinkedGateway(database, { disk, name: 'renamed', run: 'second' });
  await second.run(2, { wall: FRESH });
  await archiveMatches(database, second);
});

test('a database that has lost its newest records, or all its tables, gets them again', async () => {
  const database = await server.createDatabase();
  const rig = await startLinkedGateway(database, { disk: new Disk() });
  for (const loss of [
    'SELECT',
    'DELETE FROM casement.cycles WHERE sequence > 2; UPDATE casement.gateways SET sequence = 2',
    'DROP SCHEMA casement CASCADE',
  ]) {
    await server.sql(database.url, loss);
    await rig.run(5, { wall: FRESH });
    await archiveMatches(database, rig);
  }
});

test('so does one that had heard from this gateway before its card was replaced', async () => {
  const database = await server.createDatabase();
  await alarmsCommand(database);
  await server.sql(database.url, "INSERT INTO casement.gateways VALUES ('east', 500000, now())");
  const rig = await startLinkedGateway(database, { disk: new Disk() });
  await rig.run(5, { wall: FRESH });
  await archiveMatches(database, rig);
  await server.sql(database.url, 'CREATE TABLE saved AS TABLE casement.gateways');
  await rig.run(5, { wall: FRESH });
  await archiveMatches(database, rig);
  await server.sql(
    database.url,
    `DELETE FROM casement.cycles WHERE sequence > 5;
     UPDATE casement.gateways SET sequence = (SELECT sequence FROM saved)`,
  );
  await rig.run(5, { wall: FRESH });
  await archiveMatches(database, rig);
});

test('retention purges no hour until the database has confirmed it', async () => {
  const postgres = await server.createDatabase();
  const rig = await startHistory();
  rig.reload({ keepDays: 1 }, { postgres });
  await rig.run(30);
  rig.confirm();
  await rig.run(0);
  expect(await rig.all()).toHaveLength(60);

  const { database } = openFleetSession(await resolveAddress(postgres, '.', {}), rig.clock, log);
  onTestFinished(() => database.close());
  new FleetArchive({ ...rig, gatewayName: 'east', roomCount: () => 1, database, log });
  await eventually(async () => {
    await rig.run(0);
    expect((await rig.all())[0].wallMs).toBe(at(5));
  });
  expect(await server.sql(postgres.url, 'TABLE casement.cycles')).toHaveLength(60);
});

test('new fields are kept, and text that SQL cannot hold stops nothing', async () => {
  const database = await server.createDatabase();
  const { gateway } = await startLinkedGateway(database, { disk: new Disk(), name: "o'clock" });
  const state = { radonBq: { mean: 1e-7 }, alarms: [], reason: "'; --\0\ud800 é😀\\u0000\u001b" };
  const body = { run: 'r', number: 1, weather: 'fair', rooms: [{ room: 'b12', state, changes: [] }] };
  gateway.store.append({ stream: 'cycle', wallMs: 0, body });
  await gateway.store.commit();
  const kept = { ...state, reason: "'; --\uFFFD\uFFFD é😀\\u0000\u001b" };
  const sql =
    "SELECT id, gateway, state, record ->> 'weather' AS weather FROM casement.history JOIN casement.cycles USING (gateway)";
  await eventually(async () =>
    expect(await server.sql(database.url, sql)).toEqual([
      { id: 'r-1-b12', gateway: "o'clock", state: kept, weather: 'fair' },
    ]),
  );
});

test("the manual's roles are enough and no more, and its queries for Grafana answer", async () => {
  const manual = readFileSync('docs/reference/postgres.md', 'utf8');
  const [creation, grants, ...queries] = [...manual.matchAll(/```sql\n(.*?)```/gs)].map(([, sql]) => sql);
  const url = server.urlOf('casement');
  const as = (username) => ({ url, username, password: 'choose one' });
  const sqlAs = (username, sql) => server.sql(url, sql, `${username}:choose%20one`);
  for (const statement of creation.split(';')) await server.sql(server.urlOf('postgres'), statement);
  expect((await alarmsCommand(as('casement_owner'))).stdout).toBe('No alarms.\n');
  await server.sql(url, grants);

  const rig = await startLinkedGateway(as('east_wing'), { disk: new Disk() });
  await rig.run(10, { wall: { ...STUFFY, temperature: 3 } });
  await archiveMatches({ url }, rig);
  const [from, to] = [0, 1].map((hours) => new Date(MONDAY_NOON_MS + hours * 3_600_000).toISOString());
  const answers = [];
  for (const query of queries) {
    const sql = query
      .replace('$__timeFilter(time)', `time BETWEEN '${from}' AND '${to}'`)
      .replace('$__timeGroupAlias(time, $__interval)', 'floor(extract(epoch from time)/3600)*3600 AS "time"')
      .replace(/\$\{gateway:sqlstring}/, "'east'");
    answers.push(await sqlAs('grafana', sql));
  }
  expect(answers).toMatchObject([
    [{ time: String(MONDAY_NOON_MS / 1000), metric: 'b12', co2: 1800 }],
    [{ gateway: 'east', room: 'b12', percent_above: expect.stringMatching(/^100\./), peak: 1800 }],
    [{ id: 'east/b12/frost' }],
    [{ gateway: 'east' }],
  ]);

  expect((await alarmsCommand(as('alice'), 'ack', 'east/b12/frost')).status).toBe(0);
  await server.sql(url, "CREATE ROLE program LOGIN PASSWORD 'choose one' IN ROLE casement_program");
  const store = await openStore({ mode: 'postgres', ...as('program') });
  await (await store.define(lamp).create('hall')).send('press');
  await store.container('box').write({});
  await store.close();
  for (const [username, sql] of [
    ['east_wing', 'TABLE casement.history'],
    ['east_wing', 'DELETE FROM casement.cycles'],
    ['east_wing', "UPDATE casement.cycles SET record = '{}'"],
    ['alice', 'TABLE casement.cycles'],
    ['grafana', "UPDATE casement.objects SET state = '[]'"],
  ])
    await expect(sqlAs(username, sql)).rejects.toThrow('permission denied');
});
