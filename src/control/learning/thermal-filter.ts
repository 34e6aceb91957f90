import { clamp } from '../../common/numbers.ts';
import * as fitted from '../fitted.ts';
import {
  copyOf,
  settlingPerHour,
  stepHeat,
  type ThermalInputs,
  type ThermalModel,
  type ThermalState,
} from './thermal-model.ts';

/** A surprise beyond this many deviations is a fault or a sunbeam, and teaches no more than a large one. */
const MAX_DEVIATIONS = 3;

const DEFAULT_WARMTH: ThermalModel = {
  quickHeat: 4,
  slowHeat: 4,
  lightMass: 1,
  heavyMass: 1,
  envelope: 0.1,
  airing: 0.2,
  people: 1,
  steady: 0,
};

/** Each unknown starts as usual, give or take `doubt`, may wander so far in an hour, and keeps within bounds. */
const UNKNOWNS = [
  { name: 'quickHeat', stdDev: 5, processNoise: 0.03, lowest: 0.05, highest: 80 },
  { name: 'slowHeat', stdDev: 5, processNoise: 0.03, lowest: 0.05, highest: 80 },
  { name: 'lightMass', stdDev: 1, processNoise: 0.005, lowest: 0, highest: 8 },
  { name: 'heavyMass', stdDev: 1, processNoise: 0.005, lowest: 0.02, highest: 8 },
  { name: 'envelope', stdDev: 0.1, processNoise: 0.001, lowest: 0, highest: 2 },
  { name: 'airing', stdDev: 0.12, processNoise: 0.005, lowest: 0.01, highest: 1.5 },
  { name: 'people', stdDev: 0.6, processNoise: 0.005, lowest: 0, highest: 5 },
  { name: 'steady', stdDev: 0.5, processNoise: 0.05, lowest: -15, highest: 15 },
  { name: 'passing', stdDev: 2, processNoise: 0.75, lowest: -30, highest: 30 },
] as const;

type Unknown = (typeof UNKNOWNS)[number];

const PASSING = UNKNOWNS.length - 1;
/** The filter's state is the unknowns, and then the air's temperature. */
const AIR = UNKNOWNS.length;
const SIZE = UNKNOWNS.length + 1;

export interface ThermalFit {
  warmth: ThermalModel;
  /** Of the filter's state, row by row. */
  covariances: readonly number[];
}

/** How the predicted temperature has come to depend on each part of the state, since the last lesson. */
export type Jacobian = readonly number[];

export interface Prediction {
  heat: ThermalState;
  jacobian: Jacobian;
}

export const INITIAL_JACOBIAN: Jacobian = [...UNKNOWNS.map(() => 0), 1];

export const DEFAULT_FIT: ThermalFit = {
  warmth: DEFAULT_WARMTH,
  covariances: Array.from({ length: SIZE * SIZE }, (_, index) =>
    index % (SIZE + 1) === 0 ? (UNKNOWNS[index % SIZE]?.stdDev ?? 1) ** 2 : 0,
  ),
};

/** Whether the room has seen its heating at work enough to have halved its first doubt. */
export function knowsHeating({ covariances }: ThermalFit): boolean {
  return (covariances[0] as number) < (unknownAt(0).stdDev / 2) ** 2;
}

function unknownAt(index: number): Unknown {
  return UNKNOWNS[index] as Unknown;
}

export function predict(
  warmth: ThermalModel,
  { heat: before, jacobian }: Prediction,
  influences: ThermalInputs,
  hours: number,
): Prediction {
  const heat = copyOf(before);
  const actingHours = stepHeat(warmth, heat, influences, hours);
  const kept = 1 - settlingPerHour(warmth, influences.airPerHour) * actingHours;
  const outdoorK = influences.outdoorC - before.airC;
  const pulls = [
    (before.quickHeat + heat.quickHeat) / 2,
    (before.slowHeat + heat.slowHeat) / 2,
    before.lightMassC - before.airC,
    before.heavyMassC - before.airC,
    outdoorK,
    influences.airPerHour * outdoorK,
    influences.sourcePpmPerHour / 1000,
    1,
    1,
    0,
  ];
  for (let index = 0; index < SIZE; index += 1) {
    pulls[index] = (jacobian[index] as number) * kept + (pulls[index] as number) * actingHours;
  }
  return { heat, jacobian: pulls };
}

