import { describe, expect, test } from 'vitest';
import { CALM, lively, OUTDOOR, ROOM, STUFFY, startGateway } from '../room/rig.ts';
import { alarmsIn, highest, lowest, occupied, SCHOOL_DAYS, startClassroom } from './closed-loop.ts';

const mean = (rows, key) => rows.reduce((sum, row) => sum + row[key], 0) / rows.length;
const messageOf = (rows, code) =>
  rows.flatMap(({ alarms }) => alarms).find((alarm) => alarm.code === code)?.message;
const windowWith = (keys) => ({ window: { ...ROOM.window, ...keys } });
const RAIN = { roof: { rain: true } };

describe('in day-long rain', () => {
  test.each([
    ['a motor', ROOM.window, 1],
    ['a motor and a slow sensor', ROOM.window, 15],
    ['a single relay', { driver: 'gpio-single', pin: 17, activeLow: true }, 1],
    ['a manual window', { driver: 'manual' }, 1],
  ])(
    'a class with %s stays under 1600 ppm, on less opening than on a dry day',
    async (_, window, sensorEveryMinutes) => {
      const daysWith = async (world) =>
        (await startClassroom({ room: { window }, world: { sensorEveryMinutes, ...world } })).run(48);
      const [wet, dry] = [await daysWith(RAIN), await daysWith({})];
      expect(highest(occupied(wet), 'trueCo2')).toBeLessThan(1600);
      expect(mean(wet, 'window')).toBeLessThan(0.85 * mean(dry, 'window'));
      expect(wet.filter(({ window, hour }) => window > 0 && (hour < 8.5 || hour > 16.6))).toEqual([]);
      expect(alarmsIn(wet)).toEqual([]);
    },
  );

  test.each([
    [{ kind: 'roof' }, 0],
    [{ rainGap: 0 }, 0],
    [{ kind: 'roof', rainGap: 0.05 }, 0.05],
  ])('%j opens %d at most, and an alarm says what to do', async (keys, gap) => {
    const day = await (await startClassroom({ room: windowWith(keys), world: RAIN })).run(24);
    expect(highest(day, 'window')).toBe(gap);
    expect(messageOf(day, 'air-stale')).toMatch(/Rain holds the window.*open the door/);
    expect(day.at(-1).alarms).toEqual([]);
  });

  test('fresh air keeps the window shut, whatever someone asks and however warm it is', async () => {
    const room = await startGateway({ site: { outdoor: OUTDOOR } });
    await room.command({ window: 1, minutes: 120 });
    const wet = { roof: { ...CALM, rain: true }, wall: lively({ co2: 900, temperature: 27.5 }) };
    expect(await room.run(60, wet)).toMatchObject({ window: 0, mode: 'safety' });
  });

  test('a roof window stays shut while the wall window beside it airs', async () => {
    const cover = (topic, kind) => ({ driver: 'mqtt-cover', topic, kind });
    const windows = { sky: cover('sky', 'roof'), wall: cover('side', 'top-hung') };
    const room = await startGateway({ room: { window: undefined, windows }, site: { outdoor: OUTDOOR } });
    await room.run(3, { roof: { ...CALM, rain: true }, wall: STUFFY });
    const opened = room.timeline.filter(([, output, level]) => level > 0 && !output.endsWith('heat'));
    expect(new Set(opened.map(([, output]) => output))).toEqual(new Set(['b12 wall']));
  });
});

test.each([1, 15])(
  'with dead heating in a frost and a reading every %d min, a class gets short airings',
  async (sensorEveryMinutes) => {
    const world = { hasHeat: false, outdoorC: () => -12, sensorEveryMinutes };
    const days = await (await startClassroom({ world })).run(5 * 24);
    const frosty = days.filter(({ alarms }) => alarms.some(({ code }) => code === 'frost'));
    expect(occupied(frosty).length).toBeGreaterThan(600);
    expect(highest(occupied(days), 'trueCo2')).toBeLessThan(3000);
    expect(
      mean(
        occupied(frosty).map(({ window }) => ({ isOpen: Number(window > 0) })),
        'isOpen',
      ),
    ).toBeLessThan(0.5);
    expect(frosty.filter(({ window, hour }) => window > 0 && (hour < 8.5 || hour > 17))).toEqual([]);
    expect(alarmsIn(days)).toEqual(expect.arrayContaining(['too-cold', 'air-stale', 'heating-ineffective']));
  },
);

