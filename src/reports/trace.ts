import { SECOND_MS } from '../time/clock.ts';
import type { Holds } from './holds.ts';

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

  /** A reading shows in each bucket that it holds through, so only a gap leaves one empty. The run must be in order. */
  add({ timesMs, endsMs, ppm }: Holds, from: number, to: number): void {
    this.firstMs = Math.min(this.firstMs, timesMs[from] as number);
    // Nearly every reading falls in the same bucket as the one before.
    let bucket = emptyBucket();
    let bucketEndMs = Number.NEGATIVE_INFINITY;
    for (let at = from; at < to; at++) {
      const endMs = endsMs[at] as number;
      if (endMs > this.lastMs) this.lastMs = endMs;
      while (this.lastMs - this.firstMs > MAX_BUCKETS * this.widthMs) {
        this.widen();
        bucketEndMs = Number.NEGATIVE_INFINITY;
      }
      if (endMs <= bucketEndMs) {
        addToBucket(bucket, ppm[at] as number);
        continue;
      }
      for (let key = Math.floor((timesMs[at] as number) / this.widthMs); key * this.widthMs < endMs; key++) {
        bucket = this.bucketAt(key);
        bucketEndMs = (key + 1) * this.widthMs;
        addToBucket(bucket, ppm[at] as number);
      }
    }
  }

  private widen(): void {
    const narrow = this.buckets;
    this.buckets = new Map();
    this.widthMs *= 2;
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

function addToBucket(bucket: Bucket, ppm: number): void {
  bucket.count += 1;
  bucket.sumPpm += ppm;
  bucket.minPpm = Math.min(bucket.minPpm, ppm);
  bucket.maxPpm = Math.max(bucket.maxPpm, ppm);
}
