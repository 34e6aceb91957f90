import { afterAll, beforeAll, expect, test } from 'vitest';
import { MINUTE_MS } from '../../src/time/clock.ts';
import { Disk } from '../core/disk.ts';
import { FRESH, MONDAY_NOON_MS } from '../core/room/rig.ts';
import { Postgres } from '../support/postgres.ts';
import { alarmsCommand, startLinkedGateway } from '../support/postgres-gateway.ts';
import { eventually } from '../support/processes.ts';

let server: Postgres;
beforeAll(async () => {
  server = await Postgres.started();
});
afterAll(() => server.remove());

const fire = (isOn) => ({ wall: { ...FRESH, fire: isOn } });
const room = {
  sensors: {
    wall: { driver: 'mqtt', topic: 'wall', fields: { co2: 'co2', temperature: 'temperature', fire: 'fire' } },
  },
};
const minute = (count) => new Date(MONDAY_NOON_MS + count * MINUTE_MS);
const boardBecomes = ({ url }, alarms) =>
  eventually(async () => {
    expect(await server.sql(url, 'SELECT * FROM casement.alarms ORDER BY id')).toMatchObject(alarms);
  }, 10_000);

test('any gateway raises an alarm, anyone acknowledges it, and it goes once it has cleared too', async () => {
  const database = await server.createDatabase();
  const [east, west] = await Promise.all(
    ['east', 'west'].map((name) => startLinkedGateway(database, { name, room })),
  );
  for (const gateway of [east, west]) gateway.send(fire(true));
  await boardBecomes(database, [{ id: 'east/b12/fire' }, { id: 'west/b12/fire' }]);

  const beforeMs = Date.now();
  expect((await alarmsCommand(database, 'ack', 'east/b12/fire')).stdout).toContain('acknowledged by alice');
  expect((await alarmsCommand(database, 'ack', 'east/b12/fire', '--by', 'Bob')).stdout).toContain('by alice');
  const { alarms } = JSON.parse((await alarmsCommand(database, '--json')).stdout);
  const common = {
    room: 'b12',
    code: 'fire',
    message: 'The fire input is on.',
    raised: minute(0).toISOString(),
    cleared: null,
  };
  expect(alarms).toEqual([
    { ...common, id: 'west/b12/fire', gateway: 'west', acknowledgedBy: null, acknowledged: null },
    {
      ...common,
      id: 'east/b12/fire',
      gateway: 'east',
      acknowledgedBy: 'alice',
      acknowledged: expect.any(String),
    },
  ]);
  expect(Date.parse(alarms[1].acknowledged)).toBeGreaterThanOrEqual(beforeMs);

  for (const gateway of [east, west]) await gateway.run(10, fire(false));
  await boardBecomes(database, [{ id: 'west/b12/fire', cleared_at: minute(0) }]);
  expect((await alarmsCommand(database)).stdout).toBe(
    'west/b12/fire: raised 2027-01-11 12:00, cleared 2027-01-11 12:00, NOT ACKNOWLEDGED\n  The fire input is on.\n',
  );
  const last = await alarmsCommand(database, 'ack', 'west/b12/fire', '--by', "O'Neil", '--json');
  expect(JSON.parse(last.stdout).acknowledgedBy).toBe("O'Neil");
  expect((await alarmsCommand(database)).stdout).toBe('No alarms.\n');
});

test('an alarm that comes and goes, or outlasts a crash, stays one alarm and writes nothing', async () => {
  const [database, disk] = [await server.createDatabase(), new Disk()];
  const first = await startLinkedGateway(database, { room, disk });
  first.send(fire(true));
  await boardBecomes(database, [{ code: 'fire' }]);
  await alarmsCommand(database, 'ack', 'east/b12/fire');
  const version = () => server.sql(database.url, 'SELECT xmin FROM casement.objects');
  const before = await version();
  const raised = new Set();
  for (let count = 0; count < 12; count += 1) {
    await first.run(2, fire(count % 2 === 1));
    raised.add(first.alarms().includes('fire'));
  }
  // The archive shares its connection, so by now any report would have been made.
  await eventually(async () =>
    expect(await server.sql(database.url, 'TABLE casement.cycles')).toHaveLength(24),
  );
  expect([raised.size, await version()]).toEqual([2, before]);

  await first.stop();
  const second = await startLinkedGateway(database, { room, disk, run: 'second', wallMs: +minute(30) });
  await second.run(10, fire(true));
  await eventually(async () => expect(await version()).not.toEqual(before));
  await boardBecomes(database, [{ raised_at: minute(0), cleared_at: null, acknowledged_by: 'alice' }]);
});

test('a spell within an outage arrives with its true times, past a crash, and needs a new acknowledgement', async () => {
  const [database, disk] = [await server.createDatabase(), new Disk()];
  const first = await startLinkedGateway(database, { room, disk });
  first.send(fire(true));
  await boardBecomes(database, [{ code: 'fire' }]);
  await alarmsCommand(database, 'ack', 'east/b12/fire');
  await server.crash();
  for (const isOn of [false, true, false]) await first.run(10, fire(isOn));
  await first.stop();
  await server.start();
  await startLinkedGateway(database, { room, disk, run: 'second', wallMs: +minute(40) });
  await boardBecomes(database, [{ raised_at: minute(10), cleared_at: minute(20), acknowledged_by: null }]);
});

test('a gateway whose disk has failed says so, and one that has lost its data clears what it left', async () => {
  const [database, disk] = [await server.createDatabase(), new Disk()];
  const first = await startLinkedGateway(database, { disk });
  disk.fault = 'failing';
  await first.run(3, { wall: FRESH });
  await boardBecomes(database, [{ code: 'storage-fault', cleared_at: null }]);
  await first.stop();
  await startLinkedGateway(database, { wallMs: +minute(9) });
  await boardBecomes(database, [{ code: 'storage-fault', cleared_at: minute(9) }]);
});

test('the command tells bad input from a database that cannot be reached', async () => {
  const database = await server.createDatabase();
  for (const [postgres, args, status, message] of [
    [database, ['ack', "east/b12/fire' OR ''='"], 2, 'There is no alarm'],
    [database, ['ack', 'a/b/c', '--by', ''], 2, '--by needs a name'],
    [undefined, ['--data', '/nonexistent'], 2, 'There is no Casement data'],
    [{ ...database, url: server.urlOf('absent') }, [], 1, 'database "absent" does not exist'],
  ])
    expect(await alarmsCommand(postgres, ...args)).toEqual({
      status,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
});