describe('with no timetable', () => {
  const home = (people, keys = {}) =>
    startClassroom({
      room: { schedule: undefined, ...windowWith(keys) },
      physics: { sunAreaM2: 0 },
      world: { people, outdoorC: () => 22 },
    });

  test.each([0, 0.3])(
    'an empty warm home opens no further than a nightCooling of %d',
    async (nightCooling) => {
      const room = await home(() => 0, { nightCooling });
      Object.assign(room.model, { temperatureC: 28, massC: 28 });
      expect(highest(await room.run(12), 'window')).toBe(nightCooling);
    },
  );

  test('it is cooled for people, and shuts after them', async () => {
    const room = await home((hour) => (hour >= 2 && hour < 5 ? 4 : 0));
    Object.assign(room.model, { temperatureC: 30, massC: 30 });
    const night = await room.run(9);
    expect([1, 3, 8].map((hour) => night[hour * 60].window)).toEqual([0, 1, 0]);
  });
});

describe('a failed sensor', () => {
  async function daysAfter(distort, world = {}, healthyDays = 2) {
    const room = await startClassroom({ world });
    await room.run(healthyDays * 24);
    room.world.distort = distort;
    return { first: await room.run(24), later: await room.run(2 * 24) };
  }

  test.each([23, 14])(
    'a thermometer stuck at %d °C in a cold week is set aside, and the class is kept warm',
    async (temperature) => {
      const { first, later } = await daysAfter(() => ({ temperature }), { outdoorC: () => -5 });
      expect(alarmsIn(first)).toContain('sensor-frozen');
      expect(lowest(occupied([...first, ...later]), 'trueC')).toBeGreaterThan(14);
      expect(highest([...first, ...later], 'trueC')).toBeLessThan(28);
    },
  );

  test.each([
    ['stuck at 405 ppm', () => ({ co2: 405 }), 2],
    ['flickering at 600 ppm', ({ co2 }) => ({ co2: 600 + (Math.round(co2) % 4) }), 2],
    ['stuck at 3000 ppm', () => ({ co2: 3000 }), 2],
    ['dead', () => ({ co2: undefined }), 2],
    ['dead from the start', () => ({ co2: undefined }), 0],
  ])('with CO2 %s, lessons average under 1400 ppm and nights are shut', async (_, distort, healthyDays) => {
    const { first, later } = await daysAfter(distort, {}, healthyDays);
    expect(alarmsIn(first)).toContain('co2-missing');
    expect(mean(occupied(later), 'trueCo2')).toSatisfy((ppm) => ppm > 800 && ppm < 1400);
    expect(lowest(occupied(later), 'trueC')).toBeGreaterThan(18);
    expect(later.filter(({ window, hour }) => window > 0 && (hour < 8.5 || hour > 16.6))).toEqual([]);
  });

  test('CO2 that reads 1200 ppm high does not hold an empty home open for days', async () => {
    const world = { people: () => 0, distort: ({ co2 }) => ({ co2: co2 + 1200 }) };
    const days = await (await startClassroom({ room: { schedule: undefined }, world })).run(48);
    expect(messageOf(days, 'sensor-implausible')).toContain('hours of airing');
    expect(mean(days.slice(12 * 60), 'window')).toBeLessThan(0.15);
    expect(lowest(days, 'trueC')).toBeGreaterThan(12);
  });

  test('a sensor at its full scale of 2000 ppm keeps a small window wide open all day', async () => {
    const world = {
      people: (hour) => (hour >= 8.5 && hour < 16.5 ? 30 : 0),
      distort: ({ co2 }) => ({ co2: Math.min(co2, 2000) }),
    };
    const days = await (await startClassroom({ physics: { windowAreaM2: 0.3 }, world })).run(48);
    const saturated = occupied(days).filter(({ co2 }) => co2 === 2000);
    expect(saturated.length).toBeGreaterThan(12 * 60);
    expect(lowest(saturated, 'window')).toBe(1);
    expect(alarmsIn(days)).not.toContain('sensor-frozen');
  });
});

