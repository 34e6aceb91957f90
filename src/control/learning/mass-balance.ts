import { HOUR_MS } from '../../time/clock.ts';
import * as fitted from '../fitted.ts';
import { type Balance, byExponent, NOTHING_BY_EXPONENT, OUTDOOR_PPM } from './airflow.ts';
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
}

export function initialMassBalance(reading: Co2Reading): MassBalance {
  const balance = { gainPpmPerHour: 0, carriedPpmPerHour: NOTHING_BY_EXPONENT };
  return { updatedAt: reading, excessPpm: 0, balance, shareHours: NOTHING_BY_EXPONENT };
}

export function integrateAirflow(
  { updatedAt, excessPpm, balance, shareHours }: MassBalance,
  { shares: before }: LaggedAirflow,
  { shares: after }: LaggedAirflow,
  hours: number,
): MassBalance {
  const summed = byExponent(
    (row) => (shareHours[row] as number) + (((before[row] as number) + (after[row] as number)) / 2) * hours,
  );
  return { updatedAt, excessPpm, balance, shareHours: summed };
}

/** Blends the slope up to a new reading into the balance. `knownPerHour` is the air through leaks and a fan. */
export function updateMassBalance(
  { updatedAt, balance, shareHours }: MassBalance,
  reading: Co2Reading,
  knownPerHour: number,
): MassBalance {
  const hours = (reading.atMs - updatedAt.atMs) / HOUR_MS;
  const excessPpm = (reading.ppm + updatedAt.ppm) / 2 - OUTDOOR_PPM;
  const gain = (reading.ppm - updatedAt.ppm) / hours + knownPerHour * excessPpm;
  const weight = approach(hours, fitted.BALANCE_SMOOTHING_HOURS);
  const gainPpmPerHour = balance.gainPpmPerHour + weight * (gain - balance.gainPpmPerHour);
  const isShut = shareHours === NOTHING_BY_EXPONENT && !isAiring(balance);
  const carriedPpmPerHour = isShut
    ? NOTHING_BY_EXPONENT
    : byExponent((row) => {
        const carried = balance.carriedPpmPerHour[row] as number;
        return carried + weight * (((shareHours[row] as number) / hours) * excessPpm - carried);
      });
  const blended = { gainPpmPerHour, carriedPpmPerHour };
  return { updatedAt: reading, excessPpm, balance: blended, shareHours: NOTHING_BY_EXPONENT };
}

export function isAiring({ carriedPpmPerHour }: Balance): boolean {
  return Math.abs(carriedPpmPerHour[0] as number) > MIN_CARRIED_PPM_PER_HOUR;
}
