import { HOUR_MS, MINUTE_MS } from '../time/clock.ts';

const PERIODS_IN_A_GAP = 3;
/** No slower logger says anything about the time between its readings. */
const MAX_PERIOD_MS = HOUR_MS;
const NEIGHBOURS = 2;
/** A step and its neighbours on either side lie between this many readings. */
const RING_LENGTH = 2 * NEIGHBOURS + 2;
const ALIKE_SHARE = 0.1;

/** The median step between readings. */
export function medianPeriodMs(timesMs: Float64Array, co2Ppm: Float64Array): number {
  const stepsMs = new Float32Array(timesMs.length);
  let count = 0;
  let previousMs = Number.NaN;
  timesMs.forEach((timeMs, at) => {
    if (Number.isNaN(co2Ppm[at])) return;
    if (timeMs > previousMs) stepsMs[count++] = timeMs - previousMs;
    previousMs = timeMs;
  });
  return stepsMs.subarray(0, count).sort()[Math.floor(count / 2)] ?? MINUTE_MS;
}

/**
 * Says how long each reading holds: until the next, or for one period before a gap. It looks a few readings
 * ahead, since a long step among others like it is a changed period and no gap.
 */
export class Holds<Reading extends { wallMs: number; ppm: number }> {
  readonly periodMs: number;
  /** The last few readings, in a ring. */
  private readonly readings: Reading[] = [];
  private count = 0;

  constructor(
    medianMs: number,
    private readonly onHold: (reading: Reading, holdMs: number) => void,
  ) {
    this.periodMs = Math.min(medianMs, MAX_PERIOD_MS);
  }

  /** Of readings that share a time the highest holds, so that none can hide another. */
  add(reading: Reading): void {
    const last = this.count > 0 ? this.readingAt(this.count - 1) : undefined;
    if (last?.wallMs === reading.wallMs) {
      if (reading.ppm > last.ppm || Number.isNaN(last.ppm))
        this.readings[(this.count - 1) % RING_LENGTH] = reading;
      return;
    }
    this.readings[this.count++ % RING_LENGTH] = reading;
    if (this.count > NEIGHBOURS + 1) this.release(this.count - NEIGHBOURS - 2);
  }

  finish(): void {
    for (let at = Math.max(0, this.count - NEIGHBOURS - 1); at < this.count; at++) this.release(at);
  }

  private release(at: number): void {
    const stepMs = this.stepMsAfter(at);
    this.onHold(this.readingAt(at), this.isUnbroken(at, stepMs) ? stepMs : this.periodMs);
  }

  private readingAt(at: number): Reading {
    return this.readings[at % RING_LENGTH] as Reading;
  }

  private stepMsAfter(at: number): number {
    return at >= 0 && at + 1 < this.count
      ? this.readingAt(at + 1).wallMs - this.readingAt(at).wallMs
      : Number.NaN;
  }

  private isUnbroken(at: number, stepMs: number): boolean {
    if (stepMs <= PERIODS_IN_A_GAP * this.periodMs) return stepMs >= 0;
    let alike = 0;
    for (let other = at - NEIGHBOURS; other <= at + NEIGHBOURS; other++)
      if (Math.abs(this.stepMsAfter(other) / stepMs - 1) <= ALIKE_SHARE) alike++;
    return alike > NEIGHBOURS && stepMs <= MAX_PERIOD_MS * (1 + ALIKE_SHARE);
  }
}
