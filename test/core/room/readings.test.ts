import { expect, test } from 'vitest';
import { CALM, FRESH, OUTDOOR, ROOM, STUFFY, startGateway } from './rig.ts';

test('stuffy air opens the window at once, through the net, and the cycle lists it', async () => {
  const room = await startGateway();
  await room.run(1, { wall: FRESH });
  room.switches.length = 0;
  expect(room.send({ wall: STUFFY })).toMatchObject({ co2: 1800, window: 1, heating: 0, mode: 'auto' });
  expect(room.state().reason).toMatch(/^CO2 is 1800 ppm.* open.*\.$/);
  await room.run(1);
  expect(room.switches).toEqual(['open on', 'open off']);
  expect(room.cycles[1]).toMatchObject({
    path: ['location', 'curation', 'filter', 'compress', 'compute', 'window_open', 'heat_hold', 'store'],
    changes: [{ window: 1, path: expect.arrayContaining(['window_open']) }],
  });
  await room.run(1);
  expect(room.cycles[2]).toMatchObject({ path: expect.arrayContaining(['window_hold']), changes: [] });
});

test('small changes wait for the cycle, and a steady room never looks silent', async () => {
  const room = await startGateway();
  room.send({ wall: FRESH });
  expect(room.send({ wall: { co2: 470, temperature: 22.1 } }).co2).toBe(450);
  expect(await room.run(120, { wall: { co2: 470, temperature: 22.1 } })).toMatchObject({
    co2: 470,
    mode: 'auto',
    alarms: [],
  });
  expect(room.cycles).toHaveLength(120);
});

test.each([
  null,
  'nan',
  [900],
  {},
  { co2: null, temperature: null },
  { co2: Number.NaN, temperature: Number.POSITIVE_INFINITY },
  { co2: '', temperature: '21,5' },
  { co2: 'unavailable', temperature: 'None' },
  { co2: true, temperature: false },
  { co2: 0, temperature: 0 },
  { co2: 0.15, temperature: -127 },
  { co2: 65_535, temperature: 85 },
])('%j is no reading, and keeps no old one fresh', async (junk) => {
  const room = await startGateway();
  room.send({ wall: FRESH });
  expect(await room.run(10, { wall: junk })).toMatchObject({ ...FRESH, mode: 'auto' });
  expect(await room.run(7, { wall: junk })).toMatchObject({ co2: null, temperature: null, mode: 'fallback' });
  expect(room.cycles.at(-1).path.slice(0, 3)).toEqual(['location', 'reject', 'compute']);
  expect(room.alarms()).toEqual(['co2-missing', 'temperature-missing', 'sensor-silent']);
  expect(room.send({ wall: FRESH })).toMatchObject({ mode: 'auto', alarms: [] });
});

test.each([
  [
    { co2: 0, temperature: 21 },
    { co2: null, temperature: 21 },
  ],
  [
    { co2: 600, temperature: 0 },
    { co2: 600, temperature: 0 },
  ],
  [
    { co2: '812', temperature: '-1.5' },
    { co2: 812, temperature: -1.5 },
  ],
])('%j is read as %j', async (message, state) => {
  expect((await startGateway()).send({ wall: message })).toMatchObject(state);
});

test('several sensors give the worst CO2 and the mean temperature, until one falls silent', async () => {
  const desk = { driver: 'mqtt', topic: 'desk', staleSeconds: 90, fields: { co2: 'rco2' } };
  const room = await startGateway({ room: { sensors: { ...ROOM.sensors, desk } } });
  expect(room.send({ wall: FRESH, desk: { rco2: 900, temperature: 21 } })).toMatchObject({
    co2: 900,
    temperature: 21.5,
  });
  expect(await room.run(2, { wall: FRESH })).toMatchObject({ ...FRESH, mode: 'auto' });
  expect(room.state().alarms).toEqual([
    { code: 'sensor-silent', message: expect.stringContaining('b12/desk') },
  ]);
});

test('a lone spike moves nothing when the sensor takes a median', async () => {
  const room = await startGateway({ room: { sensors: { wall: { ...ROOM.sensors.wall, medianOf: 3 } } } });
  expect([FRESH, FRESH, STUFFY, FRESH].map((wall) => room.send({ wall }).window)).toEqual([0, 0, 0, 0]);
});

