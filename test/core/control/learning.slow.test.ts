import { expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { windowPerHour } from '../../../src/control/learning/airflow.ts';
import { simulate } from '../../../src/simulation/simulate.ts';
import { generateWeather } from '../../../src/simulation/weather.ts';
import {
  alarmsIn,
  highest,
  lowest,
  MONDAY_MS,
  movesIn,
  occupied,
  SCHOOL_DAYS,
  startClassroom,
} from './closed-loop.ts';

const WEEK = 7 * 24;

test.each([
  [1, 6, 19.5],
  [15, 8, 19.25],
])(
  'after a week with a reading every %d min, days average %d moves at most and stay over %d °C',
  async (sensorEveryMinutes, mostMoves, lowestC) => {
    const room = await startClassroom({ world: { sensorEveryMinutes } });
    expect(alarmsIn(await room.run(WEEK + 24))).toEqual([]);
    const day = await room.run(4 * 24);
    expect(movesIn(day) / 4).toBeLessThanOrEqual(mostMoves);
    expect(highest(occupied(day), 'trueCo2')).toBeLessThan(1100);
    expect(lowest(occupied(day), 'trueC')).toBeGreaterThan(lowestC);
  },
);

test('heat starts as late as the radiator allows, and stops before the day ends', async () => {
  const tuesdayWith = async (radiatorWatts) => {
    const room = await startClassroom({ physics: { radiatorWatts } });
    await room.run(WEEK + 24);
    const day = await room.run(24);
    expect(day[8.5 * 60].trueC).toBeGreaterThan(19.7);
    expect(day.findLast(({ heat, hour }) => heat && hour < 18).hour).toBeLessThan(16.45);
    return day.find(({ heat, hour }) => heat && hour > 1).hour;
  };
  const [generous, small] = [await tuesdayWith(9000), await tuesdayWith(3500)];
  expect(generous).toBeGreaterThan(7);
  expect(small).toBeLessThan(generous - 0.5);
});

test.each([
  { windowAreaM2: 1.8, leakAirChangesPerHour: 0.15, radiatorWatts: 5000 },
  { windowAreaM2: 3.5, leakAirChangesPerHour: 0.45, radiatorWatts: 9000 },
])('a room learns its air, people and heating: %j', async (physics) => {
  const room = await startClassroom({ physics });
  const lastOpening = (await room.run(2 * WEEK)).findLast(
    ({ window, hour }) => window > 0 && hour < 16,
  ).window;
  const { airflow } = room.gateway.store.cell('knowledge/b12').get();
  const learned = room.learned();
  const mildDay = { temperatureC: room.model.temperatureC - 12, windMetresPerSecond: 3.5 };
  const truePerHour = (room.model.airflowM3PerSecond(lastOpening, mildDay) * 3600) / 180;
  const within = (value, truth, share) => expect(Math.abs(value / truth - 1)).toBeLessThan(share);
  // At the opening that the room uses. Fully open is an extrapolation in winter.

  within(airflow.leakPerHour + windowPerHour(airflow, lastOpening, 1), truePerHour, 0.35);
  within(learned.leakAirChangesPerHour, physics.leakAirChangesPerHour, 0.25);
  // The source is judged against the airflow, and shares its error.
  within(learned.co2LitresPerHour, 26 * 3.8e-3 * 3600, 0.35);
  // Two thirds of the modelled radiator's heat goes to the air.
  within(learned.heatingKw, (physics.radiatorWatts * 2) / 3000, 0.4);
});

test('a day of overrides teaches nothing false', async () => {
  const room = await startClassroom();
  await room.run(WEEK);
  const before = room.learned();
  for (const window of [1, 0, 1, 0.2]) {
    await room.command({ window, minutes: 360 });
    await room.run(6);
  }
  expect(room.learned().windowAirChangesPerHour / before.windowAirChangesPerHour).toBeCloseTo(1, 0);
  const day = await room.run(24);
  expect(highest(occupied(day), 'trueCo2')).toBeLessThan(1100);
});

test("the price of a tighter limit, worked out from what a room has learned, is near the real room's", async () => {
  const simulation = { people: 26, windowAreaM2: 3.5, radiatorWatts: 8000 };
  const room = await startClassroom({
    physics: simulation,
    world: { people: (hour, day) => (day < 5 && hour >= 8.5 && hour < 16.5 ? 26 : 0) },
  });
  await room.run(WEEK + 1);
  const knowledge = new Map([['b12', room.gateway.store.cell('knowledge/b12').get()]]);
  const price = async (simulationKeys, known) => {
    const kwhAt = async (co2Ppm) => {
      const simulated = { driver: 'simulated' };
      const b12 = {
        volumeM3: 180,
        schedule: SCHOOL_DAYS,
        comfort: { co2Ppm },
        sensors: { s: simulated },
        window: simulated,
        heating: simulated,
        simulation: simulationKeys,
      };
      const site = parseSite(JSON.stringify({ timezone: 'UTC', rooms: { b12 } }), 'site');
      return (
        await simulate({
          site,
          weather: generateWeather(),
          startWallMs: MONDAY_MS,
          days: 14,
          knowledge: known,
        })
      ).get('b12').kwh;
    };
    return (await kwhAt(850)) - (await kwhAt(1200));
  };
  // The site file's own figures are wrong, to show that they are not what is used.
  const ratio = (await price({ people: 2 }, knowledge)) / (await price(simulation));
  expect(ratio).toBeGreaterThan(0.7);
  expect(ratio).toBeLessThan(1.3);
});
