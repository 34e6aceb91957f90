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

/** An innovation beyond this many standard deviations is a fault or a sunbeam, and teaches no more than a large one. */
const MAX_INNOVATION_STD_DEVS = 3;

const DEFAULT_MODEL: ThermalModel = {
  quickHeat: 4,
  slowHeat: 4,
  lightMass: 1,
  heavyMass: 1,
  envelope: 0.1,
  airing: 0.2,
  people: 1,
  steady: 0,
  quickSun: 2,
  slowSun: 6,
};

/** Each parameter has a prior standard deviation, a process noise over one hour, and physical bounds. */
const PARAMETERS = [
  { name: 'quickHeat', stdDev: 5, processNoise: 0.03, min: 0.05, max: 80 },
  { name: 'slowHeat', stdDev: 5, processNoise: 0.03, min: 0.05, max: 80 },
  { name: 'lightMass', stdDev: 1, processNoise: 0.005, min: 0, max: 8 },
  { name: 'heavyMass', stdDev: 1, processNoise: 0.005, min: 0.02, max: 8 },
  { name: 'envelope', stdDev: 0.1, processNoise: 0.001, min: 0, max: 2 },
  { name: 'airing', stdDev: 0.12, processNoise: 0.005, min: 0.01, max: 1.5 },
  { name: 'people', stdDev: 0.6, processNoise: 0.005, min: 0, max: 5 },
  { name: 'steady', stdDev: 0.5, processNoise: 0.05, min: -15, max: 15 },
  { name: 'quickSun', stdDev: 2, processNoise: 0.01, min: 0, max: 30 },
  { name: 'slowSun', stdDev: 6, processNoise: 0.03, min: 0, max: 80 },
  { name: 'disturbance', stdDev: 2, processNoise: 0.75, min: -30, max: 30 },
] as const;

type Parameter = (typeof PARAMETERS)[number];

const DISTURBANCE = PARAMETERS.length - 1;
/** The filter's state is the parameters, and then the air's temperature. */
const AIR = PARAMETERS.length;
const SIZE = PARAMETERS.length + 1;

export interface ThermalFit {
  warmth: ThermalModel;
  /** The covariance matrix of the filter's state, row by row. */
  covariances: readonly number[];
}

/** How the predicted temperature has come to depend on each part of the state, since the last correction. */
export type Jacobian = readonly number[];

export interface Prediction {
  heat: ThermalState;
  jacobian: Jacobian;
}

export const INITIAL_JACOBIAN: Jacobian = [...PARAMETERS.map(() => 0), 1];

export const DEFAULT_FIT: ThermalFit = {
  warmth: DEFAULT_MODEL,
  covariances: Array.from({ length: SIZE * SIZE }, (_, index) =>
    index % (SIZE + 1) === 0 ? (PARAMETERS[index % SIZE]?.stdDev ?? 1) ** 2 : 0,
  ),
};

/** Earlier releases saved a filter with no sun in it, whose other parameters had the same order. */
export function withSun({ warmth, covariances }: ThermalFit): ThermalFit {
  const sunless = [...PARAMETERS.map(({ name }) => name), 'air'].flatMap((name, index) =>
    name.endsWith('Sun') ? [] : [index],
  );
  if (covariances?.length !== sunless.length ** 2) return { warmth, covariances };
  const widened = DEFAULT_FIT.covariances.slice();
  for (const [row, from] of sunless.entries())
    for (const [column, to] of sunless.entries())
      widened[from * SIZE + to] = covariances[row * sunless.length + column] as number;
  return {
    warmth: { ...warmth, quickSun: DEFAULT_MODEL.quickSun, slowSun: DEFAULT_MODEL.slowSun },
    covariances: widened,
  };
}

/** Whether the room has seen its heating at work enough to have halved the prior standard deviation. */
export function knowsHeating({ covariances }: ThermalFit): boolean {
  return (covariances[0] as number) < (parameterAt(0).stdDev / 2) ** 2;
}

/** The same test, for the heat that the sun brings. */
export function knowsSun({ covariances }: ThermalFit): boolean {
  const index = PARAMETERS.findIndex(({ name }) => name === 'quickSun');
  return (covariances[index * (SIZE + 1)] as number) < (parameterAt(index).stdDev / 2) ** 2;
}

function parameterAt(index: number): Parameter {
  return PARAMETERS[index] as Parameter;
}

