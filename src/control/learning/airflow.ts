import { clamp } from '../../common/numbers.ts';
import * as fitted from '../fitted.ts';
import {
  type AirflowFactors,
  FAN_SHARES,
  FORGETTING_FACTOR,
  isNarrowed,
  learnFactor,
  NO_FACTORS,
  UPDATES_PER_OBSERVATION,
  WIND_EFFECTS,
} from './airflow-factors.ts';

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
/** A fan or a wind that carries off less than this teaches nothing. */
const MIN_FACTOR_PPM_PER_HOUR = 20;

/** A value for each exponent. `map` would start a list of whole numbers, and convert it at every decision. */
export function byExponent(valueAt: (row: number) => number): readonly number[] {
  const values = EXPONENTS.slice();
  for (let row = 0; row < values.length; row += 1) values[row] = valueAt(row);
  return values;
}

export const NOTHING_BY_EXPONENT = byExponent(() => 0);

/** What a room has learned of its window, its fan and its leaks. */
export interface Airflow extends AirflowFactors {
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
  ...NO_FACTORS,
};

/** How hard warmth and wind push air through an opening, against a mild day's 12 K and 3.5 m/s. `windward` is the logarithm of the wind's gain. */
export function weatherDrive(
  indoorC: number | undefined,
  outdoorC: number | undefined,
  windMetresPerSecond = DEFAULT_WIND_METRES_PER_SECOND,
  windward = 0,
): number {
  const differenceK = outdoorC === undefined ? 12 : Math.abs((indoorC ?? 20) - outdoorC);
  return Math.sqrt(0.17 + (0.63 * differenceK) / 12 + windPressure(windMetresPerSecond, windward));
}

/** The wind's part in the square of the drive. */
export function windPressure(windMetresPerSecond: number, windward: number): number {
  return (
    0.2 *
    (windMetresPerSecond / DEFAULT_WIND_METRES_PER_SECOND) ** 2 *
    (windward === 0 ? 1 : Math.exp(windward))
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
  /** What the fan would have carried off at its rated flow. */
  fannedPpmPerHour: number;
  /** What the window would have carried off besides, for each unit more of `windEffect`. */
  windwardPpmPerHour: number;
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
  const scale = scaleFor(typicalPpmPerHour);
  const misfits = airflow.misfits.slice();
  const gainChange = after.gainPpmPerHour - before.gainPpmPerHour;
  for (let row = 0; row < EXPONENTS.length; row += 1) {
    const carried = after.carriedPpmPerHour[row] ?? 0;
    const carriedChange = carried - (before.carriedPpmPerHour[row] ?? 0);
    for (let column = 0; column < RATES.length; column += 1) {
      const rate = RATES[column] ?? 0;
      const index = row * RATES.length + column;
      misfits[index] =
        (misfits[index] ?? 0) * FORGETTING_FACTOR +
        loss(gainChange + rate * carriedChange, after.gainPpmPerHour + rate * carried, scale);
    }
  }
  const { openPerHour, exponent } = posteriorMean(misfits);
  const { leakPerHour, fanShare, windEffect } = airflow;
  return { openPerHour, exponent, leakPerHour, misfits, fanShare, windEffect };
}

/** The same test of a steady source tells what the fan delivers, and what the wind's direction does. */
export function learnFactors(
  airflow: Airflow,
  before: Balance,
  after: Balance,
  typicalPpmPerHour: number,
): Airflow {
  const scale = scaleFor(typicalPpmPerHour);
  const learn = (
    name: keyof AirflowFactors,
    part: 'fannedPpmPerHour' | 'windwardPpmPerHour',
  ): AirflowFactors[typeof name] => {
    const factor = airflow[name];
    if (Math.max(Math.abs(before[part]), Math.abs(after[part])) < MIN_FACTOR_PPM_PER_HOUR) return factor;
    const [sourceBefore, sourceAfter] = [sourceIn(before, airflow), sourceIn(after, airflow)];
    return learnFactor(name === 'fanShare' ? FAN_SHARES : WIND_EFFECTS, factor, (value) => {
      const source = sourceAfter + (value - factor.mean) * after[part];
      return loss(source - sourceBefore - (value - factor.mean) * before[part], source, scale);
    });
  };
  const fanShare = learn('fanShare', 'fannedPpmPerHour');
  const windEffect = learn('windEffect', 'windwardPpmPerHour');
  return fanShare === airflow.fanShare && windEffect === airflow.windEffect
    ? airflow
    : { ...airflow, fanShare, windEffect };
}

function scaleFor(typicalPpmPerHour: number): number {
  return fitted.STEADY_SOURCE_SHARE * typicalPpmPerHour + fitted.STEADY_SOURCE_PPM_PER_HOUR;
}

function loss(jumpPpmPerHour: number, sourcePpmPerHour: number, scale: number): number {
  return Math.log(1 + (jumpPpmPerHour / scale) ** 2 + (Math.min(0, sourcePpmPerHour) / scale) ** 2);
}

/** The source that a balance implies, for the window as it has been learned. */
function sourceIn(
  { gainPpmPerHour, carriedPpmPerHour }: Balance,
  { openPerHour, exponent }: Airflow,
): number {
  const row = clamp(
    EXPONENTS.findLastIndex((each) => each <= exponent),
    0,
    EXPONENTS.length - 2,
  );
  const [low = 0, high = 1] = EXPONENTS.slice(row);
  const [fromLow = 0, fromHigh = 0] = carriedPpmPerHour.slice(row);
  return gainPpmPerHour + openPerHour * (fromLow + ((fromHigh - fromLow) * (exponent - low)) / (high - low));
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

/** Whether what the room has seen of its window has halved the prior standard deviation. */
export function knowsWindow({ misfits }: Airflow): boolean {
  const logRates = misfits.map((_, index) => LOG_RATES[index % RATES.length] ?? 0);
  return isNarrowed(logRates, PRIORS, misfits);
}

/** Learns from a shut and empty room, whose CO2 can only be leaking away. One step moves the estimate by 2 % at most. */
export function learnLeak(airflow: Airflow, fallPpmPerHour: number, excessPpm: number): Airflow {
  const seenPerHour = fallPpmPerHour / excessPpm;
  const { openPerHour, exponent, leakPerHour, misfits, fanShare, windEffect } = airflow;
  const learnedPerHour = leakPerHour * (1 + 0.02 * clamp(seenPerHour / leakPerHour - 1, -1, 1));
  return {
    openPerHour,
    exponent,
    leakPerHour: clamp(learnedPerHour, 0.02, 3),
    misfits,
    fanShare,
    windEffect,
  };
}
