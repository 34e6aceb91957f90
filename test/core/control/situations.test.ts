import { describe, expect, test } from 'vitest';
import { parseBuildingCommand } from '../../../src/gateway/command.ts';
import { Disk } from '../disk.ts';
import { CALM, FRESH, lively, MONDAY_NOON_MS, OUTDOOR, ROOM, startGateway } from '../room/rig.ts';
import { alarmsIn, highest, movesIn, occupied, SCHOOL_DAYS, startClassroom } from './closed-loop.ts';

describe('a fan', () => {
  const withFan = (heatRecovery, options = {}) =>
    startClassroom({
      physics: { fanM3PerSecond: 800 / 3600, fanHeatRecovery: heatRecovery },
      ...options,
      room: {
        fan: { driver: 'gpio', pin: 23, activeLow: true, airflowM3PerHour: 800, heatRecovery },
        ...options.room,
      },
    });

  test('with heat recovery does the airing in winter, and spares the window', async () => {
    const day = await (await withFan(0.8)).run(24);
    expect(movesIn(day)).toBe(0);
    expect(highest(day, 'trueCo2')).toBeLessThan(1060);
    expect(day.filter(({ fan, hour }) => fan && (hour < 8.5 || hour > 16.5))).toEqual([]);
  });

  test('keeps the room fresh while rain holds the window shut', async () => {
    const day = await (await withFan(0, { world: { roof: { rain: true } } })).run(24);
    expect([highest(day, 'window'), highest(day, 'trueCo2') < 1060]).toEqual([0, true]);
  });

  test('stops at once for fire', async () => {
    const room = await withFan(0.8, { room: { window: undefined } });
    while (!room.relays.fan.isOn()) await room.run(1 / 60);
    room.send({ roof: { fire: true } });
    expect(room.relays.fan.isOn()).toBe(false);
  });
});

describe('outside the timetable', () => {
  const evening = (hour) => (hour >= 19 && hour < 21 ? 20 : 0);

  test.each([1, 15])(
    'people are aired for and kept warm, with a reading every %d min, and the window shuts after them',
    async (sensorEveryMinutes) => {
      const day = await (await startClassroom({ world: { people: evening, sensorEveryMinutes } })).run(23);
      expect(day[20.5 * 60]).toMatchObject({
        window: expect.toSatisfy((opening) => opening > 0),
        reason: expect.stringContaining('outside the timetable'),
      });
      expect(day[20.9 * 60].trueCo2).toBeLessThan(1150);
      expect(day.at(-1).window).toBe(0);
      expect(day[20.9 * 60].trueC).toBeGreaterThan(19.3);
      expect(day.at(-1).heat).toBe(0);
    },
  );

  test.each([{ room: { airsAfterHours: false } }, { world: { roof: { armed: true } } }])(
    '%j keeps the window shut',
    async ({ room, world }) => {
      const day = await (await startClassroom({ room, world: { people: evening, ...world } })).run(23);
      expect(highest(day.slice(17 * 60), 'window')).toBe(0);
    },
  );

  test.each([450, 900])(
    'a lone spike from %d ppm opens nothing, however long it is the latest reading',
    async (co2) => {
      const room = await startGateway({ room: { schedule: [] } });
      for (const reading of [co2, co2, 3000, co2, co2, 2500, co2]) {
        room.send({ wall: { co2: reading, temperature: 18 } });
        await room.run(15);
      }
      expect(room.switches).not.toContain('open on');
    },
  );

  test('a sensor that reads high does not keep the window open all night', async () => {
    const room = await startClassroom({ physics: { outdoorCo2Ppm: 720 }, world: { people: evening } });
    const night = (await room.run(31)).slice(23 * 60);
    expect(highest(night, 'window')).toBe(0);
  });

  test('night cooling, where allowed, gives a cooler next day', async () => {
    const summer = (hour) => 22 + 7 * Math.cos((2 * Math.PI * (hour - 15)) / 24);
    const thursdayWith = async (nightCooling) => {
      const room = await startClassroom({
        room: { window: { ...ROOM.window, nightCooling } },
        world: { outdoorC: summer },
      });
      return (await room.run(4 * 24)).slice(3 * 24 * 60);
    };
    const [shut, cooled] = [await thursdayWith(0), await thursdayWith(0.6)];
    expect(cooled.filter(({ window, heat }) => window && heat)).toEqual([]);
    expect([shut[4 * 60].window, cooled[4 * 60].window]).toEqual([0, 0.6]);
    expect(highest(cooled, 'trueC')).toBeLessThan(highest(shut, 'trueC') - 0.5);
  });
});

test('a warm room opens to cooler air, and stays shut against hotter', async () => {
  const openingWith = async (temperature) => {
    const room = await startGateway({ site: { outdoor: OUTDOOR } });
    return room.send({ roof: { ...CALM, temperature }, wall: { co2: 600, temperature: 27 } }).window;
  };
  expect([await openingWith(20), await openingWith(34)]).toEqual([1, 0]);
});

