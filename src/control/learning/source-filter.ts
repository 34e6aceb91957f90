import { clamp } from '../../common/numbers.ts';
import * as fitted from '../fitted.ts';
import { OUTDOOR_PPM } from './airflow.ts';

const INITIAL_STD_DEV_PPM = 15;
/** A physical bound: a faulty reading must not imply more people than a room could hold. */
const MAX_PPM_PER_HOUR = 10_000;

/** A Kalman filter's estimate of the CO2 at the sensor, and of how fast people are adding to it. */
export interface SourceEstimate {
  co2Ppm: number;
  ppmPerHour: number;
  co2Variance: number;
  covariance: number;
  /** The variance of `ppmPerHour`. */
  variance: number;
}

export function initialSource(co2Ppm: number, ppmPerHour: number, typicalPpmPerHour: number): SourceEstimate {
  return {
    co2Ppm,
    ppmPerHour,
    co2Variance: INITIAL_STD_DEV_PPM ** 2,
    covariance: 0,
    variance: (typicalPpmPerHour / 2) ** 2,
  };
}

/**
 * The prediction step. `stdDevPpmPerHour` is extra process noise in the source, which must absorb any error
 * in the airflow after a move.
 */
export function predictSource(
  source: SourceEstimate,
  hours: number,
  airPerHour: number,
  typicalPpmPerHour: number,
  stdDevPpmPerHour: number,
): SourceEstimate {
  const decay = Math.exp(-airPerHour * hours);
  const inputGain = (1 - decay) / airPerHour;
  const excessPpm = source.co2Ppm - OUTDOOR_PPM;
  const variance =
    source.variance + (fitted.SOURCE_DRIFT_SHARE * typicalPpmPerHour) ** 2 * hours + stdDevPpmPerHour ** 2;
  return {
    co2Ppm: OUTDOOR_PPM + decay * excessPpm + inputGain * source.ppmPerHour,
    ppmPerHour: source.ppmPerHour,
    co2Variance:
      decay * decay * source.co2Variance +
      2 * decay * inputGain * source.covariance +
      inputGain * inputGain * variance +
      (fitted.AIRFLOW_NOISE_SHARE * airPerHour * excessPpm) ** 2 * hours,
    covariance: decay * source.covariance + inputGain * variance,
    variance,
  };
}

/**
 * The correction step. It weighs two hypotheses by their likelihood: that the same people are still there,
 * and that some came or went.
 */
export function correctSource(
  source: SourceEstimate,
  readingPpm: number,
  sinceHours: number,
  typicalPpmPerHour: number,
  noisePpm: number,
): SourceEstimate {
  const jumpVariance = (fitted.SOURCE_JUMP_SHARE * typicalPpmPerHour) ** 2;
  const jumpAgeHours = clamp(sinceHours / 2, fitted.JUMP_DELAY_HOURS, 0.1);
  const innovationPpm = readingPpm - source.co2Ppm;
  const varianceIfSteady = source.co2Variance + noisePpm ** 2;
  const varianceIfJump = varianceIfSteady + jumpVariance * jumpAgeHours ** 2;
  const oddsAgainst =
    (Math.sqrt(varianceIfJump / varianceIfSteady) *
      Math.exp((innovationPpm ** 2 / 2) * (1 / varianceIfJump - 1 / varianceIfSteady))) /
    (fitted.SOURCE_JUMPS_PER_HOUR * sinceHours + 1e-6);
  const addedVariance = jumpVariance / (1 + oddsAgainst);

  const co2Variance = source.co2Variance + addedVariance * jumpAgeHours ** 2;
  const covariance = source.covariance + addedVariance * jumpAgeHours;
  const innovationVariance = co2Variance + noisePpm ** 2;
  const co2Ppm = source.co2Ppm + (co2Variance / innovationVariance) * innovationPpm;
  return {
    // No model outranks the sensor by much.
    co2Ppm: clamp(co2Ppm, readingPpm - 3 * noisePpm, readingPpm + 3 * noisePpm),
    ppmPerHour: clamp(
      source.ppmPerHour + (covariance / innovationVariance) * innovationPpm,
      0,
      MAX_PPM_PER_HOUR,
    ),
    co2Variance: co2Variance * (1 - co2Variance / innovationVariance),
    covariance: covariance * (1 - co2Variance / innovationVariance),
    variance: source.variance + addedVariance - covariance ** 2 / innovationVariance,
  };
}
