import { expect, test } from 'vitest';
import { MINUTE_MS, SECOND_MS, sleep } from '../../../src/time/clock.ts';
import { fail, lamp, never, puppet } from './rig.ts';

/** One run of a program. */
export interface Run {
  /** As `openStore` gives it. The suite awaits every call, so it may be synchronous or not. */
  store: unknown;
  clock: unknown;
  undelivered: unknown[];
  /** Lets virtual time go by, and all that falls due be done. */
  pass(ms: number): Promise<void>;
}

export interface StorageMode {
  /** Makes an empty place to keep things. Each call of the result starts a run, and any earlier one crashes. */
  provision(): Promise<(wallMs?: number) => Promise<Run>>;
  /** When a change becomes safe. */
  keepsAt: 'commit' | 'shutdown' | 'never';
}

const list = { name: 'list', initial: [], step: (state, event) => ({ state: [...state, event] }) };
const stateOf = async (population, id) => (await population.get(id))?.state;
const valuesOf = async (box) => (await box.read()).map(({ value }) => value);
const attempt = async (call) => call();

/** What every storage mode must do. A new mode passes it by describing itself. */
export function conformsAsStorageMode({ provision, keepsAt }: StorageMode): void {
  const boot = async (start, wallMs, limits) => {
    const run = await (start ?? (await provision()))(wallMs);
    const [lamps, lists, puppets] = [lamp, list, puppet].map((each) => run.store.define(each));
    return { ...run, lamps, lists, puppets, box: run.store.container('box', limits) };
  };
  keepsItsPromise(provision, boot, keepsAt);
  runsObjects(boot);
  runsContainers(boot);
  runsWorkers(boot);
}

function keepsItsPromise(provision, boot, keepsAt) {
  test.each(['shutdown', 'crash'])('a %s keeps all that the mode promises, or else nothing', async (end) => {
    const start = await provision();
    const before = await boot(start);
    const awkward = { text: "'; DROP TABLE state; --\0\ud800 é\\", nested: [null, { n: -1.5e300 }] };
    await (await before.lamps.create('hall')).send('press');
    await before.lists.create('a');
    for (const event of [...Array(12).keys(), awkward]) await before.lists.signal('a', event);
    await before.box.write(awkward, "o'clock/é");
    await (end === 'crash' ? before.store.commit() : before.store.close());

    const { pass, lamps, lists, box } = await boot(start, 5 * MINUTE_MS);
    await pass(SECOND_MS);
    const found = [
      await (await lamps.get('hall'))?.dueWallMs('off'),
      await stateOf(lists, 'a'),
      (await box.get("o'clock/é"))?.value,
    ];
    const kept = [20 * MINUTE_MS, [...Array(12).keys(), awkward], awkward];
    const isKept = keepsAt === 'commit' || keepsAt === end;
    expect(found).toEqual(kept.map((value) => (isKept ? value : undefined)));
  });

  test('what was used up or deleted does not come back', async () => {
    const start = await provision();
    for (const step of ['make', 'use up']) {
      const { store, lamps, box } = await boot(start);
      const hall = (await lamps.get('hall')) ?? (await lamps.create('hall'));
      await hall.send(step === 'make' ? 'press' : 'off');
      await (step === 'make' ? box.write({}) : box.take());
      await store.close();
    }
    const { lamps, box } = await boot(start);
    expect([await (await lamps.get('hall'))?.dueWallMs('off'), await box.size]).toEqual([undefined, 0]);
  });

  if (keepsAt !== 'commit') return;

  test('a named subscriber hears after a crash what it had not finished, and gives up in the end', async () => {
    const start = await provision();
    const before = await boot(start);
    await before.box.notify({ name: 'audit' }, ({ value }) => (value.n === 1 ? undefined : never()));
    for (const n of [1, 2, 3]) await before.box.write({ n });
    await before.pass(SECOND_MS);
    const { pass, box, undelivered } = await boot(start, MINUTE_MS);
    const heard = [];
    const options = { name: 'audit', fifo: true, mostAttempts: 3 };
    await box.notify(options, ({ value: { n } }) => heard.push(n) && n === 2 && fail());
    await pass(10 * SECOND_MS);
    expect(heard.join('')).toMatch(/^2{2,3}3$/);
    expect(undelivered).toMatchObject([{ event: { value: { n: 2 } }, reason: 'broken' }]);
  });

  test('an entry that kills its process is set aside after its attempts, until it is updated', async () => {
    const start = await provision();
    let [calls, reports] = [0, 0];
    let run = await boot(start);
    await run.box.write({}, 'poison');
    await run.store.commit();
    for (let boots = 1; boots <= 4; boots += 1) {
      run = await boot(start, boots * MINUTE_MS);
      await run.box.poll({ mostAttempts: 2 }, ({ value }) =>
        value.isMended ? undefined : ++calls && never(),
      );
      await run.pass(SECOND_MS);
      reports += run.undelivered.length;
    }
    expect([calls, reports, await run.box.size]).toEqual([2, 1, 1]);
    await run.box.update('poison', { isMended: true });
    await run.pass(SECOND_MS);
    expect(await run.box.size).toBe(0);
  });
}