test('damp air is let out until it is well under the limit, if outdoor air is drier', async () => {
  const room = await startGateway({ room: { comfort: { humidityPercent: 65 } }, site: { outdoor: OUTDOOR } });
  const at = (humidity, roof = CALM) => room.run(30, { roof, wall: { co2: 450, temperature: 21, humidity } });
  expect((await at(75, { ...CALM, temperature: 21, humidity: 90 })).window).toBe(0);
  expect(await at(75)).toMatchObject({
    window: expect.toSatisfy((opening) => opening >= 0.3),
    reason: expect.stringContaining('Humidity is 75 %'),
  });
  expect((await at(62)).window).toBeGreaterThan(0);
  expect((await at(59)).window).toBe(0);
});

test('bad outdoor air raises the CO2 limit, and raises an alarm', async () => {
  const day = await (await startClassroom({ world: { roof: { pm25: 80 } } })).run(24);
  expect(highest(day, 'trueCo2')).toSatisfy((ppm) => ppm > 1250 && ppm < 1650);
  expect(alarmsIn(day)).toEqual(['outdoor-air-bad']);
});

describe('quiet', () => {
  const comings = (hour) => (hour >= 8.5 && hour < 16.5 && hour % 2 < 1 ? 28 : 0);

  test('by timetable, it cuts moves and still keeps the air', async () => {
    const dayWith = async (quiet) =>
      (await startClassroom({ room: { quiet }, world: { people: comings, outdoorC: () => 7 } })).run(24);
    const [usual, quiet] = [await dayWith(undefined), await dayWith(SCHOOL_DAYS)];
    expect(movesIn(quiet)).toBeLessThanOrEqual(movesIn(usual) / 2);
    expect(highest(occupied(quiet), 'trueCo2')).toBeLessThan(1400);
  });

  test('by command, it survives a restart and expires', async () => {
    const disk = new Disk();
    await (await startGateway({ disk })).command({ quiet: true, minutes: 20 });
    const room = await startGateway({ disk });
    expect(await room.run(19, { wall: FRESH })).toMatchObject({ quiet: true, mode: 'auto' });
    expect((await room.run(1, { wall: FRESH })).quiet).toBe(false);
  });
});

describe('a manual window', () => {
  const manual = { room: { window: { driver: 'manual' } } };

  test('gets advice, and the air shows that it was taken', async () => {
    const day = await (await startClassroom(manual)).run(24);
    const seen = new Set(day.map(({ advice }) => `${advice.action} ${advice.followed}`));
    expect([...seen].toSorted()).toEqual(['open null', 'open true', 'shut null', 'shut true']);
    expect(highest(day, 'trueCo2')).toBeLessThan(1050);
    expect(day.find(({ window }) => window).reason).toContain('the window should be open');
  });

  test('shows advice that is ignored, until someone does open it', async () => {
    const room = await startClassroom({ ...manual, world: { opening: () => 0 } });
    expect((await room.run(10)).at(-1).advice).toEqual({ action: 'open', followed: false });
    room.world.opening = () => 1;
    expect((await room.run(0.1)).at(-1).advice).toEqual({ action: 'open', followed: true });
  });
});

describe('the building', () => {
  const cool = { wall: lively({ co2: 450, temperature: 17 }) };

  test('away holds the setback across a restart, and heats for the return', async () => {
    const disk = new Disk();
    const options = { disk, site: { cycleSeconds: 600 } };
    await (await startGateway(options)).gateway.commandBuildingFromJson({ away: true, days: 1 }, 'a test');
    const room = await startGateway({ ...options, wallMs: MONDAY_NOON_MS });
    expect(await room.run(60, cool)).toMatchObject({
      heating: 0,
      reason: expect.stringContaining('not in use'),
    });
    expect(await room.run(23 * 60 - 10, cool)).toMatchObject({
      heating: 1,
      reason: expect.stringContaining('to reach 20 °C in 10 minutes'),
    });
    await room.run(10, cool);
    expect(room.gateway.building.awayUntilWallMs).toBeUndefined();
  });

  test.each([{ away: true }, { away: false, days: 2 }, { days: 2 }, { away: true, days: 0 }])(
    '%j is refused',
    (json) => {
      expect(() => parseBuildingCommand(json)).toThrow(/days/);
    },
  );

  test("the boiler runs exactly while a room's heating does", async () => {
    const room = await startGateway({ site: { boiler: { driver: 'gpio', pin: 5, activeLow: true } } });
    const states = [];
    for (const temperature of [24, 17, 24, 24, 17]) {
      await room.run(4, { wall: { co2: 450, temperature } });
      states.push([room.relays.heat.isOn(), room.relays.boiler.isOn()]);
    }
    expect(states).toEqual([false, true, false, false, true].map((on) => [on, on]));
    room.gateway.halt();
    expect(room.relays.boiler.isOn()).toBe(false);
  });
});