describe('the alarms for the room', () => {
  test.each([-5, 5, 15])('a healthy week at %d °C raises none', async (outdoorC) => {
    expect(
      alarmsIn(await (await startClassroom({ world: { outdoorC: () => outdoorC } })).run(7 * 24)),
    ).toEqual([]);
  });

  test.each([
    ['air-stale', 15, { wall: STUFFY, roof: { ...CALM, wind: 15 } }, 'Wind holds the window shut'],
    ['air-stale', 15, { wall: STUFFY, roof: { ...CALM, armed: true } }, 'intruder alarm'],
    ['too-cold', 45, { wall: lively({ co2: 500, temperature: 15 }), roof: CALM }, 'check the boiler'],
    [
      'too-hot',
      45,
      { wall: lively({ co2: 700, temperature: 30 }), roof: { ...CALM, temperature: 33 } },
      'no cooler outdoors',
    ],
  ])('%s comes after %d minutes, with its cause', async (code, minutes, messages, cause) => {
    const room = await startGateway({ room: { schedule: SCHOOL_DAYS }, site: { outdoor: OUTDOOR } });
    expect((await room.run(minutes - 2, messages)).alarms).toEqual([]);
    expect((await room.run(3, messages)).alarms).toEqual([{ code, message: expect.stringContaining(cause) }]);
    expect((await room.run(3, { wall: { co2: 500, temperature: 22 }, roof: CALM })).alarms).toEqual([]);
  });
});

test('an empty room is not heated through a window that was left open, until its next use nears', async () => {
  const room = await startGateway({ room: { schedule: [{ days: ['tue'], from: '08:00', to: '16:00' }] } });
  const wall = Object.assign(lively({ co2: 450, temperature: 12 }), { windowOpen: true });
  await room.run(5, { wall });
  expect((await room.run(13 * 60, { wall })).reason).toContain('paused for an open window');
  expect([room.alarms(), (await room.run(2 * 60, { wall })).heating]).toEqual([['window-open'], 1]);
});

test.each([
  ['a motor', ROOM.window],
  ['a single relay', { driver: 'gpio-single', pin: 17, activeLow: true }],
])(
  'with a silent weather sensor, a class with %s gets more than the usual limit only when it needs it',
  async (_, window) => {
    const classroom = await startClassroom({
      room: { window },
      physics: { windowAreaM2: 1.6 },
      world: { outdoorC: () => 15 },
    });
    await classroom.run(1);
    classroom.world.roof = { wind: undefined, rain: undefined };
    const day = await classroom.run(23);
    expect(highest(day, 'trueCo2')).toBeLessThan(2000);
    expect(day.find(({ window }) => window > 0.2).trueCo2).toBeGreaterThan(1400);
    expect(alarmsIn(day)).toContain('weather-unknown');
  },
);

test('with no CO2, the breath of an evening crowd gets it aired, and an empty night does not', async () => {
  const classroom = await startClassroom({ world: { people: (hour) => (hour >= 19 && hour < 22 ? 26 : 0) } });
  classroom.world.distort = ({ co2, temperature }) => ({
    co2: undefined,
    // The walls soak up half of the water that comes with the CO2.
    humidity: (35 + 0.0104 * (co2 - 420)) * 1.065 ** (20 - temperature),
  });
  const rows = await classroom.run(30);
  expect(highest(occupied(rows), 'trueCo2')).toBeLessThan(2000);
  expect(rows.filter(({ window, hour }) => window > 0 && (hour < 8.5 || (hour > 16.6 && hour < 19)))).toEqual(
    [],
  );
});

test('a window that jams ajar with no contact is told by the heat that it wastes, until it is mended', async () => {
  const classroom = await startClassroom({ physics: { radiatorWatts: 7000 } });
  expect(alarmsIn(await classroom.run(4 * 24 + 12))).toEqual([]);
  classroom.world.opening = (commanded) => Math.max(commanded, 0.3);
  const weekend = await classroom.run(48);
  expect(messageOf(weekend.slice(0, 20 * 60), 'heat-escaping')).toMatch(/window that is stuck or left open/);
  expect(alarmsIn(weekend.slice(-1))).toEqual(['heat-escaping']);
  classroom.world.opening = (commanded) => commanded;
  expect((await classroom.run(12)).at(-1).alarms).toEqual([]);
});