test('with no sensor from boot, airings are short and heat is limited', async () => {
  const room = await startGateway();
  await room.run(16);
  expect(room.switches).toEqual(['close on', 'close off']);
  await room.run(240);
  // The first half hour makes up for the air that the room may have lacked.
  const states = room.cycles.slice(47).map(({ state }) => state);
  expect(states.filter(({ window }) => window > 0).length / states.length).toSatisfy(
    (share) => share > 0.2 && share < 0.4,
  );
  expect(
    states.filter(
      ({ window, heating, mode }) => window > 0.4 || heating === 0 || heating > 0.5 || mode !== 'fallback',
    ),
  ).toEqual([]);
});

test('with no CO2, a timetabled room that is too warm stays open', async () => {
  const room = await startGateway({ room: { schedule: [{ days: ['mon'], from: '08:00', to: '16:00' }] } });
  await room.run(60, { wall: { temperature: 28 } });
  expect(room.cycles.slice(17).filter(({ state }) => state.window === 0)).toEqual([]);
});

test('with no CO2 and decisions too far apart to time an airing, the window is only ajar', async () => {
  const room = await startGateway();
  for (let step = 0; step < 4; step += 1) {
    room.clock.stall(30 * 60_000);
    await room.clock.advance(0);
  }
  expect(room.cycles.slice(1).map(({ state }) => state.window)).toEqual([0.15, 0.15, 0.15]);
});

test('heating does not run on at full power after its sensor drops out', async () => {
  const room = await startGateway();
  expect(room.send({ wall: { co2: 450, temperature: 17 } }).heating).toBe(1);
  expect((await room.run(17, { wall: { co2: 450, temperature: 'unavailable' } })).heating).toSatisfy(
    (share) => share > 0 && share <= 0.5,
  );
});

test('outside the timetable the window is shut and the setback holds', async () => {
  const room = await startGateway({ room: { schedule: [{ days: ['mon'], from: '08:00', to: '12:05' }] } });
  expect(room.send({ wall: { co2: 1800, temperature: 17 } }).window).toBeGreaterThan(0);
  expect(await room.run(60, { wall: { co2: 700, temperature: 17 } })).toMatchObject({
    window: 0,
    heating: 0,
  });
  expect((await room.run(10, { wall: { co2: 700, temperature: 13 } })).heating).toBe(1);
});

test('a listener that throws for one room stops no other', async () => {
  const room = await startGateway({
    site: { rooms: { other: { sensors: { desk: { driver: 'mqtt', topic: 'desk' } } } } },
  });
  room.gateway.onState((name) => {
    if (name === 'b12') throw new Error('broken');
  });
  await room.run(2, { wall: STUFFY, desk: FRESH });
  expect(room.cycles.map((cycle) => cycle.room)).toEqual(['other', 'other']);
  expect(room.gateway.stateOf('other')).toMatchObject({
    co2: 450,
    window: null,
    heating: null,
    mode: 'auto',
  });
});

test('a flood of swinging readings causes few decisions, and the last of them counts', async () => {
  const room = await startGateway();
  let decisions = 0;
  room.gateway.onState(() => decisions++);
  for (let ms = 0; ms < 1000; ms += 1) {
    room.send({ wall: ms % 2 ? STUFFY : FRESH });
    await room.clock.advance(1);
  }
  room.send({ wall: { co2: 1234, temperature: 22 } });
  await room.clock.advance(100);
  expect(room.state().co2).toBe(1234);
  expect(decisions).toBeLessThan(120);
});

test('in a rush of readings, every room decides within a tenth of a second, and rain waits for none', async () => {
  const names = Array.from({ length: 40 }, (_, index) => `r${index}`);
  const roomFor = (topic) => ({
    sensors: { wall: { driver: 'mqtt', topic } },
    window: { driver: 'simulated', rainGap: 0 },
  });
  const rooms = Object.fromEntries(names.map((name) => [name, roomFor(name)]));
  const { gateway, clock, send } = await startGateway({ site: { outdoor: OUTDOOR, rooms } });
  const sendAll = (co2) => send(Object.fromEntries(names.map((name) => [name, { co2, temperature: 22 }])));
  const distinct = (key) => [...new Set(names.map((name) => gateway.stateOf(name)[key]))];
  send({ roof: CALM });
  for (const co2 of [450, 1500, 1800]) {
    sendAll(co2);
    await clock.advance(100);
    expect(distinct('co2')).toEqual([co2]);
  }
  expect(distinct('window')).toEqual([1]);
  sendAll(2500);
  send({ roof: { ...CALM, rain: true } });
  expect(distinct('window')).toEqual([0]);
});
