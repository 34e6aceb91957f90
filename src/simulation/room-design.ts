import { clamp } from '../common/numbers.ts';
import { ratingOf } from '../config/budget-options.ts';
import { radiatorsOf } from '../config/room-options.ts';
import type { RoomOptions } from '../config/site.ts';
import { habitAt } from '../control/learning/habits.ts';
import type { Knowledge } from '../control/learning/knowledge.ts';
import { HEAVY_MASS_HOURS, heatingKilowatts, LIGHT_MASS_HOURS } from '../control/learning/thermal-model.ts';
import { AIR_JOULES_PER_M3_K, type Physics, RoomModel, typicalPhysics } from './room-model.ts';

/** A room with a timetable is taken for a classroom, and one without for a living room. */
const M3_PER_PUPIL = 7;
const M3_PER_RESIDENT = 30;
/** Residents give off less while they sleep. Air that never changed would pass for a stuck sensor. */
const WAKING_MINUTE = 7 * 60;
const SLEEPING_SHARE = 0.7;
/** The weather in which a learned window's airflow is stated, for a room at 20 °C. */
const MILD_DAY = { temperatureC: 8, windMetresPerSecond: 3.5, sunWattsPerM2: 0, isRaining: false };
/** Learning sees only the part of a radiator's heat that goes straight to the air. */
const CONVECTIVE_SHARE = 2 / 3;

export interface RoomDesign {
  physics: Physics;
  /** It gives the number of people while the room is in use. */
  peopleAt(minuteOfDay: number): number;
}

/** Designs a room from the site file alone. */
export function typicalDesign(options: RoomOptions): RoomDesign {
  const { volumeM3, schedule, simulation, fan } = options;
  const typical = typicalPhysics(volumeM3);
  const ratedWatts = ratingOf(radiatorsOf(options)).watts || undefined;
  const { radiatorWatts = ratedWatts ?? typical.radiatorWatts, windowAreaM2 = typical.windowAreaM2 } =
    simulation;
  const { people = Math.ceil(volumeM3 / (schedule ? M3_PER_PUPIL : M3_PER_RESIDENT)) } = simulation;
  const peopleAt = (minuteOfDay: number): number =>
    !schedule && minuteOfDay < WAKING_MINUTE ? SLEEPING_SHARE * people : people;
  const fanParts = {
    fanM3PerSecond: (fan?.airflowM3PerHour ?? 0) / 3600,
    fanHeatRecovery: fan?.heatRecovery ?? 0,
  };
  return { physics: { ...typical, radiatorWatts, windowAreaM2, ...fanParts }, peopleAt };
}

/** Designs a room from what it has learned. What cannot be learned, such as its sun, stays typical. */
export function learnedDesign(
  options: RoomOptions,
  { airflow, habits, fit: { warmth } }: Knowledge,
): RoomDesign {
  const { volumeM3 } = options;
  const typical = typicalDesign(options).physics;
  const unitWindow = new RoomModel({ ...typical, windowAreaM2: 1, leakAirChangesPerHour: 0 }, 20);
  const airJoulesPerK = (AIR_JOULES_PER_M3_K * volumeM3) / clamp(warmth.airing, 0.1, 1);
  const massPerHour = warmth.lightMass + warmth.heavyMass;
  const massHours = massPerHour / (warmth.lightMass / LIGHT_MASS_HOURS + warmth.heavyMass / HEAVY_MASS_HOURS);
  const airToMassWattsPerK = (massPerHour * airJoulesPerK) / 3600;
  const physics = {
    ...typical,
    windowAreaM2: (airflow.openPerHour * volumeM3) / 3600 / unitWindow.airflowM3PerSecond(1, MILD_DAY),
    windowExponent: airflow.exponent,
    leakAirChangesPerHour: airflow.leakPerHour,
    radiatorWatts: (1000 * heatingKilowatts(warmth, volumeM3)) / CONVECTIVE_SHARE,
    airJoulesPerK,
    airToMassWattsPerK,
    massJoulesPerK: airToMassWattsPerK * massHours * 3600,
  };
  const ppmPerHourEach = (1e6 * 3600 * typical.personCo2M3PerSecond) / volumeM3;
  return {
    physics,
    peopleAt: (minuteOfDay) => (habitAt(habits, minuteOfDay) ?? habits.usualPpmPerHour) / ppmPerHourEach,
  };
}