/** One step of a Kalman filter over the temperature and the room's coefficients together. */
export function correct(
  fit: ThermalFit,
  { heat, jacobian }: Prediction,
  readingC: number,
  hours: number,
): { fit: ThermalFit; heat: ThermalState } {
  const covariances = loosened(fit.covariances, hours);
  const withAir = covariancesWithAir(covariances, jacobian, hours);
  const spread = (withAir[AIR] as number) + fitted.THERMOMETER_NOISE_K ** 2;
  // Rounding over years, or a gap in the readings, could leave the filter with no valid doubt at all.
  if (!(spread > 0))
    return { fit: { ...fit, covariances: DEFAULT_FIT.covariances }, heat: copyOf(heat, readingC) };
  tighten(covariances, withAir, spread, Math.exp(-hours / fitted.DISTURBANCE_HOURS));

  const surpriseK = readingC - heat.airC;
  const maxK = MAX_DEVIATIONS * Math.sqrt(spread);
  const lessonK = clamp(surpriseK, -maxK, maxK);
  const learned = (index: number, value: number): number => {
    const { lowest, highest } = unknownAt(index);
    return clamp(value + ((withAir[index] as number) / spread) * lessonK, lowest, highest);
  };
  const before = fit.warmth;
  const warmth = {
    quickHeat: learned(0, before.quickHeat),
    slowHeat: learned(1, before.slowHeat),
    lightMass: learned(2, before.lightMass),
    heavyMass: learned(3, before.heavyMass),
    envelope: learned(4, before.envelope),
    airing: learned(5, before.airing),
    people: learned(6, before.people),
    steady: learned(7, before.steady),
  };
  const airC = readingC - (fitted.THERMOMETER_NOISE_K ** 2 / spread) * lessonK;
  return { fit: { warmth, covariances }, heat: copyOf(heat, airC, learned(PASSING, heat.passing)) };
}

/** Doubt stops growing where it began, so a summer without heating cannot wind it up. */
function loosened(before: readonly number[], hours: number): number[] {
  const covariances = before.slice();
  for (let index = 0; index < AIR; index += 1) {
    const { processNoise, stdDev } = unknownAt(index);
    const variance = covariances[index * (SIZE + 1)] as number;
    if (variance < stdDev ** 2) covariances[index * (SIZE + 1)] = variance + processNoise ** 2 * hours;
  }
  return covariances;
}

function covariancesWithAir(covariances: number[], jacobian: Jacobian, hours: number): number[] {
  let airVariance = fitted.AIR_PROCESS_NOISE_K ** 2 * hours;
  const withAir = jacobian.slice();
  for (let row = 0; row < SIZE; row += 1) {
    let sum = 0;
    for (let column = 0; column < SIZE; column += 1) {
      sum += (covariances[row * SIZE + column] as number) * (jacobian[column] as number);
    }
    airVariance += sum * (jacobian[row] as number);
    withAir[row] = sum;
  }
  withAir[AIR] = airVariance;
  return withAir;
}

function tighten(covariances: number[], withAir: number[], spread: number, passingKept: number): void {
  for (let row = 0; row < SIZE; row += 1) {
    const gain = (withAir[row] as number) / spread;
    const rowKept = row === PASSING ? passingKept : 1;
    for (let column = 0; column <= row; column += 1) {
      const shared = withAir[column] as number;
      const prior = row === AIR ? shared : (covariances[row * SIZE + column] as number);
      const covariance = (prior - gain * shared) * (column === PASSING ? rowKept * passingKept : rowKept);
      covariances[row * SIZE + column] = covariance;
      covariances[column * SIZE + row] = covariance;
    }
  }
}
