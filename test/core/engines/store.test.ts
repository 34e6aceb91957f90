import { describe, expect, test } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { Archive } from '../../../src/store/archive.ts';
import { StateObjects } from '../../../src/store/state-objects.ts';
import { Store } from '../../../src/store/store.ts';
import { DAY_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { Disk } from '../disk.ts';

const open = (disk, clock = new VirtualClock()) =>
  Store.open({ storage: disk.mount(), clock, log: silentLog, maxWaitingRecords: 5 });
const append = (store, ...bodies) => {
  for (const body of bodies) store.append({ stream: 'test', wallMs: 0, body });
};
const bodiesIn = async (store) => (await store.read('test', 0, 100)).map(({ body }) => body);

describe('store', () => {
  test('a crash keeps what was committed and nothing else', async () => {
    const disk = new Disk();
    const store = await open(disk);
    store.cell('key').set({ n: 1 });
    append(store, 'a');
    await store.commit();
    store.cell('key').set({ n: 2 });
    append(store, 'b');
    expect(await bodiesIn(store)).toEqual(['a']);

    const restarted = await open(disk);
    append(restarted, 'c');
    await restarted.commit();
    expect(restarted.cell('key').get()).toEqual({ n: 1 });
    expect(await restarted.read('test', 1, 10)).toEqual([
      { sequence: 2, stream: 'test', wallMs: 0, body: 'c' },
    ]);
  });

  test('a deleted value stays deleted, through a failed commit and a restart', async () => {
    const disk = new Disk();
    const store = await open(disk);
    for (const key of ['a/1', 'a/2', 'b/1']) store.cell(key).set(key);
    await store.commit();
    store.cell('a/1').delete();
    disk.fault = 'failing';
    await expect(store.commit()).rejects.toThrow();
    disk.fault = undefined;
    await store.commit();
    expect(store.keys('a/')).toEqual(['a/2']);
    expect((await open(disk)).keys('')).toEqual(['a/2', 'b/1']);
  });

  test('callers that commit together share one write', async () => {
    const disk = new Disk();
    const store = await open(disk);
    await Promise.all(Array.from({ length: 100 }, () => store.commit()));
    expect(disk.writes).toBe(1);
  });

  test('a failing disk shows as a fault, and the newest changes are written once it works', async () => {
    const disk = new Disk();
    const store = await open(disk);
    disk.fault = 'failing';
    store.cell('key').set('kept');
    append(store, 1, 2, 3);
    await expect(store.commit()).rejects.toThrow('disk I/O error');
    expect(store.fault).toBe('disk I/O error');
    append(store, 4, 5, 6, 7);

    disk.fault = undefined;
    await store.commit();
    expect(store.fault).toBeUndefined();
    const restarted = await open(disk);
    expect(await bodiesIn(restarted)).toEqual([3, 4, 5, 6, 7]);
    expect(restarted.cell('key').get()).toBe('kept');
  });

  test('a disk that hangs in a commit bounds the records that wait, once that shows as a fault', async () => {
    const [storage, clock] = [new Disk().mount(), new VirtualClock()];
    let wake = () => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    const store = await open(
      { mount: () => ({ ...storage, write: (batch) => woken.then(() => storage.write(batch)) }) },
      clock,
    );
    for (let second = 0; second < 60; second += 1) {
      append(store, second);
      store.commitSoon();
      await clock.advance(1000);
    }
    wake();
    await store.commit();
    expect(await bodiesIn(store)).toEqual([0, 55, 56, 57, 58, 59]);
  });

  test('a commit that reports a failure but reached the disk is not written twice', async () => {
    const storage = new Disk().mount();
    let failures = 1;
    const write = async (batch) => {
      await storage.write(batch);
      if (failures-- > 0) throw new Error('the storage thread ended');
    };
    const store = await open({ mount: () => ({ ...storage, write }) });
    append(store, 'a');
    await expect(store.commit()).rejects.toThrow();
    append(store, 'b');
    await store.commit();
    expect(await bodiesIn(store)).toEqual(['a', 'b']);
  });

  test('a disk that hangs at start is waited for only briefly, and shows as a fault', async () => {
    const disk = new Disk();
    const clock = new VirtualClock();
    disk.fault = 'hung';
    const opening = open(disk, clock);
    await clock.advance(MINUTE_MS);
    expect((await opening).fault).toBe('the disk is not answering');
  });
});

describe('state objects', () => {
  const lamp = {
    name: 'lamp',
    initial: { on: false },
    step: (_, event) =>
      event === 'press'
        ? { state: { on: true }, timers: { off: { afterMs: 10 * MINUTE_MS, event: 'off' } } }
        : { state: { on: false }, timers: { off: null } },
  };

  async function restartAfterPress(wallMs) {
    const disk = new Disk();
    const firstClock = new VirtualClock(DAY_MS);
    const store = await open(disk, firstClock);
    new StateObjects(store, firstClock).open(lamp, 'hall', () => {}).send('press');
    await store.commit();
    const clock = new VirtualClock(wallMs);
    return { clock, object: new StateObjects(await open(disk, clock), clock).open(lamp, 'hall', () => {}) };
  }

  test.each([
    ['four minutes later', DAY_MS + 4 * MINUTE_MS, 6],
    ['with the date set back', 0, 10],
  ])('a timer resumes after a restart %s', async (_, wallMs, minutesLeft) => {
    const { clock, object } = await restartAfterPress(wallMs);
    await clock.advance(minutesLeft * MINUTE_MS - 1);
    expect(object.state.on).toBe(true);
    await clock.advance(1);
    expect(object.state.on).toBe(false);
  });

  test('a timer that ran out while down has fired by the time the object is open', async () => {
    expect((await restartAfterPress(2 * DAY_MS)).object.state.on).toBe(false);
  });

  test('an event sent during a step waits for that step to complete', async () => {
    const objects = new StateObjects(await open(new Disk()), new VirtualClock());
    const trace = [];
    const object = objects.open(lamp, 'hall', () => {
      trace.push(`begin ${object.state.on}`);
      if (object.state.on) object.send('off');
      trace.push(`end ${object.state.on}`);
    });
    object.send('press');
    expect(trace).toEqual(['begin true', 'end true', 'begin false', 'end false']);
  });
});

test('an archive sends in order, retries a refusal, and resumes from its cursor after a crash', async () => {
  const disk = new Disk();
  const clock = new VirtualClock();
  const received = [];
  let isRefusing = true;
  const sink = {
    name: 'test',
    stream: 'test',
    batchSize: 2,
    isReady: () => true,
    async send(records) {
      if (isRefusing) throw new Error('refused');
      received.push(...records.map(({ body }) => body));
    },
    onFailure: (error) => received.push(error.message),
  };
  const commit = async (store, ...bodies) => {
    append(store, ...bodies);
    await store.commit();
    await clock.advance(0);
  };

  const store = await open(disk);
  new Archive(store, sink);
  await commit(store, 1, 2, 3);
  isRefusing = false;
  await commit(store, 4, 5);
  await commit(store, 6);
  const restarted = await open(disk);
  new Archive(restarted, sink);
  await commit(restarted, 7);
  expect(received).toEqual(['refused', 1, 2, 3, 4, 5, 6, 6, 7]);
});

test.each([
  ['at once', undefined],
  ['late', 'failing'],
])('an archive skips nothing in an emptied journal that loads %s', async (_, fault) => {
  const disk = new Disk();
  const emptied = await open(disk);
  emptied.cell('cursor/test').set(500_000);
  await emptied.commit();

  disk.fault = fault;
  const store = await open(disk);
  const received = [];
  const send = async (records) => void received.push(...records.map(({ body }) => body));
  new Archive(store, { name: 'test', stream: 'test', batchSize: 2, isReady: () => true, send });
  disk.fault = undefined;
  append(store, 'first');
  await store.commit();
  await new VirtualClock().advance(0);
  expect(received).toEqual(['first']);
});
