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
  /** Nearly every reading falls in the same bucket as the one before. */
  private open = { fromMs: 0, toMs: 0, bucket: emptyBucket() };
  private firstMs = Number.POSITIVE_INFINITY;
  private lastMs = Number.NEGATIVE_INFINITY;

  /** A reading shows in each bucket that it holds through, so only a gap leaves one empty. */
  add(fromMs: number, toMs: number, ppm: number): void {
    this.firstMs = Math.min(this.firstMs, fromMs);
    this.lastMs = Math.max(this.lastMs, toMs);
    while (this.lastMs - this.firstMs > MAX_BUCKETS * this.widthMs) this.widen();
    if (fromMs >= this.open.fromMs && toMs <= this.open.toMs) {
      addTo(this.open.bucket, ppm);
      return;
    }
    for (let at = Math.floor(fromMs / this.widthMs); at * this.widthMs < toMs; at++) {
      this.open = { fromMs: at * this.widthMs, toMs: (at + 1) * this.widthMs, bucket: this.bucketAt(at) };
      addTo(this.open.bucket, ppm);
    }
  }

  private widen(): void {
    const narrow = this.buckets;
    this.buckets = new Map();
    this.widthMs *= 2;
    this.open.toMs = this.open.fromMs;
    for (const [at, { count, sumPpm, minPpm, maxPpm }] of narrow) {
      const wide = this.bucketAt(Math.floor(at / 2));
      wide.count += count;
      wide.sumPpm += sumPpm;
      wide.minPpm = Math.min(wide.minPpm, minPpm);
      wide.maxPpm = Math.max(wide.maxPpm, maxPpm);
    }
  }

  private bucketAt(at: number): Bucket {
    const bucket = this.buckets.get(at) ?? emptyBucket();
    this.buckets.set(at, bucket);
    return bucket;
  }
}

function emptyBucket(): Bucket {
  return { count: 0, sumPpm: 0, minPpm: Number.POSITIVE_INFINITY, maxPpm: Number.NEGATIVE_INFINITY };
}

function addTo(bucket: Bucket, ppm: number): void {
  bucket.count += 1;
  bucket.sumPpm += ppm;
  bucket.minPpm = Math.min(bucket.minPpm, ppm);
  bucket.maxPpm = Math.max(bucket.maxPpm, ppm);
}
