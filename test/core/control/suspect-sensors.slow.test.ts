import { describe, expect, test } from 'vitest';
import { Random } from '../../../src/simulation/random.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { alarmsIn, classOf, highest, lowest, MONDAY_MS, occupied, startClassroom } from './closed-loop.ts';

const inSteps = (value, step) => Math.round(value / step) / (1 / step);
const minutesWithout = (rows, key) => rows.filter((row) => row[key] === null).length;
const messagesIn = (rows) => rows.flatMap(({ alarms }) => alarms.map(({ message }) => message)).join();
const changingWeather = (hour) => 4 - 3 * Math.cos((Math.PI * (hour - 3)) / 12);
const rounded = ({ co2, temperature }) => ({ co2: Math.round(co2), temperature: inSteps(temperature, 0.1) });

function outdoorNoise() {
  const random = new Random(2);
  return () => Math.round(420 + 8 * random.normal());
}

/** The fault begins at `hour` on the second day. It gets the last sound reading. Returns the rest of that day and the next. */
async function failAt(hour, fault, world = {}) {
  const room = await startClassroom({ world: { distort: rounded, ...world } });
  const last = (await room.run(24 + hour)).at(-1);
  room.world.distort = (wall) => ({ ...rounded(wall), ...fault(last) });
  return room.run(48 - hour);
}

describe('a sensor that sticks is set aside before any alarm, and the class hardly notices', () => {
  test.each([
    ['at its last value, at night', 1, ({ temperature }) => ({ temperature })],
    ['at its last value, in a lesson', 9, ({ temperature }) => ({ temperature })],
    ['at 23 °C', 6, () => ({ temperature: 23 })],
    ['at 29 °C', 9, () => ({ temperature: 29 })],
    ['at 6 °C', 9, () => ({ temperature: 6 })],
  ])('a thermometer %s', async (_, hour, fault) => {
    const rows = await failAt(hour, fault, { outdoorC: () => -5 });
    expect(rows.find(({ temperature }) => temperature === null)).toMatchObject({ mode: 'fallback' });
    expect(alarmsIn([rows.find(({ temperature }) => temperature === null)])).not.toContain(
      'temperature-missing',
    );
    expect(alarmsIn(rows.slice(0, 21 * 60))).toContain('sensor-frozen');
    expect(lowest(occupied(rows), 'trueC')).toBeGreaterThan(12);
    expect(highest(rows, 'trueC')).toBeLessThan(28);
  });

  test.each([
    ['at its last value, at night', 5, ({ co2 }) => ({ co2 })],
    ['at its last value, in a lesson', 10, ({ co2 }) => ({ co2 })],
    ['at 405 ppm', 5, () => ({ co2: 405 })],
    ['at 400 ppm', 10, () => ({ co2: 400 })],
    ['at 2000 ppm', 5, () => ({ co2: 2000 })],
  ])('CO2 %s', async (_, hour, fault) => {
    const rows = await failAt(hour, fault);
    expect(rows[25]).toMatchObject({ co2: null, mode: 'fallback' });
    expect(alarmsIn([rows[25]])).not.toContain('co2-missing');
    expect(alarmsIn(rows)).toContain('sensor-frozen');
    expect(highest(occupied(rows), 'trueCo2')).toBeLessThan(2000);
  });

  test('in a home, CO2 that stops near outdoor air ends in an alarm that it is missing', async () => {
    const world = { people: () => 0, distort: rounded };
    const room = await startClassroom({ room: { schedule: undefined }, world });
    await room.run(4);
    room.world.distort = () => ({ co2: 417 });
    expect(alarmsIn(await room.run(21))).toEqual(expect.arrayContaining(['co2-missing', 'sensor-frozen']));
  });

  test('it is as quick after a restart', async () => {
    const disk = new Disk();
    await (await startClassroom({ disk, world: { distort: rounded } })).run(10);
    const world = { distort: () => ({ co2: 777, temperature: 29 }) };
    const room = await startClassroom({ disk, world, wallMs: MONDAY_MS + 601 * MINUTE_MS });
    expect((await room.run(0.6)).at(-1)).toMatchObject({ co2: null, temperature: null });
  });
});

