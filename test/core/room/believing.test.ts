import { describe, expect, test } from 'vitest';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { CALM, MONDAY_NOON_MS, OUTDOOR, ROOM, STUFFY, startGateway } from './rig.ts';

const mqtt = (topic, keys) => ({ driver: 'mqtt', topic, ...keys });
const sensorsAt = (...topics) => ({
  sensors: Object.fromEntries(topics.map((topic) => [topic, mqtt(topic)])),
});

describe('one reading that the room cannot have reached', () => {
  test.each([
    { temperature: -40 },
    { temperature: 0 },
    { temperature: 45 },
    { temperature: 69 },
    { temperature: 85 },
    { co2: 400 },
  ])('%j moves nothing, even if it is sent twice at once and the next is 15 minutes away', async (spike) => {
    const room = await startGateway();
    const wall = { co2: 1400, temperature: 18 };
    const { window } = await room.run(6, { wall });
    await room.run(14);
    room.send({ wall: { ...wall, ...spike } });
    room.send({ wall: { ...wall, ...spike } });
    const state = await room.run(14);
    expect(state).toMatchObject({ temperature: 18, heating: 1, mode: 'auto', alarms: [] });
    expect(Math.min(state.window, window)).toBeGreaterThan(0);
  });

  test('is believed when a second agrees, while a first reading and rising CO2 act at once', async () => {
    const room = await startGateway();
    expect(room.send({ wall: { co2: 450, temperature: 5 } })).toMatchObject({ heating: 1, mode: 'safety' });
    expect(room.send({ wall: { co2: 3000, temperature: 22 } })).toMatchObject({ co2: 3000, temperature: 5 });
    expect(room.send({ wall: { co2: 3010, temperature: 22.1 } })).toMatchObject({
      temperature: 22.1,
      window: 1,
    });
  });
});

test.each([
  [62.6, '°F'],
  [-40, 'wiring'],
])('a thermometer that starts at %d is not used, and the alarm mentions %s', async (temperature, hint) => {
  const room = await startGateway();
  expect(room.send({ wall: { co2: 500, temperature } })).toMatchObject({
    temperature: null,
    alarms: [{ code: 'sensor-implausible', message: expect.stringContaining(hint) }],
  });
  expect(await room.confirm({ wall: { temperature: 17 } })).toMatchObject({ temperature: 17, alarms: [] });
});

test('a room that really climbs past 50 °C is believed, and is not heated', async () => {
  const room = await startGateway();
  for (let temperature = 40; temperature <= 56; temperature += 2)
    await room.run(1, { wall: { co2: 500, temperature } });
  expect(room.state()).toMatchObject({ temperature: 56, heating: 0 });
});

describe('among thermometers that disagree', () => {
  test.each(
    [-40, 0, 45].flatMap((wrong) => [
      [wrong, 24.2],
      [wrong, wrong],
    ]),
  )('one that reads %d, having begun at %d, gives way until it agrees again', async (wrong, first) => {
    const room = await startGateway({ room: sensorsAt('probe', 'wall') });
    const wall = { co2: 1400, temperature: 24 };
    await room.run(2, { probe: { temperature: first }, wall });
    const state = await room.run(10, { probe: { temperature: wrong }, wall });
    expect(state).toMatchObject({ temperature: 24, heating: 0, mode: 'auto' });
    expect(state.alarms).toEqual([
      { code: expect.stringMatching(/^sensor/), message: expect.stringContaining('b12/probe') },
    ]);
    expect(await room.run(2, { probe: { temperature: 23 }, wall })).toMatchObject({
      temperature: 23.5,
      alarms: [],
    });
  });

  test('two outvote a third that drifts away', async () => {
    const room = await startGateway({ room: sensorsAt('a', 'b', 'c') });
    for (let drift = 0; drift <= 8; drift += 1)
      await room.run(1, { a: { temperature: 20 }, b: { temperature: 21 }, c: { temperature: 20 + drift } });
    expect(room.state().temperature).toBe(20.5);
  });

  test('a fall that both show is believed', async () => {
    const room = await startGateway({ room: sensorsAt('a', 'b') });
    await room.run(2, { a: { temperature: 21 }, b: { temperature: 22 } });
    await room.run(3, { a: { temperature: 4 }, b: { temperature: 5 } });
    expect([room.state().temperature, room.alarms()]).toEqual([4.5, ['frost']]);
  });
});

