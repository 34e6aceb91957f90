import { HOUR_MS } from '../../time/clock.ts';
import * as fitted from '../fitted.ts';
import { type Airflow, type Balance, byExponent, NOTHING_BY_EXPONENT, OUTDOOR_PPM } from './airflow.ts';
import type { LaggedAirflow } from './lagged-airflow.ts';
import { approach } from './thermal-model.ts';

const MIN_CARRIED_PPM_PER_HOUR = 5;

export interface Co2Reading {
  ppm: number;
  atMs: number;
}

/** The running mass balance of a room's CO2, from which its airflow is learned. */
export interface MassBalance {
  /** The reading at which it was last updated, and the mean excess over outdoor air in the stretch up to that. */
  updatedAt: Co2Reading;
  excessPpm: number;
  balance: Balance;
  /** The window's lagged shares, summed over the time since. */
  shareHours: readonly number[];
  /** The air changes since, by the fan at its rated flow and by the window for each unit of `windEffect`. */
  fanChanges: number;
  windwardChanges: number;
}

export function initialMassBalance(reading: Co2Reading): MassBalance {
  const balance = {
    gainPpmPerHour: 0,
    carriedPpmPerHour: NOTHING_BY_EXPONENT,
    fannedPpmPerHour: 0,
    windwardPpmPerHour: 0,
  };
  return {
    updatedAt: reading,
    excessPpm: 0,
    balance,
    shareHours: NOTHING_BY_EXPONENT,
    fanChanges: 0,
    windwardChanges: 0,
  };
}

export function integrateAirflow(
  { updatedAt, excessPpm, balance, shareHours, fanChanges, windwardChanges }: MassBalance,
  { shares: before, ratedFanPerHour: fanBefore }: LaggedAirflow,
  { shares: after, ratedFanPerHour, perHour }: LaggedAirflow,
  windwardShare: number,
  hours: number,
): MassBalance {
  const summed = byExponent(
    (row) => (shareHours[row] as number) + (((before[row] as number) + (after[row] as number)) / 2) * hours,
  );
  return {
    updatedAt,
    excessPpm,
    balance,
    shareHours: summed,
    fanChanges: fanChanges + ((fanBefore + ratedFanPerHour) / 2) * hours,
    windwardChanges: windwardChanges + windwardShare * perHour * hours,
  };
}

/** Blends the slope up to a new reading into the balance. */
export function updateMassBalance(
  { updatedAt, balance, shareHours, fanChanges, windwardChanges }: MassBalance,
  reading: Co2Reading,
  { leakPerHour, fanShare }: Airflow,
): MassBalance {
  const hours = (reading.atMs - updatedAt.atMs) / HOUR_MS;
  const excessPpm = (reading.ppm + updatedAt.ppm) / 2 - OUTDOOR_PPM;
  const gain =
    (reading.ppm - updatedAt.ppm) / hours + (leakPerHour + (fanShare.mean * fanChanges) / hours) * excessPpm;
  const weight = approach(hours, fitted.BALANCE_SMOOTHING_HOURS);
  const gainPpmPerHour = balance.gainPpmPerHour + weight * (gain - balance.gainPpmPerHour);
  const blend = (before: number, changes: number): number =>
    before + weight * ((changes / hours) * excessPpm - before);
  const isShut = shareHours === NOTHING_BY_EXPONENT && !isAiring(balance);
  const carriedPpmPerHour = isShut
    ? NOTHING_BY_EXPONENT
    : byExponent((row) => blend(balance.carriedPpmPerHour[row] as number, shareHours[row] as number));
  const blended = {
    gainPpmPerHour,
    carriedPpmPerHour,
    fannedPpmPerHour: blend(balance.fannedPpmPerHour, fanChanges),
    windwardPpmPerHour: blend(balance.windwardPpmPerHour, windwardChanges),
  };
  return {
    updatedAt: reading,
    excessPpm,
    balance: blended,
    shareHours: NOTHING_BY_EXPONENT,
    fanChanges: 0,
    windwardChanges: 0,
  };
}

export function isAiring({ carriedPpmPerHour }: Balance): boolean {
  return Math.abs(carriedPpmPerHour[0] as number) > MIN_CARRIED_PPM_PER_HOUR;
}
