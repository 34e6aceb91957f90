import { Random } from '../../../src/simulation/random.ts';
import type { Physics } from '../../../src/simulation/room-model.ts';
import { DAY_MS, HOUR_MS } from '../../../src/time/clock.ts';
import { DAY_MINUTES, drawPresence, type Kind, USES, type Use } from '../occupancy.ts';
import { type Brief, drawLocality, drawPhysics, logNormalNoise } from '../scenario.ts';
import { drawSensorNoise, drawSensorTraits, type SensorTraits } from '../sensor.ts';
import { type Place, startDaysOf, WEEKS, type Week } from './climate.ts';
import {
  drawForecast,
  drawSky,
  FORECAST_EVERY_MINUTES,
  type ForecastHour,
  type Sky,
  type Wall,
  wallOf,
} from './weather.ts';

const DAYS = 14;
export const SCHOOL_MINUTES = DAYS * DAY_MINUTES;
export const UNIT_ROOMS = 3;
/** A place with fewer such weeks would give every school the same one. */
const MIN_START_DAYS = 10;

/** The share of the open area that rain can reach, and how directly the air falls on people. */
export const WINDOW_KINDS = {
  'top-hung': { rainShare: 0.2, draught: 1 },
  'bottom-hung': { rainShare: 0.5, draught: 0.85 },
  'side-hung': { rainShare: 0.8, draught: 1.15 },
  sliding: { rainShare: 1, draught: 1.15 },
};
export type WindowKind = keyof typeof WINDOW_KINDS;

/** What an installer can see of a room. Controllers are told nothing else. */
export interface RoomBrief extends Omit<Brief, 'startWallMs'> {
  name: string;
  use: Kind;
  windowKind: WindowKind;
  facingDegrees: number;
  hasShade: boolean;
  hasUnit: boolean;
  nightCooling: number;
}

export interface SchoolRoom {
  brief: RoomBrief;
  physics: Physics;
  floorM2: number;
  /** The share of the sun that a lowered blind keeps out. */
  shadeEffect: number;
  /** People bear this much cooling by the window for so long, and then shut it for a while. */
  draught: { wattsPerM2: number; patienceMinutes: number; shutMinutes: number };
  sensors: SensorTraits;
  noise: Float32Array;
  people: Float32Array;
  wall: Wall;
  /** Scales the wind's part in the window's airflow, by where the wind comes from. */
  windEffect: Float32Array;
  /** Scales the window's airflow, for doors. No sensor sees it. */
  exposure: Float32Array;
}

export interface AirUnit {
  rated: { airflowM3PerHour: number; heatRecovery: number };
  m3PerSecond: number;
  heatRecovery: number;
  fullWatts: number;
}

/** Five rooms for two weeks, with everything that no controller can influence drawn in advance. */
export interface School {
  seed: number;
  week: Week;
  place: Place;
  startWallMs: number;
  sky: Sky;
  /** One for every `FORECAST_EVERY_MINUTES`, or none at all. */
  forecasts: ForecastHour[][];
  unit: AirUnit;
  /** The unit serves the first `UNIT_ROOMS`. */
  rooms: SchoolRoom[];
}

