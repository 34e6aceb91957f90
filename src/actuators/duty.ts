import { MINUTE_MS } from '../time/clock.ts';

/** Makers state a motor's duty as a share of this. */
const PERIOD_MS = 10 * MINUTE_MS;

/** A motor's recent runs, against the share of the time that it may run without overheating. */
export class Duty {
  /** Newest first. */
  private runs: { lengthMs: number; endMs: number }[] = [];

  constructor(private readonly percent: number) {}

  note(startMs: number, endMs: number): void {
    const recent = this.runs.filter((run) => run.endMs > endMs - PERIOD_MS);
    this.runs = [{ lengthMs: endMs - startMs, endMs }, ...recent];
  }

  /** From when `runMs` more will fit. A run that never could is allowed once the motor has fully rested. */
  fitsAtMs(runMs: number): number {
    let spareMs = Math.max(0, (PERIOD_MS * this.percent) / 100 - runMs);
    for (const { lengthMs, endMs } of this.runs) {
      if (lengthMs > spareMs) return endMs - spareMs + PERIOD_MS;
      spareMs -= lengthMs;
    }
    return Number.NEGATIVE_INFINITY;
  }
}