test('CO2 that an hour of airing does not lower gives way to a sensor that moves and finds the air fresh', async () => {
  const room = await startGateway({ room: sensorsAt('wall', 'desk') });
  for (let minute = 0; minute < 70; minute += 1)
    await room.run(1, {
      wall: { co2: 3000 + (minute % 9), temperature: 22 },
      desk: { co2: 500 + (minute % 7) },
    });
  expect(room.state().co2).toBeLessThan(510);
  expect(room.alarms()).toContain('sensor-implausible');
});

describe("a slow sensor's reading", () => {
  const room = { sensors: { wall: mqtt('wall', { staleSeconds: 3900 }) } };
  const wall = { co2: 1300, temperature: 17 };
  const restart = (disk, minutes, options) =>
    startGateway({ disk, room, wallMs: MONDAY_NOON_MS + minutes * MINUTE_MS, ...options });

  test.each([
    ['safety', { room, site: { safety: { windMetresPerSecond: 12 } } }, 'b12'],
    ['the schedule', { room: { ...room, schedule: [{ days: ['mon'], from: '08:00', to: '18:00' }] } }, 'b12'],
    [
      "the sensor's name and patience",
      { room: { sensors: { air: mqtt('wall', { staleSeconds: 3000 }) } } },
      'b12',
    ],
    ["the room's name", { site: { rooms: { b12: undefined, owls: { ...ROOM, ...room } } } }, 'owls'],
  ])('outlives a reload of %s', async (_, changes, name) => {
    const { gateway, clock, run, send, reload } = await startGateway({ room });
    send({ wall });
    await run(5);
    const reloading = reload(changes);
    await clock.advance(MINUTE_MS);
    await reloading;
    expect(gateway.stateOf(name)).toMatchObject({ ...wall, heating: 1 });
  });

  test('outlives a crash, and goes stale when it would have', async () => {
    const disk = new Disk();
    const before = await startGateway({ disk, room });
    before.send({ wall });
    await before.run(2);
    const after = await restart(disk, 30);
    expect(after.state()).toMatchObject({ ...wall, heating: 1 });
    expect([(await after.run(34)).co2, (await after.run(2)).co2]).toEqual([1300, null]);
  });

  test.each([
    ['a long power cut', 120, {}],
    ['a date that has gone back', -120, {}],
    ['a change of topic', 3, { room: { sensors: { wall: mqtt('other') } } }],
  ])('does not outlive %s', async (_, minutes, options) => {
    const disk = new Disk();
    await (await startGateway({ disk, room })).run(2, { wall });
    expect((await restart(disk, minutes, options)).state()).toMatchObject({ co2: null, temperature: null });
  });

  test('is waited for only a quarter of an hour, before the room is heated without it', async () => {
    const { run } = await startGateway({ room });
    expect([(await run(15)).heating, await run(3)]).toMatchObject([
      0,
      { heating: expect.toSatisfy((share) => share > 0), alarms: [] },
    ]);
  });
});

test.each([
  ['sinks to 400 ppm is only pointed out', 420, 400, 400],
  ['jumps to 405 ppm is set aside', 900, 405, null],
])('with no timetable, CO2 that %s after a day', async (_, first, later, co2) => {
  const room = await startGateway({ room: { heating: undefined } });
  await room.run(5, { wall: { co2: first } });
  expect((await room.run(19 * 60, { wall: { co2: later } })).alarms).toEqual([]);
  expect([(await room.run(2 * 60, { wall: { co2: later } })).co2, room.alarms().at(-1)]).toEqual([
    co2,
    'sensor-frozen',
  ]);
});

test('a verdict on a sensor, and an alarm for the room, outlive a restart', async () => {
  const disk = new Disk();
  const options = { disk, site: { outdoor: OUTDOOR } };
  const messages = { roof: { ...CALM, wind: 15 }, wall: { ...STUFFY, temperature: 17 } };
  await (await startGateway(options)).run(270, messages);
  const room = await startGateway({ ...options, wallMs: MONDAY_NOON_MS + 271 * MINUTE_MS });
  expect(await room.run(1, messages)).toMatchObject({ temperature: null });
  expect(room.alarms()).toEqual(expect.arrayContaining(['air-stale', 'sensor-frozen']));
});
