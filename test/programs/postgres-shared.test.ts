import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { silentLog } from '../../src/common/log.ts';
import { openStore, VirtualClock } from '../../src/store/index.ts';
import { Postgres } from '../support/postgres.ts';
import { eventually, PROJECT_FOLDER, Program } from '../support/processes.ts';

let server: Postgres;
beforeAll(async () => {
  server = await Postgres.started();
});
afterAll(() => server.remove());

const upTo = (count) => [...Array(count).keys()];
const linesOf = ({ stdout }) => stdout.split('\n').slice(0, -1);

async function open(database, options = {}) {
  const store = await openStore({ mode: 'postgres', log: silentLog, ...database, ...options });
  onTestFinished(() => store.close());
  return store;
}

async function startProcess({ url }, role, name = '') {
  const script = join(PROJECT_FOLDER, 'test/support/shared-store-process.js');
  const program = new Program([process.execPath, script, url, role, name]);
  await program.logged(/ready/);
  return program;
}

test('many programs can make the tables at once, and tables of a later version are refused', async () => {
  const database = await server.createDatabase();
  await Promise.all(upTo(20).map(() => open(database)));
  expect(await server.sql(database.url, 'TABLE casement.versions')).toEqual([{ part: 'store', version: 1 }]);
  await server.sql(database.url, 'UPDATE casement.versions SET version = 99');
  await expect(open(database)).rejects.toThrow('version 99, which needs a newer Casement');
});

test('through kills and a server crash, each signal is used once and in order, and each timer fires once', async () => {
  const database = await server.createDatabase();
  const services = await Promise.all(upTo(3).map(() => startProcess(database, 'tally')));
  // These only send: with their dispatchers closed, every step is taken in another process.
  const senders = await Promise.all(
    upTo(3).map(async () => {
      const store = await open(database);
      const tallies = store.define({ name: 'tally', initial: {}, step() {} });
      for (const dispatcher of store.session.closables) await dispatcher.close();
      await Promise.all([tallies.open('a'), tallies.open('b')]);
      return tallies;
    }),
  );
  const send = (numbers) =>
    Promise.all(
      senders.flatMap((tallies, from) =>
        numbers.map((n) => tallies.signal('a', { from, n, passTo: 'b', windMs: 300 })),
      ),
    );
  const killOneAtWork = async () => {
    const counts = services.map((service) => linesOf(service).length);
    const busy = await eventually(() => {
      const index = services.findIndex((service, at) => linesOf(service).length > counts[at]);
      expect(index).not.toBe(-1);
      return index;
    });
    await services.splice(busy, 1)[0].end('SIGKILL');
  };
  const isDrained = async () => expect(await server.sql(database.url, 'TABLE casement.events')).toEqual([]);
  await send(upTo(40));
  await eventually(isDrained);
  await Promise.all([killOneAtWork(), send(upTo(60).slice(40))]);
  await server.crash();
  await server.start();
  await Promise.all([killOneAtWork(), send(upTo(80).slice(60))]);

  const heardBy = async (id) => (await senders[0].get(id)).state;
  await eventually(isDrained);
  const [a, b] = [await heardBy('a'), await heardBy('b')];
  for (const from of upTo(3)) {
    expect([a[from], b[`${from} passed on`]]).toEqual([upTo(80), upTo(80)]);
    expect(a[`${from} rang`].toSorted((x, y) => x - y)).toEqual(upTo(80));
  }
});

test('workers in other processes finish each entry once, in order by key, though one dies and one freezes', async () => {
  const database = await server.createDatabase();
  const jobs = (await open(database)).container('jobs');
  const workers = await Promise.all(['x', 'y', 'z'].map((name) => startProcess(database, 'worker', name)));
  const [doomed, frozen] = workers;
  await jobs.writeAll(upTo(300).map((n) => ({ isTask: true, lane: n % 10, n })));
  await eventually(() => expect(Math.min(...workers.map((each) => linesOf(each).length))).toBeGreaterThan(3));
  frozen.child.kill('SIGSTOP');
  await doomed.end('SIGKILL');
  const isDone = async () => expect(await jobs.read({ template: { isTask: true } }, 1)).toEqual([]);
  await eventually(isDone, 45_000);

  // It wakes with results in hand, and with leases that have gone to another.
  frozen.child.kill('SIGCONT');
  await workers[2].end('SIGKILL');
  await jobs.write({ isTask: true, lane: 0, n: 300 });
  await eventually(isDone);
  const results = (await jobs.read()).map(({ value }) => value);
  for (const lane of upTo(10)) {
    const expected = upTo(301).filter((n) => n % 10 === lane);
    expect(results.filter((each) => each.lane === lane).map(({ n }) => n)).toEqual(expected);
  }
  // Only what each process held at the mishap can be begun twice: the frozen one may have kept the third waiting.
  expect(workers.flatMap(linesOf).length).toBeLessThanOrEqual(301 + 6);
  expect(new Set(results.map(({ by }) => by)).size).toBe(3);
});

