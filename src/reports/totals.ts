import { increment } from '../common/collections.ts';
import type { Cause } from './causes.ts';
import type { Standard } from './standards.ts';

/** Sums, counts and extremes only, so that those of several rooms, periods or gateways add up exactly. */
export interface Totals {
  /** These describe every reading as recorded, in use or not. */
  readings: number;
  sumPpm: number;
  minPpm: number;
  maxPpm: number;
  firstMs: number;
  lastMs: number;
  /** Measured or not. The times below are parts of it. */
  inUseMs: number;
  msByBand: number[];
  msAbove: { 1000: number; 1500: number };
  msByCause: Partial<Record<Cause, number>>;
  /** How many decays gave each rate, in hundredths of an air change an hour. */
  decays: Record<number, number>;
}

/** The extremes start finite, so that they survive JSON. */
export function noTotals({ bands }: Standard): Totals {
  return {
    readings: 0,
    sumPpm: 0,
    minPpm: Number.MAX_VALUE,
    maxPpm: -Number.MAX_VALUE,
    firstMs: Number.MAX_VALUE,
    lastMs: -Number.MAX_VALUE,
    inUseMs: 0,
    msByBand: bands.map(() => 0),
    msAbove: { 1000: 0, 1500: 0 },
    msByCause: {},
    decays: {},
  };
}

/** Both must have been counted under one standard. */
export function mergeTotals(a: Totals, b: Totals): Totals {
  return {
    readings: a.readings + b.readings,
    sumPpm: a.sumPpm + b.sumPpm,
    minPpm: Math.min(a.minPpm, b.minPpm),
    maxPpm: Math.max(a.maxPpm, b.maxPpm),
    firstMs: Math.min(a.firstMs, b.firstMs),
    lastMs: Math.max(a.lastMs, b.lastMs),
    inUseMs: a.inUseMs + b.inUseMs,
    msByBand: a.msByBand.map((ms, band) => ms + (b.msByBand[band] ?? 0)),
    msAbove: addedByKey(a.msAbove, b.msAbove),
    msByCause: addedByKey(a.msByCause, b.msByCause),
    decays: addedByKey(a.decays, b.decays),
  };
}

function addedByKey<Sums extends Partial<Record<string, number>>>(a: Sums, b: Sums): Sums {
  const sums = { ...a };
  for (const [key, amount = 0] of Object.entries(b)) increment(sums, key, amount);
  return sums;
}

export function sumOf(amounts: number[]): number {
  return amounts.reduce((sum, amount) => sum + amount, 0);
}
