import { SECOND_MS } from '../time/clock.ts';

const MAX_BUCKETS = 400;

export interface Bucket {
  count: number;
  sumPpm: number;
  minPpm: number;
  maxPpm: number;
}

/** CO2 over time, for a plot. Its buckets double in width as it fills, so any number of readings fit. */
export class Trace {
  widthMs = SECOND_MS;
  /** The key is how many widths after 1970 each starts. */
  buckets = new Map<number, Bucket>();
  private firstMs = Number.POSITIVE_INFINITY;
  private lastMs = Number.NEGATIVE_INFINITY;

  /** A reading shows in each bucket that it holds through, so only a gap leaves one empty. */
  add(fromMs: number, toMs: number, ppm: number): void {
    this.firstMs = Math.min(this.firstMs, fromMs);
    this.lastMs = Math.max(this.lastMs, toMs);
    while (this.lastMs - this.firstMs > MAX_BUCKETS * this.widthMs) this.widen();
    for (let at = Math.floor(fromMs / this.widthMs); at * this.widthMs < toMs; at++)
      this.merge(at, { count: 1, sumPpm: ppm, minPpm: ppm, maxPpm: ppm });
  }

  private widen(): void {
    const narrow = this.buckets;
    this.buckets = new Map();
    this.widthMs *= 2;
    for (const [at, bucket] of narrow) this.merge(Math.floor(at / 2), bucket);
  }

  private merge(at: number, bucket: Bucket): void {
    const known = this.buckets.get(at);
    if (!known) {
      this.buckets.set(at, bucket);
      return;
    }
    known.count += bucket.count;
    known.sumPpm += bucket.sumPpm;
    known.minPpm = Math.min(known.minPpm, bucket.minPpm);
    known.maxPpm = Math.max(known.maxPpm, bucket.maxPpm);
  }
}
