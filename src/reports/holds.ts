import { HOUR_MS, MINUTE_MS } from '../time/clock.ts';

const PERIODS_IN_A_GAP = 3;
/** No slower logger says anything about the time between its readings. */
const LONGEST_PERIOD_MS = HOUR_MS;
const NEIGHBOURS = 2;
const ALIKE_SHARE = 0.1;

/** The median step between readings. */
export function usualPeriodMs(timesMs: Float64Array, co2Ppm: Float64Array): number {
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
export class Holds<Reading extends { wallMs: number }> {
  readonly periodMs: number;
  private readonly waiting: Reading[] = [];
  /** The step after the oldest waiting reading, between its neighbours. */
  private readonly stepsMs: number[] = Array(2 * NEIGHBOURS + 1).fill(Number.NaN);

  constructor(
    usualMs: number,
    private readonly onHold: (reading: Reading, holdMs: number) => void,
  ) {
    this.periodMs = Math.min(usualMs, LONGEST_PERIOD_MS);
  }

  add(reading: Reading): void {
    const stepMs = reading.wallMs - (this.waiting.at(-1)?.wallMs ?? Number.NaN);
    this.waiting.push(reading);
    this.shiftIn(stepMs);
    if (this.waiting.length > NEIGHBOURS + 1) this.release();
  }

  finish(): void {
    for (let ahead = NEIGHBOURS + 1; ahead > 0; ahead--) {
      this.shiftIn(Number.NaN);
      if (this.waiting.length >= ahead) this.release();
    }
  }

  private shiftIn(stepMs: number): void {
    this.stepsMs.shift();
    this.stepsMs.push(stepMs);
  }

  private release(): void {
    const stepMs = this.stepsMs[NEIGHBOURS] as number;
    this.onHold(this.waiting.shift() as Reading, this.isUnbroken(stepMs) ? stepMs : this.periodMs);
  }

  private isUnbroken(stepMs: number): boolean {
    if (stepMs <= PERIODS_IN_A_GAP * this.periodMs) return stepMs >= 0;
    const alike = this.stepsMs.filter((otherMs) => Math.abs(otherMs / stepMs - 1) <= ALIKE_SHARE);
    return alike.length > NEIGHBOURS && stepMs <= LONGEST_PERIOD_MS * (1 + ALIKE_SHARE);
  }
}
