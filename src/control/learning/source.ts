import { clamp } from '../../common/numbers.ts';
import * as fitted from '../fitted.ts';
import { OUTDOOR_PPM } from './airflow.ts';

const INITIAL_STD_DEV_PPM = 15;
const MAX_PPM_PER_HOUR = 10_000;

/** A Kalman filter's view of the CO2 at the sensor, and of how fast people are adding to it. */
export interface Source {
  co2Ppm: number;
  ppmPerHour: number;
  co2Variance: number;
  covariance: number;
  variance: number;
}

export function firstSource(co2Ppm: number, ppmPerHour: number, usualPpmPerHour: number): Source {
  return {
    co2Ppm,
    ppmPerHour,
    co2Variance: INITIAL_STD_DEV_PPM ** 2,
    covariance: 0,
    variance: (usualPpmPerHour / 2) ** 2,
  };
}

/** `stdDevPpmPerHour` is new doubt about the source, which must absorb any error in the airflow after a move. */
export function advanceSource(
  source: Source,
  hours: number,
  airPerHour: number,
  usualPpmPerHour: number,
  stdDevPpmPerHour: number,
): Source {
  const kept = Math.exp(-airPerHour * hours);
  const gain = (1 - kept) / airPerHour;
  const excessPpm = source.co2Ppm - OUTDOOR_PPM;
  const variance =
    source.variance + (fitted.SOURCE_DRIFT_SHARE * usualPpmPerHour) ** 2 * hours + stdDevPpmPerHour ** 2;
  return {
    co2Ppm: OUTDOOR_PPM + kept * excessPpm + gain * source.ppmPerHour,
    ppmPerHour: source.ppmPerHour,
    co2Variance:
      kept * kept * source.co2Variance +
      2 * kept * gain * source.covariance +
      gain * gain * variance +
      (fitted.AIRFLOW_NOISE_SHARE * airPerHour * excessPpm) ** 2 * hours,
    covariance: kept * source.covariance + gain * variance,
    variance,
  };
}

/** Weighs two stories, that the same people are still there and that some came or went, by how well each fits. */
export function correctSource(
  source: Source,
  readingPpm: number,
  sinceHours: number,
  usualPpmPerHour: number,
  noisePpm: number,
): Source {
  const jumpVariance = (fitted.SOURCE_JUMP_SHARE * usualPpmPerHour) ** 2;
  const workedHours = clamp(sinceHours / 2, fitted.JUMP_DELAY_HOURS, 0.1);
  const surprisePpm = readingPpm - source.co2Ppm;
  const steadySpread = source.co2Variance + noisePpm ** 2;
  const jumpSpread = steadySpread + jumpVariance * workedHours ** 2;
  const oddsAgainst =
    (Math.sqrt(jumpSpread / steadySpread) *
      Math.exp((surprisePpm ** 2 / 2) * (1 / jumpSpread - 1 / steadySpread))) /
    (fitted.SOURCE_JUMPS_PER_HOUR * sinceHours + 1e-6);
  const added = jumpVariance / (1 + oddsAgainst);

  const co2Variance = source.co2Variance + added * workedHours ** 2;
  const covariance = source.covariance + added * workedHours;
  const spread = co2Variance + noisePpm ** 2;
  const co2Ppm = source.co2Ppm + (co2Variance / spread) * surprisePpm;
  return {
    // No model outranks the sensor by much.
    co2Ppm: clamp(co2Ppm, readingPpm - 3 * noisePpm, readingPpm + 3 * noisePpm),
    ppmPerHour: clamp(source.ppmPerHour + (covariance / spread) * surprisePpm, 0, MAX_PPM_PER_HOUR),
    co2Variance: co2Variance * (1 - co2Variance / spread),
    covariance: covariance * (1 - co2Variance / spread),
    variance: source.variance + added - covariance ** 2 / spread,
  };
}