function runsObjects(boot) {
  const signal = (id, event) => ({ to: `puppet/${id}`, event });

  test('timers fire, signals arrive in order, and a worker takes each entry', async () => {
    const { pass, lamps, lists, box } = await boot();
    await (await lamps.create('hall')).send('press');
    await lists.create('a');
    await box.poll({}, ({ value }) => lists.signal('a', value.n));
    for (const n of [1, 2, 3]) await box.write({ n });
    await pass(20 * MINUTE_MS - 1);
    expect(await stateOf(lamps, 'hall')).toEqual({ on: true });
    await pass(SECOND_MS);
    expect(await stateOf(lamps, 'hall')).toEqual({ on: false });
    expect([await stateOf(lists, 'a'), await lists.ids(), await box.size]).toEqual([[1, 2, 3], ['a'], 0]);
  });

  test('a completion comes before a signal, and a timer can be restarted or cancelled', async () => {
    const { pass, puppets } = await boot();
    const a = await puppets.create('a');
    const timer = (name, afterMs) => ({ afterMs, event: { name } });
    await a.send({ name: 'wind', timers: { x: timer('old', 1000), y: timer('never', 1000) } });
    await a.send({
      name: 'first',
      timers: { x: timer('new', 3000), y: null },
      signals: [signal('a', { name: 'signal' })],
      completion: { name: 'completion' },
    });
    expect(a.state).toEqual(['wind', 'first', 'completion']);
    await pass(5 * SECOND_MS);
    expect((await stateOf(puppets, 'a')).slice(3)).toEqual(['signal', 'new']);
  });

  test('a step that fails changes nothing, and bad ids and data are refused', async () => {
    const { pass, puppets } = await boot();
    const a = await puppets.create('a');
    const event = { name: 'x', signals: [signal('a', { name: 'y' })], completion: { fails: 'no' } };
    await expect(attempt(() => a.send(event))).rejects.toThrow('no');
    await expect(attempt(() => a.send({ name: new Date(0) }))).rejects.toThrow('plain JSON');
    await expect(attempt(() => puppets.signal('a', Number.NaN))).rejects.toThrow('plain JSON');
    await expect(attempt(() => puppets.create('a'))).rejects.toThrow('puppet/a already exists');
    for (const id of ['a\0b', '\ud800', '', 7])
      await expect(attempt(() => puppets.create(id))).rejects.toThrow("An object's id");
    await pass(SECOND_MS);
    expect(await stateOf(puppets, 'a')).toEqual([]);
    expect(Object.isFrozen(await stateOf(puppets, 'a'))).toBe(true);
  });

  test('a final step deletes the object and its timers, and later events reach the default handler', async () => {
    const { pass, puppets, undelivered } = await boot();
    const [a] = [await puppets.create('a'), await puppets.create('b')];
    await a.send({ name: 'wait', timers: { wait: { afterMs: 2000, event: { name: 'never' } } } });
    await puppets.signal('a', { name: 'end', isFinal: true, signals: [signal('b', { name: 'farewell' })] });
    await puppets.signal('a', 'queued');
    await pass(5 * SECOND_MS);
    await a.send('sent');
    expect(undelivered).toEqual(
      ['queued', 'sent'].map((event) => ({ to: 'puppet/a', event, reason: 'there is no such object' })),
    );
    expect([await puppets.ids(), await stateOf(puppets, 'b')]).toEqual([['b'], ['farewell']]);
  });

  test('a failing signal holds up its receiver alone, for a limited number of attempts', async () => {
    const { pass, puppets, undelivered } = await boot();
    for (const id of 'ab') await puppets.create(id);
    await puppets.signal('a', { fails: 'broken' });
    await puppets.signal('a', { name: 'next' });
    await puppets.signal('b', { name: 'other' });
    await pass(14 * SECOND_MS);
    expect([await stateOf(puppets, 'a'), await stateOf(puppets, 'b'), undelivered]).toEqual([
      [],
      ['other'],
      [],
    ]);
    await pass(10 * SECOND_MS);
    expect(await stateOf(puppets, 'a')).toEqual(['next']);
    expect(undelivered).toEqual([{ to: 'puppet/a', event: { fails: 'broken' }, reason: 'broken' }]);
  });
}

