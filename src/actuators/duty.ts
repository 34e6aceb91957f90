import type { Cell } from '../store/store.ts';
import { type Clock, MINUTE_MS } from '../time/clock.ts';

/** Makers state a motor's duty as a share of this. */
const PERIOD_MS = 10 * MINUTE_MS;

interface Run {
  lengthMs: number;
  endMs: number;
}

export interface DutyCycleParts {
  dutyPercent: number;
  clock: Clock;
  /** The runs are saved so that a restart does not begin the count afresh. A simulated motor needs none. */
  savedRuns?: Cell<[lengthMs: number, endWallMs: number][]> | undefined;
}

/** A motor's recent runs, against the share of the time that it may run without overheating. */
export class DutyCycle {
  /** Newest first. */
  private runs: Run[];

  constructor(private readonly parts: DutyCycleParts) {
    const { clock, savedRuns } = parts;
    // A run that seems to end in the future was cut short by the restart, or the date has gone back.
    this.runs = (savedRuns?.get() ?? []).map(([lengthMs, endWallMs]) => ({
      lengthMs,
      endMs: clock.monotonicMs() - Math.max(0, clock.wallMs() - endWallMs),
    }));
  }

  note(startMs: number, endMs: number): void {
    this.runs = this.runsWith(startMs, endMs);
    this.save(this.runs);
  }

  /** Call it before a run, whose end a crash would leave unnoted. It counts only in the next process. */
  foresee(maxRunMs: number): void {
    const nowMs = this.parts.clock.monotonicMs();
    this.save(this.runsWith(nowMs, nowMs + maxRunMs));
  }

  /** Returns the time from which `runMs` more will fit. A run that never could is allowed once the motor has fully rested. */
  fitsAtMs(runMs: number): number {
    let spareMs = Math.max(0, (PERIOD_MS * this.parts.dutyPercent) / 100 - runMs);
    for (const { lengthMs, endMs } of this.runs) {
      if (lengthMs > spareMs) return endMs - spareMs + PERIOD_MS;
      spareMs -= lengthMs;
    }
    return Number.NEGATIVE_INFINITY;
  }

  private runsWith(startMs: number, endMs: number): Run[] {
    return [
      { lengthMs: endMs - startMs, endMs },
      ...this.runs.filter((run) => run.endMs > startMs - PERIOD_MS),
    ];
  }

  /** It rides with the next commit. */
  private save(runs: Run[]): void {
    const { clock, savedRuns } = this.parts;
    const toWallMs = clock.wallMs() - clock.monotonicMs();
    savedRuns?.set(runs.map(({ lengthMs, endMs }) => [Math.round(lengthMs), Math.round(endMs + toWallMs)]));
  }
}
