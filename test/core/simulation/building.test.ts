import { expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { outputsIn } from '../../../src/config/site.ts';
import { Building } from '../../../src/simulation/building.ts';
import { simulate } from '../../../src/simulation/simulate.ts';
import { simulateInParallel } from '../../../src/simulation/simulate-in-parallel.ts';
import {
  generateShowers,
  generateWeather,
  HOURS_PER_YEAR,
  WeatherYear,
} from '../../../src/simulation/weather.ts';
import { HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

const simulated = { driver: 'simulated' };
const DRY = {
  temperatureC: 5,
  windMetresPerSecond: 4.5,
  windFromDegrees: 270,
  sunWattsPerM2: 0,
  isRaining: false,
};
const MORNING_MS = Date.parse('2027-06-21T06:00Z');

const steady = (changes = {}) => new WeatherYear(Array(HOURS_PER_YEAR).fill({ ...DRY, ...changes }));

function siteOf(rooms, more = {}) {
  const filled = Object.entries(rooms).map(([name, room]) => [
    name,
    { sensors: { wall: simulated }, ...room },
  ]);
  const location = { latitude: 51.5, longitude: 0 };
  return parseSite(
    JSON.stringify({ timezone: 'UTC', location, ...more, rooms: Object.fromEntries(filled) }),
    'site',
  );
}

/** The building alone, with no gateway. `set` drives its outputs. */
async function roomsAfter(hours, site, weather, set) {
  const clock = new VirtualClock(MORNING_MS);
  const building = new Building(site, weather, clock);
  const moveAll = (role) => {
    for (const [name, room] of Object.entries(site.rooms))
      for (const output of outputsIn(room, role))
        building.relay(name, role === 'shade' ? 'down' : 'open', output).set(true);
  };
  set({ building, moveAll });
  await clock.advance(hours * HOUR_MS);
  return [...building.rooms.values()].map((room) => ({ ...room.air(), ...room.scores }));
}

test('a wall lets in the driving rain of ISO 15927-3 by its kind of window, and the lee lets in none', async () => {
  const room = (kind, facing) => ({
    window: { ...simulated, kind, facing },
    simulation: { windowAreaM2: 1 },
  });
  const site = siteOf({
    a: room('sliding', 270),
    b: room('sliding', 330),
    c: room('top-hung', 270),
    d: room('sliding', 90),
    e: room('roof', 90),
  });
  const rooms = await roomsAfter(1, site, steady({ isRaining: true, rainMmPerHour: 1 }), ({ moveAll }) =>
    moveAll('window'),
  );
  // At 4.5 m/s and 1 mm/h, the index is 1 L/m² in an hour.
  expect(rooms.map(({ rainLitres }) => Number(rainLitres.toFixed(2)))).toEqual([1, 0.5, 0.2, 0, 1]);
  expect(rooms[0].co2Ppm).toBeLessThan(rooms[3].co2Ppm);
});

test('the morning sun warms the east room, unless its blind is down', async () => {
  const window = (facing) => ({ ...simulated, facing });
  const site = siteOf({
    east: { window: window(90) },
    shaded: { window: window(90), shade: simulated },
    west: { window: window(270) },
  });
  const [east, shaded, west] = await roomsAfter(3, site, steady({ sunWattsPerM2: 450 }), ({ moveAll }) =>
    moveAll('shade'),
  );
  expect(east.temperatureC - Math.max(shaded.temperatureC, west.temperatureC)).toBeGreaterThan(1);
  expect([east.shadeHours, Math.round(shaded.shadeHours)]).toEqual([0, 3]);
});

test('an air unit airs its rooms by their shares, and keeps their heat until it is bypassed', async () => {
  const unit = {
    ...simulated,
    rooms: ['a', 'b'],
    shares: { a: 0.75 },
    airflowM3PerHour: 900,
    heatRecovery: 0.8,
  };
  const site = siteOf({ a: {}, b: {} }, { airUnits: { u: unit } });
  const run = (isBypassed) =>
    roomsAfter(2, site, steady(), ({ building }) => {
      building.airUnitLevel('u').set(1);
      building.airUnitRelay('u', 'bypass').set(isBypassed);
    });
  const [[a, b], [bypassed]] = [await run(false), await run(true)];
  // Five people give 68 L/h, into 675 m³/h from the unit and 30 that leak.
  expect(a.co2Ppm).toBeCloseTo(420 + 68_400 / 705, -1);
  expect(b.co2Ppm).toBeGreaterThan(a.co2Ppm + 100);
  expect(a.temperatureC - bypassed.temperatureC).toBeGreaterThan(2);
  expect(a.fanKwh + b.fanKwh).toBeCloseTo(0.8);
});

test('a shower lasts its minutes, and leaves the rest of the year as it was', () => {
  const startMs = Date.UTC(2027, 2, 25, 9, 10);
  const year = generateWeather(1, [{ fromMs: startMs - Date.UTC(2027, 0), minutes: 20, mmPerHour: 6 }]);
  const rates = [-1, 0, 19, 20].map((minutes) => year.at(startMs + minutes * MINUTE_MS).rainMmPerHour);
  expect(rates).toEqual([0, 6, 6, 0]);
  expect(year.at(startMs + HOUR_MS)).toEqual(generateWeather().at(startMs + HOUR_MS));
});

test('a simulation names what kept the air out, and scores by the limits of the timetable', async () => {
  const room = (comfort) => ({
    window: { ...simulated, rainGap: 0 },
    schedule: [{ days: ['mon'], from: '07:00', to: '08:00', comfort }],
    simulation: { people: 12 },
  });
  const site = siteOf(
    { usual: room(undefined), lax: room({ co2Ppm: 3000, heatToC: 10 }) },
    { outdoor: { sensors: { roof: simulated } }, forecast: { provider: 'mqtt', topic: 'forecast' } },
  );
  const scores = await simulate({
    site,
    weather: steady({ isRaining: true }),
    startWallMs: MORNING_MS,
    days: 0.1,
  });
  const { peakPpm, hoursOverLimit, hoursByCause, coldKelvinHours } = scores.get('usual');
  expect(peakPpm).toBeCloseTo(1410, -2);
  expect(hoursOverLimit).toBeCloseTo(0.44, 1);
  expect(hoursByCause.weather).toBeCloseTo(hoursOverLimit, 1);
  expect(coldKelvinHours).toBeGreaterThan(0);
  expect(scores.get('lax')).toMatchObject({ hoursOverLimit: 0, coldKelvinHours: 0 });
});

test.each([
  ['share nothing', {}],
  ['share a heat budget', { heatBudget: { limitKw: 4 } }],
])('threads give the scores of one gateway to rooms that %s', async (_, plant) => {
  const room = (people) => ({
    window: simulated,
    heating: { ...simulated, powerKw: 3 },
    schedule: [{ days: ['mon'], from: '08:00', to: '16:00' }],
    simulation: { people },
  });
  const simulation = {
    site: siteOf(
      { owls: room(8), bats: room(16), larks: room(24) },
      { outdoor: { sensors: { roof: simulated } }, ...plant },
    ),
    weather: generateWeather(1, generateShowers()),
    startWallMs: Date.parse('2027-01-04T00:00Z'),
    days: 0.75,
  };
  const scores = [...(await simulateInParallel(simulation, 2))];
  expect(scores).toEqual([...(await simulate(simulation))]);
  expect(new Set(scores.map(([, { kwh }]) => kwh)).size).toBe(3);
});