test('a result that comes after its lease has gone to another worker is dropped', async () => {
  const database = await server.createDatabase();
  // Its clock stands still, so it never learns that its time is up.
  const late = (await open(database, { clock: new VirtualClock() })).container('box');
  const prompt = (await open(database)).container('box');
  const finishers = [];
  const work = () => new Promise((finish) => finishers.push(finish));
  await late.write({ isTask: true });
  const first = await late.poll({ template: { isTask: true }, leaseMs: 1 }, work);
  await eventually(() => expect(finishers).toHaveLength(1));
  await prompt.poll({ template: { isTask: true } }, work);
  await eventually(() => expect(finishers).toHaveLength(2));
  finishers[0]({ by: 'late' });
  await prompt.size;
  await first.close();
  expect(await prompt.take()).toEqual([]);
  finishers[1]({ by: 'prompt' });
  await eventually(async () => expect(await prompt.read()).toMatchObject([{ value: { by: 'prompt' } }]));
});

test('programs that race lose no update, take no entry twice and pass no limit', async () => {
  const database = await server.createDatabase();
  const stores = await Promise.all(upTo(4).map(() => open(database)));
  const boxes = stores.map((store) => store.container('box', { mostEntries: 50 }));
  const inEach = (things, call) =>
    things.flatMap((thing, at) => upTo(20).map((n) => call(thing, `${at} ${n}`)));

  const counter = { name: 'counter', initial: 0, step: (count) => ({ state: count + 1 }) };
  const handles = await Promise.all(stores.map((store) => store.define(counter).open('a')));
  await Promise.all(inEach(handles, (handle) => handle.send('add')));
  expect(Math.max(...handles.map(({ state }) => state))).toBe(80);

  await boxes[0].write({}, 'a');
  await Promise.all(inEach(boxes, (box, field) => box.update('a', { [field]: true })));
  expect(Object.keys((await boxes[0].get('a')).value)).toHaveLength(80);

  const writes = await Promise.allSettled(inEach(boxes, (box) => box.write({})));
  expect(writes.filter(({ status }) => status === 'fulfilled')).toHaveLength(49);
  const ids = (await Promise.all(inEach(boxes, (box) => box.take()))).flat().map(({ id }) => id);
  expect([ids.length, new Set(ids).size]).toEqual([50, 50]);
});

test('another program hears at once, without polling, and again after the server has restarted', async () => {
  const database = await server.createDatabase();
  const clock = new VirtualClock();
  const heard = [];
  const box = (await open(database)).container('box');
  await (await open(database, { clock })).container('box').notify({}, ({ id }) => void heard.push(id));
  const listeners =
    "SELECT FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'";
  for (const id of ['before', 'after']) {
    await eventually(async () => {
      await clock.advance(1000);
      expect(await server.sql(database.url, listeners)).toHaveLength(1);
    });
    if (id === 'after') await clock.advance(30_000);
    await box.write({}, id);
    await eventually(() => expect(heard.at(-1)).toBe(id));
    await server.crash();
    await expect(box.write({})).rejects.toThrow(`Cannot use ${database.url}`);
    await server.start();
  }
});

test('a store closes while the server is frozen, and the calls that waited reject', async () => {
  const clock = new VirtualClock();
  const store = await open(await server.createDatabase(), { clock });
  const box = store.container('box');
  await box.poll({}, () => {});
  server.freeze();
  onTestFinished(() => server.thaw());
  const writes = Promise.allSettled([box.write({}), box.write({})]);
  const closing = store.close();
  await clock.advance(5000);
  await closing;
  expect((await writes).map(({ reason }) => reason?.message)).toEqual(Array(2).fill('The store is closed.'));
});
