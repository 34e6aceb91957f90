import { describe, expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { Sky } from '../../../src/control/sky.ts';
import { Cosim } from '../../../src/simulation/cosim.ts';
import { Random } from '../../../src/simulation/random.ts';
import { RoomModel, typicalPhysics } from '../../../src/simulation/room-model.ts';
import { HOUR_MS, isoTime, MINUTE_MS } from '../../../src/time/clock.ts';
import { Zone } from '../../../src/time/zone.ts';
import { classOf, highest, lowest, movesIn, occupied, SCHOOL_DAYS } from './closed-loop.ts';

const simulated = { driver: 'simulated' };
const JUNE_MONDAY_MS = Date.parse('2027-06-14T00:00Z');
const location = { latitude: 51, longitude: 0 };
const sky = new Sky(location, new Zone('UTC'));
const UNIT = { ...simulated, rooms: ['b12'], airflowM3PerHour: 900, heatRecovery: 0.8, bypass: simulated };
const day = (meanC, swingK, clearness) => (hour) => ({
  temperature: meanC - swingK * Math.cos((Math.PI * (hour - 3)) / 12),
  clearness,
});
const HOT = day(20, 6, 0.95);
const COLD = day(3, 2, 0.2);
const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);
const hotKelvinHours = (rows) =>
  occupied(rows).reduce((total, { trueC }) => total + Math.max(0, trueC - 26) / 60, 0);

/** A classroom that faces south, controlled through `cosim`. `weather` gives what differs from a dry west wind. */
async function run(
  days,
  weather,
  { room = {}, unit = undefined, physics = {}, person = undefined, hasForecast = false } = {},
) {
  const b12 = {
    volumeM3: 180,
    schedule: SCHOOL_DAYS,
    sensors: { wall: simulated },
    window: room.windows ? undefined : { ...simulated, kind: 'side-hung', facing: 180 },
    heating: simulated,
    ...room,
  };
  const site = {
    timezone: 'UTC',
    location,
    outdoor: { sensors: { roof: simulated } },
    airUnits: unit && { east: unit },
    rooms: { b12 },
  };
  const cosim = new Cosim(parseSite(JSON.stringify(site), 'site'), expect.unreachable);
  const model = new RoomModel(
    { ...typicalPhysics(180), sunAreaM2: 4, fanM3PerSecond: unit ? 0.25 : 0, ...physics },
    20,
  );
  const random = new Random(1);
  const outdoorAt = (minute) => {
    const { clearness, ...values } = weather((minute / 60) % 24, Math.floor(minute / 1440));
    const sun = clearness * sky.clearSkyWattsPerM2(JUNE_MONDAY_MS + minute * MINUTE_MS);
    return { wind: 3.5, windDirection: 270, rain: false, sun, ...values };
  };
  const rows = [];
  for (let minute = 0; minute < days * 1440; minute += 1) {
    const wallMs = JUNE_MONDAY_MS + minute * MINUTE_MS;
    const hour = (minute / 60) % 24;
    const outdoor = outdoorAt(minute);
    const wall = {
      co2: model.co2Ppm + 8 * random.normal(),
      temperature: model.temperatureC + 0.03 * random.normal(),
    };
    const forecast =
      hasForecast && minute % 360 === 0
        ? Array.from({ length: 48 }, (_, ahead) => ({
            time: isoTime(wallMs + ahead * HOUR_MS),
            ...outdoorAt(minute + 60 * ahead),
          }))
        : undefined;
    const answer = await cosim.step({
      time: isoTime(wallMs),
      outdoor,
      forecast,
      rooms: { b12: { ...wall, set: person?.(rows) } },
    });
    const state = answer.rooms.b12;
    const { speed = 0, bypass = false } = answer.airUnits?.east ?? {};
    const people = classOf(26)(hour, Math.floor(minute / 1440) % 7);
    const panes = Object.values(state.windows ?? [state.window]);
    const opening = panes.reduce((total, each) => total + each, 0) / panes.length;
    const sunWattsPerM2 = sky.onWallWattsPerM2(wallMs, outdoor.sun, 180) * (1 - 0.8 * (state.shade ?? 0));
    const truth = { temperatureC: outdoor.temperature, windMetresPerSecond: outdoor.wind, sunWattsPerM2 };
    model.physics.fanHeatRecovery = bypass ? 0 : 0.75;
    model.physics.windEffect = Math.exp(
      (physics.windwardGain ?? 1.5) * Math.cos(((outdoor.windDirection - 180) * Math.PI) / 180),
    );
    model.step(60, { opening, heat: state.heating, fan: speed, people, weather: truth });
    const draughtWatts =
      1206 *
      (model.airflowM3PerSecond(opening, truth) - model.airflowM3PerSecond(0, truth)) *
      (model.temperatureC - outdoor.temperature);
    rows.push({
      ...state,
      hour,
      people,
      speed,
      bypass,
      draughtWatts,
      trueCo2: model.co2Ppm,
      trueC: model.temperatureC,
    });
  }
  return Object.assign(rows, { learned: cosim.fed.gateway.learnedBy('b12') });
}

