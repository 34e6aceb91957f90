import { expect, test } from 'vitest';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { CALM, FRESH, OUTDOOR, ROOM, startGateway } from './rig.ts';

const COOL = { co2: 600, temperature: 18 };
const LAB = {
  sensors: { desk: { driver: 'mqtt', topic: 'desk' } },
  window: { ...ROOM.window, open: 5, close: 6 },
};

/** Heating, with its window half open. */
async function busy(options = {}) {
  const rig = await startGateway(options);
  await rig.run(1, { wall: COOL });
  await rig.command({ window: 0.5, minutes: 600 });
  await rig.run(1, { wall: COOL });
  rig.switches.length = 0;
  rig.timeline.length = 0;
  return rig;
}

test.each([
  ['nothing', {}],
  ['its comfort limits', { room: { comfort: { heatToC: 21 } } }],
  ['its sensors', { room: { sensors: { ...ROOM.sensors, desk: { driver: 'mqtt', topic: 'desk' } } } }],
  ["its window's travel time", { room: { window: { ...ROOM.window, travelSeconds: 31 } } }],
  ['another room', { site: { rooms: { lab: LAB } } }],
  [
    'the weather sensors, safety and the cycle',
    { site: { outdoor: OUTDOOR, safety: { holdMinutes: 5 }, cycleSeconds: 30 } },
  ],
])('a reload that changes %s switches nothing in the room', async (_, changes) => {
  const { reload, run, switches } = await busy();
  await reload(changes);
  expect(await run(10, { wall: COOL })).toMatchObject({
    window: 0.5,
    heating: 1,
    mode: 'override',
    alarms: [],
  });
  expect(switches).toEqual([]);
});

test('a move under way goes on through a reload, and readings are kept', async () => {
  const { reload, command, clock, timeline, state } = await busy();
  await command({ window: 1 });
  await clock.advance(5000);
  await reload({ room: { comfort: { co2Ppm: 900 } } });
  expect(state()).toMatchObject(COOL);
  await clock.advance(MINUTE_MS);
  expect(timeline).toEqual([
    [120, 'b12 window open', 1],
    [135, 'b12 window open', 0],
  ]);
});

test('new limits, sensors, rooms and cycle apply at once', async () => {
  const { gateway, reload, state, send, clock, cycles } = await busy();
  const site = { outdoor: OUTDOOR, rooms: { lab: LAB }, cycleSeconds: 10 };
  await reload({ room: { window: { ...ROOM.window, maxOpening: 0.2 } }, site });
  expect(state().window).toBe(0.2);
  expect(send({ roof: { ...CALM, rain: true }, desk: FRESH }).window).toBe(0);
  expect(gateway.stateOf('lab')).toMatchObject({ co2: 450, mode: 'safety' });
  cycles.length = 0;
  await clock.advance(MINUTE_MS);
  expect(cycles).toHaveLength(6);
});

test('a reload in rain opens no window', async () => {
  const { reload, run, switches } = await busy({ site: { outdoor: OUTDOOR } });
  await run(1, { roof: { ...CALM, rain: true } });
  switches.length = 0;
  await reload({ site: { outdoor: OUTDOOR, safety: { frostC: 6 } } });
  expect(await run(2, { wall: COOL })).toMatchObject({ window: 0, mode: 'safety' });
  expect(switches).toEqual([]);
});

test('a window that leaves the site file is shut first, and heating that leaves it goes off', async () => {
  const { reload, clock, switches, state } = await busy();
  const reloading = reload({ room: { window: undefined, heating: undefined } });
  await clock.advance(MINUTE_MS);
  await reloading;
  expect(switches).toEqual(['close on', 'close off', 'heat off']);
  expect(state()).toMatchObject({ window: null, heating: null });
});

test('a window that is rewired, and then wired as before, finds its position again', async () => {
  const { reload, run, timeline } = await startGateway();
  await run(1, { wall: FRESH });
  for (const window of [{ open: 27, close: 17 }, {}, { activeLow: false }, {}]) {
    timeline.length = 0;
    await reload({ room: { window: { ...ROOM.window, ...window } } });
    await run(1, { wall: FRESH });
    expect(timeline.map(([, output]) => output)).toEqual(['b12 window close', 'b12 window close']);
  }
});

test('a faulty window that has been replaced writes to its pins no more', async () => {
  const written = new Set();
  const relay = (_, role, options) => ({
    isOn: () => false,
    set() {
      written.add(options.activeLow);
      if (options[role] === 27) throw new Error('EBUSY');
    },
  });
  const { reload, run } = await startGateway({ relay, room: { heating: undefined } });
  await reload({ room: { heating: undefined, window: { ...ROOM.window, close: 26, activeLow: false } } });
  written.clear();
  await run(5);
  expect([...written]).toEqual([false]);
});

test('the boiler does not fire for heating that has left, though that could not be switched off', async () => {
  const { gateway, reload, relays } = await busy();
  relays.heat.set = () => {
    throw new Error('EIO');
  };
  await reload({ room: { heating: undefined } });
  expect(gateway.plant.boiler.roomsHeating).toBe(0);
});

test('a room that leaves is heard of no more', async () => {
  const { gateway, reload, clock, run } = await busy({ site: { rooms: { lab: LAB } } });
  await gateway.commandFromJson('lab', { window: 0, minutes: 2 }, 'a test');
  const reloading = reload({});
  await clock.advance(1000);
  await reloading;
  const heard = new Set();
  gateway.onState((room) => heard.add(room));
  await run(5, { desk: FRESH });
  expect([...heard]).toEqual(['b12']);
  await expect(gateway.commandFromJson('lab', { mode: 'auto' }, 'a test')).rejects.toThrow(
    /no room named lab/,
  );
});

test('a stop shuts the window and records it, and the next start does not re-zero', async () => {
  const disk = new Disk();
  const { gateway, command, clock, switches, cycles } = await busy({ disk });
  const shutting = gateway.shutWindows();
  await clock.advance(20_000);
  await shutting;
  expect(switches).toEqual(['close on', 'close off']);
  expect(cycles.at(-1).state).toMatchObject({
    window: 0,
    reason: expect.stringContaining('Casement is stopping'),
  });
  await command({ mode: 'auto' });
  await gateway.close();

  const after = await startGateway({ disk });
  await after.run(2, { wall: FRESH });
  expect(after.switches).toEqual([]);
});

test.each([
  ['a service lock', ({ gateway }) => gateway.lock('b12', true)],
  ['the fire input', ({ send }) => send({ roof: { fire: true } })],
])('under %s a stop moves no window', async (_, hold) => {
  const rig = await busy({ site: { outdoor: OUTDOOR } });
  await hold(rig);
  await rig.gateway.shutWindows();
  await rig.gateway.close();
  expect(rig.switches).toEqual(['heat off']);
});

test('a fire input during a stop halts the window', async () => {
  const { gateway, clock, send, relays } = await busy({ site: { outdoor: OUTDOOR } });
  const shutting = gateway.shutWindows();
  await clock.advance(2000);
  send({ roof: { fire: true } });
  expect(relays.close.isOn()).toBe(false);
  await clock.advance(100);
  await shutting;
});

test('rounds, which feed the watchdog, come each minute however long the cycle, and end with control', async () => {
  const { gateway, clock } = await startGateway({ site: { cycleSeconds: 3600 } });
  let rounds = 0;
  gateway.onRound(() => rounds++);
  await clock.advance(10 * MINUTE_MS);
  gateway.halt();
  await clock.advance(10 * MINUTE_MS);
  expect(rounds).toBe(10);
});
