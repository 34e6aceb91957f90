import { Random } from '../../src/simulation/random.ts';
import type { Physics } from '../../src/simulation/room-model.ts';
import type { Weather, WeatherYear } from '../../src/simulation/weather.ts';
import { DAY_MS, MINUTE_MS } from '../../src/time/clock.ts';
import { DAY_MINUTES, drawPresence, type Kind, USES, type Use } from './occupancy.ts';
import { drawSensorNoise, drawSensorTraits, type SensorTraits } from './sensor.ts';

export const LEARNING_MINUTES = 7 * DAY_MINUTES;
const DAYS = 21;
const FIRST_MONDAY_MS = Date.UTC(2027, 0, 4);
/** Half are classrooms. Its length shares no factor with the number of climates. */
const KINDS: Kind[] = [
  'classroom',
  'meeting',
  'classroom',
  'office',
  'classroom',
  'bedroom',
  'classroom',
  'office',
  'bedroom',
];

export interface Climate {
  name: string;
  year: WeatherYear;
  /** The cold for which a heating engineer would size a radiator there. */
  designC: number;
}

/** All that a controller is told about a room. */
export interface Brief {
  volumeM3: number;
  timetable: Use['timetable'];
  comfort: { co2Ppm: number; heatToC: number; coolAboveC: number; setbackC: number };
  startWallMs: number;
}

/** One room for three weeks, with everything that no controller can influence drawn in advance. */
export interface Scenario {
  seed: number;
  kind: Kind;
  climate: string;
  brief: Brief;
  physics: Physics;
  sensors: SensorTraits & { hasOutdoor: boolean };
  people: Float32Array;
  weather: Record<Exclude<keyof Weather, 'isRaining'>, Float32Array>;
  /** Scales the window's airflow, for wind direction and doors. No sensor sees it. */
  exposure: Float32Array;
  noise: Float32Array;
}

export function drawScenario(seed: number, climates: Climate[]): Scenario {
  const random = new Random(seed);
  const kind = KINDS[seed % KINDS.length] as Kind;
  const climate = climates[seed % climates.length] as Climate;
  const use = USES[kind](random);
  const startWallMs = FIRST_MONDAY_MS + 7 * Math.floor(random.between(0, 52)) * DAY_MS;
  const comfort = {
    co2Ppm: random.pick([900, 1000, 1000, 1000, 1200]),
    heatToC: use.heatToC,
    coolAboveC: 26,
    setbackC: 15,
  };
  const minutes = DAYS * DAY_MINUTES;
  const gusts = logNormalNoise(random, minutes, 0.25, 4);
  const weather = Array.from(gusts, (_, minute) => climate.year.at(startWallMs + minute * MINUTE_MS));
  return {
    seed,
    kind,
    climate: climate.name,
    brief: { volumeM3: use.volumeM3, timetable: use.timetable, comfort, startWallMs },
    physics: {
      ...drawPhysics(random, use, comfort.co2Ppm, climate.designC),
      ...drawLocality(new Random(-1 - seed)),
    },
    sensors: { ...drawSensorTraits(random), hasOutdoor: random.chance(0.75) },
    people: drawPresence(use, DAYS),
    weather: {
      temperatureC: Float32Array.from(weather, (each) => each.temperatureC),
      windMetresPerSecond: Float32Array.from(
        weather,
        (each, minute) => each.windMetresPerSecond * (gusts[minute] ?? 1),
      ),
      sunWattsPerM2: Float32Array.from(weather, (each) => each.sunWattsPerM2),
    },
    exposure: logNormalNoise(random, minutes, 0.15, 180),
    noise: drawSensorNoise(random, minutes),
  };
}

type Locality = Pick<Physics, 'outdoorCo2Ppm' | 'windEffect' | 'turbulenceEffect'>;

/** Town or country, and the lie of the wall, so that no constant of the controller's is the plant's too. */
export function drawLocality(random: Random): Locality {
  return {
    outdoorCo2Ppm: random.between(400, 480),
    windEffect: random.between(0.2, 2.5),
    turbulenceEffect: random.between(0.2, 1.8),
  };
}

/** Windows and radiators run from a little too small for a full room to more than twice enough. */
export function drawPhysics(
  random: Random,
  use: Use,
  limitPpm: number,
  designC: number,
): Omit<Physics, keyof Locality> {
  const floorM2 = use.volumeM3 / random.between(2.6, 3.3);
  const neededM3PerSecond = (1e6 * use.maxPeople * use.personCo2M3PerSecond) / (limitPpm - 420);
  const mildDayMetresPerSecond = 0.11;
  const envelopeWattsPerK = random.between(0.5, 1.3) * floorM2;
  const designWatts = (envelopeWattsPerK + 1206 * neededM3PerSecond) * (use.heatToC - designC);
  return {
    volumeM3: use.volumeM3,
    airJoulesPerK: random.between(3, 8) * 1206 * use.volumeM3,
    massJoulesPerK: random.pick([80_000, 165_000, 300_000]) * floorM2,
    airToMassWattsPerK: random.between(8, 18) * floorM2,
    airToOutdoorWattsPerK: 0.6 * envelopeWattsPerK,
    massToOutdoorWattsPerK: 0.4 * envelopeWattsPerK,
    leakAirChangesPerHour: random.between(0.08, 0.5),
    radiatorWatts: random.between(0.75, 1.7) * designWatts,
    radiatorLagSeconds: random.between(300, 1800),
    windowAreaM2: Math.max(
      0.012 * floorM2,
      (random.between(0.9, 2.6) * neededM3PerSecond) / mildDayMetresPerSecond,
    ),
    windowExponent: random.between(0.55, 1.5),
    windowHeightM: random.between(0.7, 1.4),
    sunAreaM2: random.between(0.005, 0.035) * floorM2,
    fanM3PerSecond: 0,
    fanHeatRecovery: 0,
    personCo2M3PerSecond: use.personCo2M3PerSecond,
    personWatts: use.personWatts,
  };
}

/** A log-normal factor with a mean of 1, which forgets its past over `memoryMinutes`. */
export function logNormalNoise(
  random: Random,
  minutes: number,
  spread: number,
  memoryMinutes: number,
): Float32Array {
  const kept = Math.exp(-1 / memoryMinutes);
  let level = 0;
  return Float32Array.from({ length: minutes }, () => {
    level = kept * level + Math.sqrt(1 - kept * kept) * spread * random.normal();
    return Math.exp(level - (spread * spread) / 2);
  });
}