describe('CO2 that reads outdoor air, with the usual noise', () => {
  test('is set aside if it dropped there as air cannot, and is believed when it moves again', async () => {
    const room = await startClassroom();
    await room.run(34);
    const co2 = outdoorNoise();
    room.world.distort = () => ({ co2: co2() });
    const rows = await room.run(48);
    expect(rows[35].co2).toBeNull();
    expect(messagesIn(rows.slice(0, 4 * 60))).toContain('no longer follows the air');
    expect(rows.filter(({ trueCo2 }) => trueCo2 > 2000).length).toBeLessThan(30);
    room.world.distort = undefined;
    expect((await room.run(1)).at(-1)).toMatchObject({ co2: expect.any(Number), alarms: [] });
  });

  test.each([
    [26, true],
    [0, false],
  ])('with %d people whose breath a hygrometer shows, is set aside: %s', async (people, isSetAside) => {
    const room = await startClassroom({ world: { people: classOf(people) } });
    const co2 = outdoorNoise();
    // People give off about 3.5 g/m³ of water for each 1000 ppm of CO2.
    room.world.distort = ({ co2: truePpm, temperature }) => ({
      co2: co2(),
      humidity: (100 * (5 + 0.0035 * (truePpm - 420))) / (17.3 * 1.06 ** (temperature - 20)),
    });
    const day = await room.run(24);
    expect([day[9.25 * 60].co2 === null, alarmsIn(day).includes('sensor-frozen')]).toEqual([
      isSetAside,
      isSetAside,
    ]);
    expect(highest(day, 'trueCo2')).toBeLessThan(2200);
  });

  test('counts a day once, however often the service restarts', async () => {
    const disk = new Disk();
    const world = { people: () => 0 };
    for (let minute = 8.5 * 60; minute < 16 * 60; minute += 75) {
      const room = await startClassroom({ disk, world, wallMs: MONDAY_MS + minute * MINUTE_MS });
      expect(messagesIn(await room.run(1.25))).not.toContain('shown nobody');
    }
  });

  test('is pointed out after a week of lessons, while the room stays shut', async () => {
    const room = await startClassroom({ world: { people: () => 0, outdoorC: changingWeather } });
    const [week, monday] = [await room.run(7 * 24), await room.run(12)];
    expect(alarmsIn(week)).toEqual([]);
    expect(messagesIn(monday)).toContain('shown nobody');
    expect(highest([...week, ...monday], 'window')).toBe(0);
    room.world.people = classOf(26);
    expect((await room.run(2)).at(-1).alarms).toEqual([]);
  });
});

describe('a working sensor raises no alarm in a week, and is seldom set aside', () => {
  const exact =
    (stepK) =>
    () =>
    (_, { co2Ppm, temperatureC }) => ({
      co2: Math.round(co2Ppm),
      temperature: inSteps(temperatureC, stepK),
    });
  const cached = (isNews) => () => {
    let sent: ReturnType<typeof rounded> | undefined;
    let minute = 0;
    return (wall) => {
      minute += 1;
      const now = rounded(wall);
      sent ??= now;
      for (const key of ['co2', 'temperature'])
        if (isNews(key, now[key] - sent[key], minute)) sent[key] = now[key];
      return sent;
    };
  };

  test.each([
    ['with no noise and steps of 0.1 K', exact(0.1), 0.01],
    ['with no noise and whole degrees', exact(1), 0.1],
    ['that holds at 400 ppm', () => (wall) => ({ co2: Math.max(400, Math.round(wall.co2 - 50)) }), 0.01],
    ['that repeats a value for half an hour', cached((_, __, minute) => minute % 30 === 0), 0.03],
    [
      'that reports only 50 ppm or 0.5 K',
      cached((key, by) => Math.abs(by) >= (key === 'co2' ? 50 : 0.5)),
      0.05,
    ],
  ])('one %s', async (_, makeSensor, maxShare) => {
    const room = await startClassroom({ world: { outdoorC: changingWeather } });
    const sensor = makeSensor();
    room.world.distort = (wall) => sensor(wall, room.model);
    const week = await room.run(7 * 24 + 12);
    expect(alarmsIn(week).filter((code) => /sensor|missing/.test(code))).toEqual([]);
    for (const key of ['co2', 'temperature'])
      expect(minutesWithout(week, key) / week.length).toBeLessThan(maxShare);
    expect(week.filter(({ window, hour }) => window > 0 && (hour < 7.5 || hour > 17))).toEqual([]);
  });
});