describe('in driving rain', () => {
  const rainFrom = (windDirection) => (hour) => ({
    ...day(11, 2, 0.1)(hour),
    wind: 6,
    windDirection,
    rain: true,
  });

  test('a window in the lee airs freely, and one that faces it opens far less', async () => {
    const [lee, wet] = [await run(2, rainFrom(0)), await run(2, rainFrom(180))];
    expect(highest(occupied(lee.slice(1440)), 'trueCo2')).toBeLessThan(1200);
    expect(highest(occupied(wet), 'trueCo2')).toBeLessThan(1500);
    expect(sum(wet, 'window')).toBeLessThan(0.5 * sum(lee, 'window'));
    expect(lee.find(({ window }) => window > 0).reason).toMatch(/sheltered from the rain/);
    expect(wet.find(({ window }) => window > 0).reason).toMatch(/the wind drives rain at this wall/);
    expect([...lee, ...wet].filter(({ window, trueCo2 }) => window > 0 && trueCo2 < 550)).toEqual([]);
  });

  test('a room with two walls airs on the sheltered one', async () => {
    const windows = {
      south: { ...simulated, kind: 'side-hung', facing: 180 },
      north: { ...simulated, kind: 'side-hung', facing: 0 },
    };
    const rows = await run(2, rainFrom(180), { room: { windows } });
    const panes = rows.map((row) => row.windows);
    expect(highest(panes, 'south')).toBeLessThanOrEqual(0.1);
    expect(highest(panes, 'north')).toBeGreaterThan(0.3);
    expect(highest(occupied(rows), 'trueCo2')).toBeLessThan(1300);
  });
});

test('a room learns that wind at its window brings more air than wind from behind', async () => {
  const veering = (hour) => ({ ...day(12, 3, 0.3)(hour), wind: 6, windDirection: (hour * 405) % 360 });
  const [{ learned }, { learned: calm }] = [
    await run(5, veering),
    await run(5, veering, { physics: { windwardGain: 0 } }),
  ];
  const gain = ({ windwardAirChangesPerHour, leewardAirChangesPerHour }) =>
    windwardAirChangesPerHour / leewardAirChangesPerHour;
  expect(gain(learned)).toBeGreaterThan(1.2);
  expect(gain(calm)).toBeLessThan(1.1);
});

describe('a shade', () => {
  const shade = { ...simulated, facing: 180 };

  test('halves the overheating of a sunny week in few moves', async () => {
    const [bare, shaded] = [await run(5, HOT), await run(5, HOT, { room: { shade } })];
    expect(hotKelvinHours(shaded)).toBeLessThan(0.5 * hotKelvinHours(bare));
    expect(movesIn(shaded.map((row) => ({ window: row.shade })))).toBeLessThanOrEqual(10);
  });

  test('a room learns its glass from passing clouds', async () => {
    const cloudy = (hour) => day(14, 4, Math.floor(hour * 1.3) % 2 ? 0.95 : 0.25)(hour);
    const apertureM2 = async (sunAreaM2) =>
      (await run(5, cloudy, { physics: { sunAreaM2 } })).learned.solarApertureM2;
    expect(await apertureM2(6)).toBeGreaterThan(1.5 * (await apertureM2(1)));
  });

  test('stays up on people behind a north wall, which gets little sun', async () => {
    const north = { ...simulated, facing: 0 };
    const dull = day(23, 5, 0.15);
    const rows = await run(3, dull, { room: { window: north, shade: north } });
    expect(hotKelvinHours(rows)).toBeGreaterThan(0);
    expect(sum(occupied(rows), 'shade') / occupied(rows).length).toBeLessThan(0.5);
  });

  test('stays up for sun that a cold room can use', async () => {
    expect(highest(await run(3, day(2, 3, 0.9), { room: { shade } }), 'shade')).toBe(0);
  });
});

