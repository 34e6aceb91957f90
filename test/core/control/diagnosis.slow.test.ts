import { expect, test } from 'vitest';
import { ROOM, startGateway } from '../room/rig.ts';
import { alarmsIn, classOf, highest, occupied, SCHOOL_DAYS, startClassroom } from './closed-loop.ts';

test('a stuck window is reported within the morning, teaches nothing, and clears once mended', async () => {
  const room = await startClassroom();
  await room.run(3 * 24);
  const before = room.learned();
  room.world.opening = () => 0;
  const broken = await room.run(24);
  expect(broken.find(({ alarms }) => alarms.length > 1)).toMatchObject({
    hour: expect.toSatisfy((hour) => hour > 9.5 && hour < 11),
    alarms: [
      { code: 'air-stale', message: expect.stringContaining('no effect') },
      { code: 'window-ineffective' },
    ],
  });
  expect(room.learned().windowAirChangesPerHour).toBeCloseTo(before.windowAirChangesPerHour, 0);

  room.world.opening = (commanded) => commanded;
  const mended = await room.run(24);
  expect(highest(occupied(mended), 'trueCo2')).toBeLessThan(1150);
  expect(room.alarms()).toEqual([]);
});

test('a dead boiler is reported, teaches nothing, and clears once mended', async () => {
  const room = await startClassroom({ world: { outdoorC: () => -2 } });
  await room.run(3 * 24);
  const before = room.learned();
  room.world.hasHeat = false;
  expect(alarmsIn(await room.run(24))).toEqual(['heating-ineffective', 'too-cold']);
  room.world.hasHeat = true;
  await room.run(12);
  expect(room.alarms()).toEqual([]);
  expect(room.learned().heatingKw / before.heatingKw).toBeGreaterThan(0.75);
  expect(room.model.temperatureC).toBeGreaterThan(19.5);
});

test('a window that is too small gets a verdict with the airflow it lacks, which lapses with a smaller class', async () => {
  const room = await startClassroom({ physics: { windowAreaM2: 0.8 } });
  await room.run(4 * 24 + 11);
  const { message } = room.state().alarms.find(({ code }) => code === 'airflow-short');
  const weather = { temperatureC: 4, windMetresPerSecond: 3.5 };
  const lacking = 3600 * ((26 * 3.8) / (1000 - 420) - room.model.airflowM3PerSecond(1, weather));
  expect(Number(/about (\d+) m³/.exec(message)[1]) / lacking).toBeCloseTo(1, 0);
  room.world.people = classOf(8);
  await room.run(6 * 24);
  expect(room.alarms()).toEqual([]);
});

test('a sensor that repeats one value for hours is reported until it changes', async () => {
  const room = await startGateway();
  await room.run(235, { wall: { co2: 640, temperature: 22 } });
  expect(room.alarms()).toEqual([]);
  await room.run(10, { wall: { co2: 640, temperature: 22 } });
  expect(room.alarms()).toEqual(['co2-missing', 'sensor-frozen']);
  expect(await room.run(20, { wall: { co2: 640, temperature: 22 } })).toMatchObject({
    co2: null,
    mode: 'fallback',
  });
  await room.run(1, { wall: { co2: 641, temperature: 22 } });
  expect(room.alarms()).toEqual([]);
});

test.each([
  [680, SCHOOL_DAYS, ['sensor-drifting']],
  [290, SCHOOL_DAYS, ['sensor-drifting']],
  [430, SCHOOL_DAYS, []],
  [680, undefined, []],
])('a week whose lowest reading is %d ppm, with schedule %j, raises %j', async (co2, schedule, alarms) => {
  const room = await startGateway({ room: { schedule, window: undefined, heating: undefined } });
  for (let hour = 0; hour <= 7 * 24; hour += 1) await room.run(60, { wall: { co2: co2 + 30 * (hour % 5) } });
  expect(room.alarms()).toEqual(alarms);
});

test('a temperature that hours of heat do not move stops being believed, until it changes', async () => {
  const room = await startGateway();
  for (let hour = 0; hour < 5; hour += 1)
    await room.run(60, { wall: { co2: 500 + hour, temperature: 19.2 } });
  expect([room.state().heating, room.state().mode, room.alarms()]).toEqual([
    expect.toSatisfy((share) => share > 0 && share <= 0.5),
    'fallback',
    ['temperature-missing', 'sensor-frozen'],
  ]);
  expect(await room.run(1, { wall: { co2: 500, temperature: 19 } })).toMatchObject({
    heating: 1,
    mode: 'auto',
    alarms: [],
  });
});

test('a restricted window that works is not called broken', async () => {
  const room = await startClassroom({ room: { window: { ...ROOM.window, maxOpening: 0.15 } } });
  expect(alarmsIn(await room.run(24))).toEqual(['air-stale', 'airflow-short']);
});

test('sensors that disagree for two hours are named, until they agree', async () => {
  const room = await startGateway({
    room: { sensors: { ...ROOM.sensors, desk: { driver: 'mqtt', topic: 'desk' } } },
  });
  const apart = { wall: { co2: 500, temperature: 22 }, desk: { co2: 900 } };
  expect((await room.run(115, apart)).alarms).toEqual([]);
  expect((await room.run(10, apart)).alarms).toEqual([
    { code: 'sensors-disagree', message: expect.stringMatching(/b12\/desk .* higher CO2 than b12\/wall/) },
  ]);
  expect((await room.run(2, { ...apart, desk: { co2: 600 } })).alarms).toEqual([]);
});
