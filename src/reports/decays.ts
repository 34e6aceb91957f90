import { HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import type { Holds } from './holds.ts';
import { sumOf } from './totals.ts';

/** Nearer than these to outdoor air, an error in its level would swamp the result. */
const MIN_START_PPM = 200;
const MIN_END_PPM = 50;
/** What a sensor's noise can account for. */
const NOISE_PPM = 20;
const MIN_MS = 10 * MINUTE_MS;
const MIN_READINGS = 3;
/** A decay must fall to this share of its start. It is measured on until it has halved. */
const MIN_FALL_TO = 0.6;
const MIN_R_SQUARED = 0.95;

/** One fall in the excess of CO2 over outdoor air, with the sums that regress its logarithm on hours. */
class Fall {
  lowestPpm: number;
  lengthMs = 0;
  private count = 0;
  private x = 0;
  private y = 0;
  private xx = 0;
  private xy = 0;
  private yy = 0;

  constructor(
    readonly startMs: number,
    readonly peakPpm: number,
    firstPpm: number,
  ) {
    this.lowestPpm = peakPpm;
    this.add(startMs, firstPpm);
  }

  add(wallMs: number, excessPpm: number): void {
    this.lowestPpm = Math.min(this.lowestPpm, excessPpm);
    this.lengthMs = wallMs - this.startMs;
    const x = this.lengthMs / HOUR_MS;
    const y = Math.log(excessPpm);
    this.count += 1;
    this.x += x;
    this.y += y;
    this.xx += x * x;
    this.xy += x * y;
    this.yy += y * y;
  }

  hasFallenTo(share: number): boolean {
    return this.count >= MIN_READINGS && this.lengthMs >= MIN_MS && this.lowestPpm <= share * this.peakPpm;
  }

  /** Nothing unless the fall is exponential, as that of an empty room with steady openings is. */
  perHour(): number | undefined {
    const xx = this.xx - this.x ** 2 / this.count;
    const xy = this.xy - (this.x * this.y) / this.count;
    const yy = this.yy - this.y ** 2 / this.count;
    return xy ** 2 / (xx * yy) >= MIN_R_SQUARED ? -xy / xx : undefined;
  }
}

/** Finds decays in a stream of readings, and gives each one's air changes an hour. */
export class DecayFinder {
  private fall: Fall | undefined;
  /** A fall may start from here. Most readings are such a start, and lead to none. */
  private readonly top = { wallMs: 0, excessPpm: 0, peakPpm: 0 };

  constructor(
    private readonly outdoorPpm: number,
    private readonly onDecay: (perHour: number, middleMs: number) => void,
  ) {}

  add({ timesMs, ppm }: Pick<Holds, 'timesMs' | 'ppm'>, from: number, to: number): void {
    for (let at = from; at < to; at++)
      this.follow(timesMs[at] as number, (ppm[at] as number) - this.outdoorPpm);
  }

  private follow(wallMs: number, excessPpm: number): void {
    const { top } = this;
    const lowestPpm = this.fall?.lowestPpm ?? top.excessPpm;
    let peakPpm = excessPpm;
    if (top.peakPpm >= MIN_START_PPM && excessPpm >= MIN_END_PPM && excessPpm <= lowestPpm + NOISE_PPM) {
      if (excessPpm < top.peakPpm - NOISE_PPM) {
        this.fall ??= new Fall(top.wallMs, top.peakPpm, top.excessPpm);
        this.fall.add(wallMs, excessPpm);
        if (!this.fall.hasFallenTo(0.5)) return;
      } else peakPpm = Math.max(top.peakPpm, excessPpm); // Still level, so the fall starts later.
    }
    this.end();
    top.wallMs = wallMs;
    top.excessPpm = excessPpm;
    top.peakPpm = peakPpm;
  }

  /** A gap, or the last reading, ends a decay. */
  end(): void {
    const { fall } = this;
    const perHour = fall?.hasFallenTo(MIN_FALL_TO) ? fall.perHour() : undefined;
    if (fall && perHour !== undefined) this.onDecay(perHour, fall.startMs + fall.lengthMs / 2);
    this.fall = undefined;
    this.top.peakPpm = 0;
  }
}

export interface AirChanges {
  decays: number;
  /** The median, and the quartiles either side. */
  perHour: number;
  lowPerHour: number;
  highPerHour: number;
}

export function airChangesOf(countByHundredths: Record<number, number>): AirChanges | null {
  const decays = sumOf(Object.values(countByHundredths));
  const quantile = (share: number): number => {
    let passed = 0;
    // Whole-number keys come in rising order.
    for (const [hundredths, count] of Object.entries(countByHundredths)) {
      passed += count;
      if (passed >= share * decays) return Number(hundredths) / 100;
    }
    return Number.NaN;
  };
  if (decays === 0) return null;
  return { decays, perHour: quantile(0.5), lowPerHour: quantile(0.25), highPerHour: quantile(0.75) };
}
