import { MINUTE_MS } from '../time/clock.ts';
import type { Cause } from './causes.ts';

/** A school year has a few hundred. Past this the shortest are counted, and not listed. */
const MAX_LISTED = 1000;
/** CO2 that hovers at the limit makes one exceedance, not many. */
const MAX_DIP_MS = 5 * MINUTE_MS;

export interface Exceedance {
  fromMs: number;
  toMs: number;
  overMs: number;
  peakPpm: number;
  cause: Cause | undefined;
}

/** Joins moments over the limit into stretches, each with one cause. */
export class Exceedances {
  count = 0;
  private kept: Exceedance[] = [];
  private open: Exceedance | undefined;

  add(fromMs: number, toMs: number, ppm: number, cause: Cause | undefined): void {
    const { open } = this;
    if (open && open.cause === cause && fromMs >= open.toMs && fromMs - open.toMs <= MAX_DIP_MS) {
      open.toMs = toMs;
      open.overMs += toMs - fromMs;
      open.peakPpm = Math.max(open.peakPpm, ppm);
      return;
    }
    if (this.kept.length >= 2 * MAX_LISTED) this.kept = this.longest();
    this.open = { fromMs, toMs, overMs: toMs - fromMs, peakPpm: ppm, cause };
    this.kept.push(this.open);
    this.count += 1;
  }

  /** Lists the longest exceedances, in order. */
  longest(count = MAX_LISTED): Exceedance[] {
    return this.kept.toSorted((a, b) => b.overMs - a.overMs).slice(0, count);
  }
}