function runsContainers(boot) {
  test('write, update and take reach every subscriber that selects them', async () => {
    const { pass, box } = await boot();
    const [all, takes, high, batches] = [[], [], [], []];
    await box.notify({}, (event) => all.push(event));
    await box.notify({ kinds: ['take'], template: { room: 'a' } }, ({ id }) => takes.push(id));
    await box.notify({ where: 'co2 > ?', parameters: [1000] }, ({ kind }) => high.push(kind));
    await box.forward({}, { write: async (events) => batches.push(events) });
    await box.write({ room: 'a', co2: 500 }, 'first');
    await box.update('first', { co2: 1200 });
    expect(await box.take({ template: { room: 'b' } })).toEqual([]);
    expect(await box.take()).toEqual([{ id: 'first', sequence: 2, value: { room: 'a', co2: 1200 } }]);
    await pass(SECOND_MS);
    expect(all.map(({ kind, sequence }) => `${kind} ${sequence}`)).toEqual(['write 1', 'update 2', 'take 3']);
    expect([takes, high, batches.flat(), await box.size]).toEqual([['first'], ['update', 'take'], all, 0]);
  });

  test('read and take give the oldest matches, and a made-up id is never one in use', async () => {
    const { box } = await boot();
    await box.write({ n: 0 }, '#2');
    await box.writeAll(Array.from({ length: 40 }, (_, n) => ({ n: n + 1 })));
    const numbers = (entries) => entries.map(({ value }) => value.n);
    expect(numbers(await box.read({ where: 'n > 8' }, 3))).toEqual([9, 10, 11]);
    expect(numbers(await box.take({ where: 'n IN (0, 7, 30, 40)' }, 3))).toEqual([0, 7, 30]);
    await expect(attempt(() => box.update('#2', {}))).rejects.toThrow('no entry #2');
    await expect(attempt(() => box.take({ n: 1 }))).rejects.toThrow('not a known option');
    expect(await box.size).toBe(38);
  });

  test('what a listener or a worker returns is written back', async () => {
    const { pass, box } = await boot();
    await box.notify({ template: { stage: 1 } }, () => ({ stage: 2 }));
    await box.poll({ template: { stage: 2 } }, async () => ({ stage: 3 }));
    await box.write({ stage: 1 });
    await pass(3 * SECOND_MS);
    expect(await valuesOf(box)).toEqual([{ stage: 1 }, { stage: 3 }]);
  });

  test('an archive sends batches in order, and removes only what was confirmed', async () => {
    const { pass, clock, box } = await boot();
    const batches = [];
    const write = async (entries) =>
      clock.monotonicMs() < 10 * MINUTE_MS ? fail() : batches.push(entries.map(({ value }) => value.n));
    await box.writeAll([0, 1, 2, 3, 4, 5].map((n) => ({ n })));
    await box.archive({ where: 'n > 0', batchSize: 2 }, { write });
    await pass(9 * MINUTE_MS);
    expect(await box.size).toBe(6);
    await pass(2 * MINUTE_MS);
    expect([batches, await valuesOf(box)]).toEqual([[[1, 2], [3, 4], [5]], [{ n: 0 }]]);
  });

  test('a full container, or a subscriber that far behind, refuses a write and loses nothing', async () => {
    const { pass, clock, box } = await boot(undefined, 0, { mostEntries: 2, mostBytes: 30 });
    const refuses = (call, message) => expect(attempt(call)).rejects.toThrow(message);
    await box.write({ n: 1 }, 'a');
    await refuses(() => box.write({ text: 'x'.repeat(20) }), '30 bytes at most');
    await refuses(() => box.writeAll([{}, {}]), 'Container box is full');
    await box.write({ n: 2 }, 'b');
    await refuses(() => box.write({ n: 3 }), 'Container box is full');
    await box.notify({ name: 'slow' }, () => sleep(clock, 10));
    for (const n of [3, 4]) await box.update('a', { n });
    await refuses(() => box.update('a', { n: 5 }), 'Subscriber slow of container box is full');
    await pass(2 * SECOND_MS);
    await box.update('b', { n: 5 });
    expect(await valuesOf(box)).toEqual([{ n: 4 }, { n: 5 }]);
  });
}