/** The prediction step of an extended Kalman filter over the temperature and the room's parameters together. */
export function predict(
  warmth: ThermalModel,
  { heat: before, jacobian }: Prediction,
  inputs: ThermalInputs,
  hours: number,
): Prediction {
  const heat = copyOf(before);
  const actingHours = stepHeat(warmth, heat, inputs, hours);
  const decay = 1 - settlingPerHour(warmth, inputs.airPerHour) * actingHours;
  const outdoorK = inputs.outdoorC - before.airC;
  const partials = [
    (before.quickHeat + heat.quickHeat) / 2,
    (before.slowHeat + heat.slowHeat) / 2,
    before.lightMassC - before.airC,
    before.heavyMassC - before.airC,
    outdoorK,
    inputs.airPerHour * outdoorK,
    inputs.sourcePpmPerHour / 1000,
    1,
    inputs.sunKwPerM2,
    before.slowSunKwPerM2,
    1,
    0,
  ];
  for (let index = 0; index < SIZE; index += 1) {
    partials[index] = (jacobian[index] as number) * decay + (partials[index] as number) * actingHours;
  }
  return { heat, jacobian: partials };
}

/** The filter's correction step. */
export function correct(
  fit: ThermalFit,
  { heat, jacobian }: Prediction,
  readingC: number,
  hours: number,
): { fit: ThermalFit; heat: ThermalState } {
  const covariances = withProcessNoise(fit.covariances, hours);
  const airCovariances = covariancesWithAir(covariances, jacobian, hours);
  const innovationVariance = (airCovariances[AIR] as number) + fitted.THERMOMETER_NOISE_K ** 2;
  // Rounding over years, or a gap in the readings, could leave the filter with no valid covariance.
  if (!(innovationVariance > 0))
    return { fit: { ...fit, covariances: DEFAULT_FIT.covariances }, heat: copyOf(heat, readingC) };
  correctCovariances(
    covariances,
    airCovariances,
    innovationVariance,
    Math.exp(-hours / fitted.DISTURBANCE_HOURS),
  );

  const innovationK = readingC - heat.airC;
  const maxK = MAX_INNOVATION_STD_DEVS * Math.sqrt(innovationVariance);
  const clippedK = clamp(innovationK, -maxK, maxK);
  const corrected = (index: number, value: number): number => {
    const { min, max } = parameterAt(index);
    return clamp(value + ((airCovariances[index] as number) / innovationVariance) * clippedK, min, max);
  };
  const before = fit.warmth;
  const warmth = {
    quickHeat: corrected(0, before.quickHeat),
    slowHeat: corrected(1, before.slowHeat),
    lightMass: corrected(2, before.lightMass),
    heavyMass: corrected(3, before.heavyMass),
    envelope: corrected(4, before.envelope),
    airing: corrected(5, before.airing),
    people: corrected(6, before.people),
    steady: corrected(7, before.steady),
    quickSun: corrected(8, before.quickSun),
    slowSun: corrected(9, before.slowSun),
  };
  const airC = readingC - (fitted.THERMOMETER_NOISE_K ** 2 / innovationVariance) * clippedK;
  return { fit: { warmth, covariances }, heat: copyOf(heat, airC, corrected(DISTURBANCE, heat.disturbance)) };
}

/** A variance stops growing at its prior, so a summer without heating cannot wind it up. */
function withProcessNoise(before: readonly number[], hours: number): number[] {
  const covariances = before.slice();
  for (let index = 0; index < AIR; index += 1) {
    const { processNoise, stdDev } = parameterAt(index);
    const variance = covariances[index * (SIZE + 1)] as number;
    if (variance < stdDev ** 2) covariances[index * (SIZE + 1)] = variance + processNoise ** 2 * hours;
  }
  return covariances;
}

function covariancesWithAir(covariances: number[], jacobian: Jacobian, hours: number): number[] {
  let airVariance = fitted.AIR_PROCESS_NOISE_K ** 2 * hours;
  const airCovariances = jacobian.slice();
  for (let row = 0; row < SIZE; row += 1) {
    let sum = 0;
    for (let column = 0; column < SIZE; column += 1) {
      sum += (covariances[row * SIZE + column] as number) * (jacobian[column] as number);
    }
    airVariance += sum * (jacobian[row] as number);
    airCovariances[row] = sum;
  }
  airCovariances[AIR] = airVariance;
  return airCovariances;
}

function correctCovariances(
  covariances: number[],
  airCovariances: number[],
  innovationVariance: number,
  disturbanceDecay: number,
): void {
  for (let row = 0; row < SIZE; row += 1) {
    const gain = (airCovariances[row] as number) / innovationVariance;
    const rowDecay = row === DISTURBANCE ? disturbanceDecay : 1;
    for (let column = 0; column <= row; column += 1) {
      const shared = airCovariances[column] as number;
      const prior = row === AIR ? shared : (covariances[row * SIZE + column] as number);
      const covariance =
        (prior - gain * shared) * (column === DISTURBANCE ? rowDecay * disturbanceDecay : rowDecay);
      covariances[row * SIZE + column] = covariance;
      covariances[column * SIZE + row] = covariance;
    }
  }
}
