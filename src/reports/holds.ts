import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import type { Cause } from './causes.ts';

const PERIODS_IN_A_GAP = 3;
/** No slower logger says anything about the time between its readings. */
const MAX_PERIOD_MS = HOUR_MS;
const NEIGHBOURS = 2;
const ALIKE_SHARE = 0.1;
const MAX_CHANGED_PERIOD_MS = MAX_PERIOD_MS * (1 + ALIKE_SHARE);
/** Two sensors that are read one after the other share a time in all but its seconds. */
const SAME_TIME = { shareOfPeriod: 0.05, maxMs: 30 * SECOND_MS };
/** This finds the step between rounds of up to ten such sensors, and is seldom a gap. */
const LONG_STEP_QUANTILE = 0.9;
const BATCH_LENGTH = 256;

/** A room's readings by column. A value that a reading lacks is NaN, and so is each of a column that is absent. */
export interface Readings {
  timesMs: number[];
  ppm: number[];
  temperaturesC?: number[] | undefined;
  causes?: (Cause | undefined)[] | undefined;
}

/** Gives the median step between readings, less the steps between those that share a time. */
export function medianPeriodMs(timesMs: Float64Array, co2Ppm: Float64Array): number {
  const stepsMs = new Float32Array(timesMs.length);
  let count = 0;
  let previousMs = Number.NaN;
  timesMs.forEach((timeMs, at) => {
    if (Number.isNaN(co2Ppm[at])) return;
    if (timeMs > previousMs) stepsMs[count++] = timeMs - previousMs;
    previousMs = timeMs;
  });
  const sorted = stepsMs.subarray(0, count).sort();
  const sameTimeMs = sameTimeMsAt(sorted[Math.floor(LONG_STEP_QUANTILE * count)] ?? 0);
  const first = sorted.findIndex((stepMs) => stepMs > sameTimeMs);
  return sorted[Math.floor((first + count) / 2)] ?? MINUTE_MS;
}

/**
 * Says how long each reading holds: until the next, or for one period before a gap. It looks a few readings
 * ahead, since a long step among others like it is a changed period and no gap. Readings leave in batches, as a
 * short loop over many for each figure is several times as quick as every figure for each reading.
 */
export class Holds {
  readonly periodMs: number;
  private readonly isTooSlow: boolean;
  readonly timesMs = new Float64Array(BATCH_LENGTH);
  /** Each reading holds until this time. */
  readonly endsMs = new Float64Array(BATCH_LENGTH);
  readonly ppm = new Float64Array(BATCH_LENGTH);
  readonly temperaturesC = new Float64Array(BATCH_LENGTH);
  readonly causes: (Cause | undefined)[] = Array(BATCH_LENGTH).fill(undefined);
  private count = 0;
  /** The readings before this one have left, and stay only as neighbours. */
  private firstWaiting = 0;

  /** `onBatch` gets the places of the readings that leave. The columns are used again once it returns. */
  constructor(
    medianMs: number,
    private readonly onBatch: (from: number, to: number) => void,
  ) {
    this.periodMs = Math.min(medianMs, MAX_PERIOD_MS);
    this.isTooSlow = medianMs > MAX_CHANGED_PERIOD_MS;
  }

  /** Of readings that share a time the highest holds, so that none can hide another. */
  add({ timesMs, ppm, temperaturesC, causes }: Readings): void {
    const sameTimeMs = sameTimeMsAt(this.periodMs);
    for (let index = 0; index < timesMs.length; index++) {
      const wallMs = timesMs[index] as number;
      const level = ppm[index] as number;
      const stepMs = this.count > 0 ? wallMs - (this.timesMs[this.count - 1] as number) : Number.NaN;
      if (stepMs >= 0 && stepMs <= sameTimeMs) {
        const lastLevel = this.ppm[this.count - 1] as number;
        if (!(level > lastLevel || Number.isNaN(lastLevel))) continue;
      } else {
        if (this.count === BATCH_LENGTH) this.makeRoom();
        this.timesMs[this.count++] = wallMs;
      }
      const at = this.count - 1;
      this.ppm[at] = level;
      this.temperaturesC[at] = temperaturesC ? (temperaturesC[index] as number) : Number.NaN;
      this.causes[at] = causes?.[index];
    }
  }

  /** No reading holds for longer. */
  get maxHoldMs(): number {
    return Math.max(PERIODS_IN_A_GAP * this.periodMs, MAX_CHANGED_PERIOD_MS);
  }

  finish(): void {
    this.releaseUpTo(this.count);
  }

  private makeRoom(): void {
    const firstWaiting = BATCH_LENGTH - NEIGHBOURS - 1;
    this.releaseUpTo(firstWaiting);
    const firstKept = firstWaiting - NEIGHBOURS;
    for (const column of [this.timesMs, this.ppm, this.temperaturesC]) column.copyWithin(0, firstKept);
    for (let at = firstKept; at < BATCH_LENGTH; at++) this.causes[at - firstKept] = this.causes[at];
    this.count -= firstKept;
    this.firstWaiting = NEIGHBOURS;
  }

  private releaseUpTo(to: number): void {
    const { timesMs, endsMs, periodMs, firstWaiting } = this;
    for (let at = firstWaiting; at < to; at++) {
      const stepMs = this.stepMsAfter(at);
      const isUsual = isUsualStep(stepMs, periodMs) && !(this.isTooSlow && stepMs > periodMs);
      const isUnbroken = isUsual || this.isChangedPeriod(at, stepMs);
      endsMs[at] = (timesMs[at] as number) + (isUnbroken ? stepMs : periodMs);
    }
    this.firstWaiting = to;
    this.onBatch(firstWaiting, to);
  }

  private stepMsAfter(at: number): number {
    return at >= 0 && at + 1 < this.count
      ? (this.timesMs[at + 1] as number) - (this.timesMs[at] as number)
      : Number.NaN;
  }

  private isChangedPeriod(at: number, stepMs: number): boolean {
    let alike = 0;
    for (let other = at - NEIGHBOURS; other <= at + NEIGHBOURS; other++)
      if (Math.abs(this.stepMsAfter(other) / stepMs - 1) <= ALIKE_SHARE) alike++;
    return alike > NEIGHBOURS && stepMs > 0 && stepMs <= MAX_CHANGED_PERIOD_MS;
  }
}

function sameTimeMsAt(periodMs: number): number {
  return Math.min(SAME_TIME.shareOfPeriod * periodMs, SAME_TIME.maxMs);
}

/** Any other step is a gap, a change of period, or the clock going back. */
export function isUsualStep(stepMs: number, periodMs: number): boolean {
  return stepMs >= 0 && stepMs <= PERIODS_IN_A_GAP * periodMs;
}