describe('an air unit', () => {
  test('airs a cold week through its exchanger with the window shut, and the room learns its real flow', async () => {
    const [windowOnly, rows] = [
      await run(5, COLD),
      await run(5, COLD, { unit: { ...UNIT, airflowM3PerHour: 1400 } }),
    ];
    expect(highest(occupied(rows.slice(1440)), 'trueCo2')).toBeLessThan(1050);
    expect(highest(rows.slice(1440), 'window')).toBe(0);
    expect(rows.some(({ bypass }) => bypass)).toBe(false);
    expect(sum(rows, 'heating')).toBeLessThan(0.6 * sum(windowOnly, 'heating'));
    // It is rated for 1400 m³/h and gives 900. The estimate errs low, which is the side of more air.
    expect(rows.learned.fanM3PerHour).toBeGreaterThan(0.75 * 900);
    expect(rows.learned.fanM3PerHour).toBeLessThan(1.1 * 900);
  });

  test('cools through its bypass at night, and leaves no need for heat in the morning', async () => {
    const [windowOnly, rows] = [await run(5, HOT), await run(5, HOT, { unit: UNIT })];
    expect(rows.filter(({ hour, speed, bypass }) => hour < 6 && speed > 0 && bypass).length).toBeGreaterThan(
      12 * 60,
    );
    expect(hotKelvinHours(rows)).toBeLessThan(0.6 * hotKelvinHours(windowOnly));
    expect(sum(rows.slice(1440), 'heating')).toBe(0);
    expect(lowest(occupied(rows.slice(1440)), 'trueC')).toBeGreaterThan(19.8);
  });

  test('cools ahead of a first hot day only when a forecast tells of it', async () => {
    const heatwave = (hour, date) =>
      (date < 3 || (date === 3 && hour < 6) ? day(14, 4, 0.3) : day(23, 7, 1))(hour);
    const lastDay = async (hasForecast) => (await run(4, heatwave, { unit: UNIT, hasForecast })).slice(-1440);
    expect(hotKelvinHours(await lastDay(true))).toBeLessThan(0.95 * hotKelvinHours(await lastDay(false)));
  });
});

describe('people who shut the window on a cold draught', () => {
  const isDraughty = (rows) =>
    rows.length > 8 && rows.slice(-8).every(({ people, draughtWatts }) => people > 0 && draughtWatts > 3000);
  const shuts = (rows) =>
    rows.filter(({ mode }, index) => mode === 'override' && rows[index - 1].mode !== 'override').length;
  const shutting = (rows) => (isDraughty(rows) ? { window: 0, minutes: 20 } : undefined);

  test('soon have no need to, and still get their air', async () => {
    const rows = await run(4, COLD, { person: shutting });
    expect(shuts(rows.slice(0, 1440))).toBeGreaterThan(1);
    expect(shuts(rows.slice(-2 * 1440))).toBe(0);
    expect(highest(occupied(rows.slice(-2 * 1440)), 'trueCo2')).toBeLessThan(1500);
    expect(rows.at(-13 * 60).reason).toMatch(/more air would be a cold draught/);
  });

  test('get the full air again after a reset, and one shut changes nothing', async () => {
    const reset = (rows) =>
      rows.length === 1440 ? { reset: 'preferences' } : rows.length < 1440 ? shutting(rows) : undefined;
    const once = (rows) => (rows.length === 600 ? { window: 0, minutes: 30 } : undefined);
    for (const person of [reset, once])
      expect(highest(occupied((await run(2, COLD, { person })).slice(1440)), 'trueCo2')).toBeLessThan(1100);
  });
});

test('a reason says what decided: air in hand, a rise to come, or fresh air', async () => {
  const rows = (await run(2, COLD)).slice(1440);
  const reasonAt = (hour) => rows[Math.round(hour * 60)].reason;
  expect(reasonAt(8.62)).toMatch(
    /need not be aired yet, as it stays under 1000 until about 0[89]:\d[05], so the window is shut/,
  );
  expect(rows.map(({ reason }) => reason).join()).toMatch(
    /without air would pass 1000 by 1\d:\d[05], so the window is \d+ % open/,
  );
  expect(reasonAt(12.8)).toMatch(/is not heading for its limit of 1000, so the window is shut/);
});
