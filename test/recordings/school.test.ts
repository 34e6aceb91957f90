import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isInUse } from '../../bench/control/occupancy.ts';
import { drawSchool } from '../../bench/control/school/building.ts';
import { runSchoolCasement } from '../../bench/control/school/casement.ts';
import { readPlaces } from '../../bench/control/school/climate.ts';
import { SchoolPlant } from '../../bench/control/school/plant.ts';
import { runRival } from '../../bench/control/school/rival.ts';
import { RIVAL_RANGES } from '../../bench/control/school/rival-settings.ts';
import { schoolCost, sumSchoolScores } from '../../bench/control/school/scores.ts';
import { drawSchools } from '../../bench/control/school/sets.ts';
import { drawShowers, sunDirection, wallOf } from '../../bench/control/school/weather.ts';
import { Random } from '../../src/simulation/random.ts';

const weatherFolder = '../shared/data/weather';
const places = readPlaces(weatherFolder);
const schools = drawSchools('development', weatherFolder);
const tuning = JSON.parse(readFileSync('bench/control/school/rival.json', 'utf8'));
const [wet, , hot] = schools;
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Holds the outputs still, but for a thermostat. */
function hold(school, { window = 0, shade = 0, speed = 0, bypass = false }) {
  const plant = new SchoolPlant(school);
  while (!plant.isOver) {
    const rooms = plant.rooms.map(({ model }) => ({
      window,
      shade,
      heating: Number(model.temperatureC < 20),
    }));
    plant.step({ rooms, unit: { speed, bypass } });
  }
  return sumSchoolScores(plant.scores);
}

test('a seed always gives the same school', () => {
  expect(runRival(drawSchool(wet.seed, places), tuning)).toEqual(runRival(wet, tuning));
});

test("the sun that is worked out agrees with the weather year's own on the horizontal", () => {
  for (const place of places) {
    const errors = place.hours.map((hour, index) => {
      const direct =
        hour.directWattsPerM2 * Math.max(0, sunDirection(place, 60 * index + place.sunMinute).up);
      return Math.abs(direct + hour.diffuseWattsPerM2 - hour.horizontalWattsPerM2);
    });
    expect(sum(errors) / sum(place.hours.map((hour) => hour.horizontalWattsPerM2))).toBeLessThan(0.02);
  }
});

test('an east wall has the morning sun, and a west wall the afternoon sun', () => {
  const morningShare = (facing) => {
    const { sunWattsPerM2 } = wallOf(hot.sky, facing);
    return sum(sunWattsPerM2.filter((_, minute) => minute % 1440 < 760)) / sum(sunWattsPerM2);
  };
  expect(morningShare(90)).toBeGreaterThan(0.6);
  expect(morningShare(270)).toBeLessThan(0.4);
});

test("showers keep the hour's depth of rain, which strikes only the windward wall", () => {
  const showers = drawShowers(new Random(1), [{ rainMm: 0.3 }, { rainMm: 0 }, { rainMm: 4 }]);
  expect(sum(showers) / 60).toBeCloseTo(4.3);
  expect(showers.subarray(0, 60)).toContain(0);
  const steady = (value) => wet.sky.temperatureC.map(() => value);
  const sky = {
    ...wet.sky,
    windFromDegrees: steady(270),
    windMetresPerSecond: steady(4.5),
    rainMmPerHour: steady(1),
  };
  const onWall = (facing) => wallOf(sky, facing).rainLitresPerM2Hour[0];
  expect([270, 210, 90].map(onWall)).toEqual([expect.closeTo(1), expect.closeTo(0.5), 0]);
});

test('open windows in a wet week let in rain and draughts, and shut ones do not', () => {
  const open = hold(wet, { window: 1 });
  expect(open.rainLitres).toBeGreaterThan(20);
  expect(open.complaints).toBeGreaterThan(20);
  expect(hold(wet, {})).toMatchObject({ rainLitres: 0, complaints: 0 });
});

test('a hot week overheats even the rival, and blinds help', () => {
  expect(sumSchoolScores(runRival(hot, tuning)).hotKelvinHours).toBeGreaterThan(10);
  expect(hold(hot, { window: 0.3, shade: 1 }).hotKelvinHours).toBeLessThan(
    0.7 * hold(hot, { window: 0.3 }).hotKelvinHours,
  );
});

test('a unit at half speed takes under a quarter of the electricity, and its bypass wastes heat', () => {
  const half = hold(wet, { speed: 0.5 });
  expect(half.fanKwh / hold(wet, { speed: 1 }).fanKwh).toBeLessThan(0.25);
  expect(hold(wet, { speed: 0.5, bypass: true }).kwh).toBeGreaterThan(1.3 * half.kwh);
});

test('forecasts err, but follow the weather', () => {
  const errors = wet.forecasts.slice(0, -4).map((hours) => {
    const { time, temperature } = hours[12];
    return Math.abs(temperature - wet.sky.temperatureC[(Date.parse(time) - wet.startWallMs) / 60_000]);
  });
  expect(sum(errors) / errors.length).toBeGreaterThan(0.5);
  expect(sum(errors) / errors.length).toBeLessThan(2);
});

test.for([
  { name: 'the rival', run: (school, watch) => runRival(school, tuning, watch) },
  { name: 'Casement', run: runSchoolCasement },
])('$name shuts for a gale and for people in a draught', { timeout: 180_000 }, async ({ run }) => {
  const draught = { wattsPerM2: 10, patienceMinutes: 5, shutMinutes: 20 };
  const windMetresPerSecond = wet.sky.windMetresPerSecond.slice().fill(12, 8 * 1440 + 600, 8 * 1440 + 660);
  const school = {
    ...wet,
    sky: { ...wet.sky, windMetresPerSecond },
    rooms: wet.rooms.map((room) => ({ ...room, draught })),
  };
  const shutUntil = school.rooms.map(() => 0);
  let widest = 0;
  const scores = await run(school, (plant, outputs) => {
    for (const [index, { isComplaining }] of plant.rooms.entries()) {
      if (isComplaining) shutUntil[index] = plant.minute + draught.shutMinutes;
      if (plant.minute < shutUntil[index] || plant.readOutdoor().wind > 10)
        widest = Math.max(widest, outputs.rooms[index].window);
    }
  });
  expect(sumSchoolScores(scores).complaints).toBeGreaterThan(5);
  expect(widest).toBe(0);
});

test('the rival keeps to nightCooling outside the timetable', () => {
  const rooms = hot.rooms.map((room) => ({ ...room, brief: { ...room.brief, nightCooling: 0.2 } }));
  let widest = 0;
  runRival({ ...hot, rooms }, tuning, ({ minute }, outputs) => {
    for (const [index, { brief }] of rooms.entries())
      if (!isInUse(brief.timetable, minute)) widest = Math.max(widest, outputs.rooms[index].window);
  });
  expect(widest).toBe(0.2);
});

test("the rival's stored settings are whole, and beat the middle of their ranges", () => {
  expect(Object.keys(tuning)).toEqual(Object.keys(RIVAL_RANGES));
  const middle = Object.fromEntries(
    Object.entries(RIVAL_RANGES).map(([name, [low, high]]) => [name, (low + high) / 2]),
  );
  const costOf = (settings) =>
    schoolCost(sumSchoolScores(schools.flatMap((school) => runRival(school, settings))));
  expect(costOf(tuning)).toBeLessThan(0.9 * costOf(middle));
});