/** Any twelve seeds in a row have each kind of week in each place that has it, with and without a forecast. */
export function drawSchool(seed: number, places: Place[]): School {
  const random = new Random(seed);
  const week = WEEKS[seed % WEEKS.length] as Week;
  const choices = places.filter((each) => startDaysOf(each, week).length >= MIN_START_DAYS);
  const place = choices[Math.floor(seed / WEEKS.length) % choices.length] as Place;
  const firstDay = random.pick(startDaysOf(place, week)) - 7;
  const startWallMs = mondayMs(firstDay) - place.utcOffsetHours * HOUR_MS;
  const sky = drawSky(random, place, firstDay, SCHOOL_MINUTES, random.between(0.65, 0.85));

  const nightCooling = random.pick([0, 0.15, 0.3, 0.3]);
  const firstFacing = Math.floor(random.between(0, 360));
  const firstWindow = Math.floor(random.between(0, 4));
  const windowKinds = Object.keys(WINDOW_KINDS) as WindowKind[];
  const walls = [0, 180, random.pick([0, 90]), random.pick([180, 270]), random.pick([90, 270])];
  const kinds: Kind[] = [
    'classroom',
    'classroom',
    random.pick(['classroom', 'office'] as const),
    'classroom',
    'office',
  ];
  const uses = kinds.map((kind) => USES[kind](random));
  const rooms = uses.map((use, index) => {
    const facingDegrees = (firstFacing + (walls[index] ?? 0)) % 360;
    const brief: RoomBrief = {
      name: `${kinds[index]}-${index + 1}`,
      use: kinds[index] as Kind,
      volumeM3: Math.round(use.volumeM3),
      timetable: use.timetable,
      comfort: {
        co2Ppm: random.pick([1000, 1000, 1000, 1200]),
        heatToC: use.heatToC,
        coolAboveC: 26,
        setbackC: 15,
      },
      windowKind: windowKinds[(firstWindow + index) % windowKinds.length] as WindowKind,
      facingDegrees,
      hasShade: facingDegrees >= 60 && facingDegrees <= 300,
      hasUnit: index < UNIT_ROOMS,
      nightCooling,
    };
    return drawRoom(random, brief, use, sky, place.designC);
  });
  const { outdoorCo2Ppm } = drawLocality(random);
  for (const { physics } of rooms) physics.outdoorCo2Ppm = outdoorCo2Ppm;
  const unit = drawUnit(random, uses.slice(0, UNIT_ROOMS));

  const hasForecast = (seed + Math.floor(seed / 6)) % 2 === 0;
  const forecasts = Array.from(
    { length: hasForecast ? SCHOOL_MINUTES / FORECAST_EVERY_MINUTES : 0 },
    (_, index) => {
      const hour = (index * FORECAST_EVERY_MINUTES) / 60;
      return drawForecast(random, place, 24 * firstDay + hour, startWallMs + hour * HOUR_MS);
    },
  );
  return { seed, week, place, startWallMs, sky, forecasts, unit, rooms };
}

/** A weather year has no weekdays, so this finds a year of 365 days in which that day is a Monday. */
function mondayMs(dayOfYear: number): number {
  for (let year = 2027; ; year += 1) {
    const ms = Date.UTC(year, 0) + dayOfYear * DAY_MS;
    if (year % 4 !== 0 && new Date(ms).getUTCDay() === 1) return ms;
  }
}

function drawRoom(random: Random, brief: RoomBrief, use: Use, sky: Sky, designC: number): SchoolRoom {
  const floorM2 = use.volumeM3 / 3;
  const wall = wallOf(sky, brief.facingDegrees);
  const physics = {
    ...drawPhysics(random, use, brief.comfort.co2Ppm, designC),
    ...drawLocality(random),
    // The glass is 12 to 22 % of the floor, and lets half of the sun through.
    sunAreaM2: 0.5 * random.between(0.12, 0.22) * floorM2,
  };
  // Building codes commonly ask for windows that open by a twentieth of the floor.
  physics.windowAreaM2 = Math.max(physics.windowAreaM2, random.between(0.04, 0.06) * floorM2);
  return {
    brief,
    physics,
    floorM2,
    shadeEffect: random.between(0.7, 0.85),
    draught: {
      wattsPerM2: random.between(50, 90) / WINDOW_KINDS[brief.windowKind].draught,
      patienceMinutes: Math.round(random.between(5, 12)),
      shutMinutes: random.pick([15, 20, 30]),
    },
    sensors: drawSensorTraits(random),
    noise: drawSensorNoise(random, SCHOOL_MINUTES),
    people: drawPresence(use, DAYS),
    wall,
    windEffect: wall.windward.map((windward) => physics.windEffect * Math.exp(1.2 * windward)),
    exposure: logNormalNoise(random, SCHOOL_MINUTES, 0.15, 180),
  };
}

/** Its rating runs from too small for a full classroom to just enough. Ducts and filters then take their share. */
function drawUnit(random: Random, uses: Use[]): AirUnit {
  const neededM3PerHour = Math.max(
    ...uses.map(({ maxPeople, personCo2M3PerSecond }) => (3.6e9 * maxPeople * personCo2M3PerSecond) / 580),
  );
  const airflowM3PerHour = 50 * Math.round((uses.length * neededM3PerHour * random.between(0.6, 1.1)) / 50);
  const heatRecovery = random.pick([0.75, 0.8, 0.85]);
  return {
    rated: { airflowM3PerHour, heatRecovery },
    m3PerSecond: (random.between(0.7, 0.92) * airflowM3PerHour) / 3600,
    heatRecovery: random.between(0.8, 0.95) * heatRecovery,
    // This is a specific fan power of 1.2 to 2 W for each l/s.
    fullWatts: (random.between(1200, 2000) * airflowM3PerHour) / 3600,
  };
}
