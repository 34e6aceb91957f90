import { expect, test } from 'vitest';
import { StateObjects } from '../../../src/store/state-objects.ts';
import { VolatileStorage } from '../../../src/store/volatile-storage.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { lamp, puppet, start } from './rig.ts';

const signal = (id, event) => ({ to: `puppet/${id}`, event });

async function stage(storage = new VolatileStorage()) {
  const run = await start(storage);
  const puppets = run.objects.define(puppet);
  const [a, b] = ['a', 'b'].map((id) => puppets.get(id) ?? puppets.create(id));
  return { ...run, puppets, a, b };
}

test('a completion event comes first, a signal later, and a time event when it is due', async () => {
  const { clock, a } = await stage();
  a.send({
    name: 'first',
    timers: {
      later: { afterMs: 5, event: { name: 'time' } },
      now: { afterMs: 0, event: { name: 'no time' } },
    },
    signals: [signal('a', { name: 'signal' })],
    completion: { name: 'completion' },
  });
  expect(a.state).toEqual(['first', 'completion', 'no time']);
  await clock.advance(4);
  expect(a.state.slice(3)).toEqual(['signal']);
  await clock.advance(1);
  expect(a.state.slice(3)).toEqual(['signal', 'time']);
});

test('a step whose completion fails, or never ends, changes nothing', async () => {
  const { store, objects, a } = await stage();
  expect(() => a.send({ name: 'x', signals: [signal('b', {})], completion: { fails: 'no' } })).toThrow('no');
  expect([a.state, store.deliveries.isEmpty]).toEqual([[], true]);
  const loop = objects.define({
    name: 'loop',
    initial: 0,
    step: (n) => ({ state: n + 1, completion: 'again' }),
  });
  expect(() => loop.create('a').send('go')).toThrow('loop');
});

test('a final step deletes the object and its timers, and later events reach the default handler', async () => {
  const disk = new Disk();
  const { clock, store, puppets, a, undelivered } = await stage(disk.mount());
  a.send({ name: 'wait', timers: { wait: { afterMs: 5, event: { name: 'never' } } } });
  await store.commit();
  puppets.signal('a', { name: 'end', isFinal: true, signals: [signal('b', { name: 'farewell' })] });
  puppets.signal('a', 'queued');
  await clock.advance(9);
  a.send('sent');
  expect(undelivered).toEqual(
    ['queued', 'sent'].map((event) => ({ to: 'puppet/a', event, reason: 'there is no such object' })),
  );
  await store.commit();
  const after = await start(disk.mount());
  expect(after.store.keys('')).toEqual(['puppet/b']);
  expect(after.store.cell('puppet/b').get()).toEqual(['farewell']);
  expect(after.store.deliveries.isEmpty).toBe(true);
});

test('neither a reader nor a sender can change a state, even a restored one', async () => {
  const disk = new Disk();
  const { store, a } = await stage(disk.mount());
  const name = Object.freeze({ parts: ['x'] });
  a.send({ name });
  await store.commit();
  expect(() => name.parts.push('y')).toThrow(TypeError);
  for (const { state } of [a, (await stage(disk.mount())).a]) {
    expect(() => state[0].parts.push('y')).toThrow(TypeError);
    expect(state).toEqual([{ parts: ['x'] }]);
  }
});

const cyclic = { self: {} };
cyclic.self = cyclic;
test.each([new Date(0), new Map(), Number.NaN, 1n, () => {}, [undefined], cyclic])(
  '%o is refused, as a disk would not give it back',
  async (name) => {
    const { puppets, a } = await stage();
    expect(() => a.send({ name })).toThrow('plain JSON');
    expect(() => puppets.signal('a', { name })).toThrow('plain JSON');
    expect(a.state).toEqual([]);
  },
);

test('a failing signal holds up its receiver alone, for a limited number of attempts', async () => {
  const { clock, puppets, a, b, undelivered } = await stage();
  puppets.signal('a', { fails: 'broken' });
  puppets.signal('a', { name: 'next' });
  puppets.signal('b', { name: 'other' });
  await clock.advance(14_999);
  expect([a.state, b.state, undelivered]).toEqual([[], ['other'], []]);
  await clock.advance(1);
  expect(a.state).toEqual(['next']);
  expect(undelivered).toEqual([{ to: 'puppet/a', event: { fails: 'broken' }, reason: 'broken' }]);
});

test('attempts are counted across a restart', async () => {
  const disk = new Disk();
  const before = await stage(disk.mount());
  before.puppets.signal('a', { fails: 'broken' });
  await before.clock.advance(7000);
  await before.store.commit();
  const { clock, undelivered } = await stage(disk.mount());
  await clock.advance(0);
  expect(undelivered).toHaveLength(1);
});

test('a failing time event, and a signal to an unknown class, end at the default handler', async () => {
  const { clock, a, undelivered } = await stage();
  a.send({
    name: 'x',
    timers: { t: { afterMs: 1, event: { fails: 'late' } } },
    signals: [{ to: 'elf/a', event: 1 }],
  });
  await clock.advance(MINUTE_MS);
  expect(undelivered.map(({ reason }) => reason)).toEqual(['its class is not defined', 'late']);
});

test('with no default handler the log hears, as it does of a listener that fails', async () => {
  const { clock, store, warnings } = await start(new VolatileStorage());
  const lamps = new StateObjects(store, clock).define(lamp, () => JSON.parse(''));
  lamps.create('hall');
  for (const id of ['hall', 'attic']) lamps.signal(id, 'press');
  await clock.advance(0);
  expect(lamps.get('hall').state.on).toBe(true);
  expect(warnings).toEqual([
    expect.stringContaining('A listener of lamp/hall failed'),
    'Not delivered to lamp/attic (there is no such object): "press"',
  ]);
});

test('saved signals wait for their class, and a new field needs no migration', async () => {
  const disk = new Disk();
  const before = await start(disk.mount());
  const lamps = before.objects.define(lamp);
  lamps.create('hall');
  lamps.signal('hall', 'dim');
  await before.close();
  const { clock, objects } = await start(disk.mount());
  await clock.advance(MINUTE_MS);
  const dimmable = objects.define({ ...lamp, step: (state) => ({ state: { ...state, level: 0.5 } }) });
  await clock.advance(0);
  expect(dimmable.get('hall').state).toEqual({ on: false, level: 0.5 });
});

test('an endless exchange of signals lets other timers run, and stops at close', async () => {
  const { clock, objects } = await start(new VolatileStorage());
  const step = (n) => ({ state: n + 1, signals: [{ to: 'echo/a', event: 0 }] });
  const echo = objects.define({ name: 'echo', initial: 0, step }).create('a');
  echo.send(0);
  clock.after(0, () => objects.close());
  await clock.advance(1);
  expect(echo.state).toBe(5001);
});

test('among 100,000 objects with timers, a commit writes only the one that changed', async () => {
  const storage = new VolatileStorage();
  const { clock, store, objects } = await start(storage);
  const lamps = objects.define(lamp);
  for (let id = 0; id < 100_000; id += 1) {
    lamps.create(`${id}`);
    lamps.signal(`${id}`, 'press');
  }
  await clock.advance(MINUTE_MS);
  await store.commit();
  let rows = [];
  storage.write = async ({ state, settled, scheduled }) => {
    rows = [state.map(([key]) => key), settled.length, scheduled.length];
  };
  lamps.get('7').send('press');
  await store.commit();
  expect(rows).toEqual([['lamp/7', 'clock'], 1, 1]);
  await clock.advance(19 * MINUTE_MS);
  expect(lamps.ids().filter((id) => lamps.get(id).state.on)).toEqual(['7']);
});