function runsWorkers(boot) {
  test('each entry goes to exactly one worker, and cannot be taken from it', async () => {
    const { pass, clock, box } = await boot();
    const worked = [];
    for (const name of 'ab')
      await box.poll({ workers: 2 }, ({ value }) => worked.push([value.n, name]) && sleep(clock, 3000));
    await box.writeAll(Array.from({ length: 9 }, (_, n) => ({ n })));
    await pass(2 * SECOND_MS);
    expect((await box.take())[0].value).toEqual({ n: 4 });
    await pass(8 * SECOND_MS);
    expect(worked.map(([n]) => n).sort()).toEqual([0, 1, 2, 3, 5, 6, 7, 8]);
    expect([new Set(worked.map(([, name]) => name)).size, await box.size]).toEqual([2, 0]);
  });

  test('when a lease runs out the entry is delivered again, and the late result is ignored', async () => {
    const { pass, clock, box } = await boot();
    const signals = [];
    await box.poll({ template: { isTask: true }, leaseMs: 2000 }, async (_, signal) => {
      const number = signals.push(signal);
      await sleep(clock, number === 1 ? 4000 : 1500);
      return { number };
    });
    await box.write({ isTask: true });
    await pass(10 * SECOND_MS);
    expect([await valuesOf(box), signals.map(({ aborted }) => aborted)]).toEqual([
      [{ number: 2 }],
      [true, false],
    ]);
  });

  test('a closed worker hands its entry on, and an entry updated meanwhile is worked afresh', async () => {
    const { pass, clock, box } = await boot();
    const options = { where: 'n > 0', mostAttempts: 1 };
    const stuck = await box.poll(options, never);
    await box.write({ n: 1 }, 'a');
    await pass(SECOND_MS);
    const seen = [];
    await box.poll(
      options,
      ({ value }) => seen.push(value.n) && sleep(clock, 3000).then(() => ({ from: value.n })),
    );
    await stuck.close();
    await pass(2 * SECOND_MS);
    await box.update('a', { n: 2 });
    await pass(8 * SECOND_MS);
    expect([seen, await valuesOf(box)]).toEqual([[1, 2], [{ from: 2 }]]);
  });

  test.each([
    [false, 'a2 b1 a1'],
    [{ key: 'room' }, 'b1 a1 a2'],
    [true, 'a1 a2 b1'],
  ])('with fifo %j, a retry of a1 gives the order %s', async (fifo, order) => {
    const { pass, clock, box } = await boot();
    const done = [];
    for (const id of ['a1', 'a2', 'b1']) await box.write({ room: id[0] }, id);
    await box.poll({ fifo, workers: 3 }, ({ id }) =>
      id === 'a1' && clock.monotonicMs() === 0 ? fail() : void done.push(id),
    );
    await pass(5 * SECOND_MS);
    expect(done.join(' ')).toBe(order);
  });

  test('a master gets its results in order, or the failure of a task', async () => {
    const { pass, clock, store } = await boot();
    const farm = store.masterWorker('farm');
    await farm.work((n) => (n < 0 ? fail() : sleep(clock, n).then(() => n * n)), {
      workers: 3,
      mostAttempts: 2,
    });
    const outcomes = Promise.allSettled([
      farm.run('good', [30, 20, 10]),
      farm.run('bad', [1, -1]),
      farm.run('none', []),
    ]);
    await pass(10 * SECOND_MS);
    expect((await outcomes).map(({ value, reason }) => value ?? reason.message)).toEqual([
      [900, 400, 100],
      'Task 1 of job bad failed: broken',
      [],
    ]);
    const again = farm.run('good', [5]);
    await pass(3 * SECOND_MS);
    expect(await again).toEqual([25]);
  });
}
