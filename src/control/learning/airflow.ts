import { clamp } from '../../common/numbers.ts';
import * as fitted from '../fitted.ts';

/** The CO2 of outdoor air, a physical value. */
export const OUTDOOR_PPM = 420;
/** This weather is assumed when no sensor says otherwise. */
export const DEFAULT_OUTDOOR_C = 8;
const DEFAULT_WIND_METRES_PER_SECOND = 3.5;

/** Candidates for the fully open window's air changes per hour: 0.6 to 58, each 1.33 times the last. */
const RATES = Array.from({ length: 17 }, (_, index) => 0.6 * 1.33 ** index);
/** Candidates for how airflow grows with position: as its power. */
export const EXPONENTS = [0.5, 0.75, 1, 1.3, 1.7];
const DEFAULT_RATE = 6;
/** The weights of the log-normal priors, which are centred on the defaults. */
const RATE_PRIOR = 0.3;
const EXPONENT_PRIOR = 1;
const FORGETTING_FACTOR = 1 - 0.0025;
/** Updates overlap, so each counts for less than one independent observation. */
const UPDATES_PER_OBSERVATION = 2;

/** A value for each exponent. `map` would start a list of whole numbers, and convert it at every decision. */
export function byExponent(valueAt: (row: number) => number): readonly number[] {
  const values = EXPONENTS.slice();
  for (let row = 0; row < values.length; row += 1) values[row] = valueAt(row);
  return values;
}

export const NOTHING_BY_EXPONENT = byExponent(() => 0);

/** What a room has learned of its window and its leaks. */
export interface Airflow {
  /** Air changes per hour through the fully open window, at 12 K and 3.5 m/s. */
  openPerHour: number;
  /** Airflow grows as the position to this power. */
  exponent: number;
  leakPerHour: number;
  /** Each candidate's accumulated loss, by exponent and then by rate. */
  misfits: readonly number[];
}

export const DEFAULT_AIRFLOW: Airflow = {
  openPerHour: DEFAULT_RATE,
  exponent: 1,
  leakPerHour: 0.25,
  misfits: EXPONENTS.flatMap(() => RATES.map(() => 0)),
};

/** How hard warmth and wind push air through an opening, against a mild day's 12 K and 3.5 m/s. */
export function weatherDrive(
  indoorC: number | undefined,
  outdoorC: number | undefined,
  windMetresPerSecond = DEFAULT_WIND_METRES_PER_SECOND,
): number {
  const differenceK = outdoorC === undefined ? 12 : Math.abs((indoorC ?? 20) - outdoorC);
  return Math.sqrt(
    0.17 + (0.63 * differenceK) / 12 + 0.2 * (windMetresPerSecond / DEFAULT_WIND_METRES_PER_SECOND) ** 2,
  );
}

export function windowPerHour({ openPerHour, exponent }: Airflow, opening: number, drive: number): number {
  return opening === 0 ? 0 : openPerHour * opening ** exponent * drive;
}

/** The CO2 balance over some minutes: the source is `gain` plus the window's rate times `carried`. */
export interface Balance {
  /** The rise of CO2, with what leaks and a fan took away added back. */
  gainPpmPerHour: number;
  /** For each exponent, what a window of one air change per hour would have carried off. */
  carriedPpmPerHour: readonly number[];
}

/**
 * People and airflow cannot be told apart at any one moment. But a head count mostly stays the same from
 * one ten minutes to the next, and is never negative, so the true airflow is the candidate that implies the
 * steadiest source. The loss is Cauchy's, which grows only as a logarithm, so comings, goings and faults teach little.
 */
export function learnAirflow(
  airflow: Airflow,
  before: Balance,
  after: Balance,
  typicalPpmPerHour: number,
): Airflow {
  const scale = fitted.STEADY_SOURCE_SHARE * typicalPpmPerHour + fitted.STEADY_SOURCE_PPM_PER_HOUR;
  const misfits = airflow.misfits.slice();
  const gainChange = after.gainPpmPerHour - before.gainPpmPerHour;
  for (let row = 0; row < EXPONENTS.length; row += 1) {
    const carried = after.carriedPpmPerHour[row] ?? 0;
    const carriedChange = carried - (before.carriedPpmPerHour[row] ?? 0);
    for (let column = 0; column < RATES.length; column += 1) {
      const rate = RATES[column] ?? 0;
      const jump = (gainChange + rate * carriedChange) / scale;
      const negative = Math.min(0, after.gainPpmPerHour + rate * carried) / scale;
      const index = row * RATES.length + column;
      misfits[index] =
        (misfits[index] ?? 0) * FORGETTING_FACTOR + Math.log(1 + jump * jump + negative * negative);
    }
  }
  const { openPerHour, exponent } = posteriorMean(misfits);
  return { openPerHour, exponent, leakPerHour: airflow.leakPerHour, misfits };
}

const PRIORS = EXPONENTS.flatMap((exponent) =>
  RATES.map(
    (rate) => RATE_PRIOR * Math.log(rate / DEFAULT_RATE) ** 2 + EXPONENT_PRIOR * Math.log(exponent) ** 2,
  ),
);
const LOG_RATES = RATES.map(Math.log);

/** The posterior mean of the candidates, which may fall between the grid's points. */
function posteriorMean(misfits: readonly number[]): Pick<Airflow, 'openPerHour' | 'exponent'> {
  const costAt = (index: number): number =>
    (misfits[index] ?? 0) / UPDATES_PER_OBSERVATION + (PRIORS[index] ?? 0);
  let minCost = Number.POSITIVE_INFINITY;
  for (let index = 0; index < misfits.length; index += 1) minCost = Math.min(minCost, costAt(index));
  let weights = 0;
  let logRate = 0;
  let exponent = 0;
  for (let index = 0; index < misfits.length; index += 1) {
    const extraCost = costAt(index) - minCost;
    if (extraCost > 8) continue;
    const weight = Math.exp(-extraCost);
    weights += weight;
    logRate += weight * (LOG_RATES[index % RATES.length] ?? 0);
    exponent += weight * (EXPONENTS[Math.floor(index / RATES.length)] ?? 1);
  }
  return { openPerHour: Math.exp(logRate / weights), exponent: exponent / weights };
}

/** Learns from a shut and empty room, whose CO2 can only be leaking away. One step moves the estimate by 2 % at most. */
export function learnLeak(airflow: Airflow, fallPpmPerHour: number, excessPpm: number): Airflow {
  const seenPerHour = fallPpmPerHour / excessPpm;
  const { openPerHour, exponent, leakPerHour, misfits } = airflow;
  const learnedPerHour = leakPerHour * (1 + 0.02 * clamp(seenPerHour / leakPerHour - 1, -1, 1));
  return { openPerHour, exponent, leakPerHour: clamp(learnedPerHour, 0.02, 3), misfits };
}
