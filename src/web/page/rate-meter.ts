import { MINUTE_MS } from '../../time/clock.ts';

const MAX_ARRIVALS = 150;
/** An edge is silent once this many of its usual waits have passed with nothing. */
const SILENT_AFTER_WAITS = 3;
/** Over less time than this, the page's own pace of asking would show in the rate. */
const MIN_TIMED_MS = 20_000;

/** Times a rising count from one rise to another. Over any other stretch, a part of a wait would skew the rate. */
export class RateMeter {
  private count: number | undefined;
  private rises: { count: number; wallMs: number }[] = [];

  /** Takes the count at a time. Gives `undefined` while there is too little to go by, and 0 once it has stopped. */
  perMinute(count: number, wallMs: number): number | undefined {
    // A reload starts the count again.
    if (count < (this.count ?? 0)) this.rises = [];
    else if (count > (this.count ?? count))
      this.rises = [...this.rises.slice(1 - MAX_ARRIVALS), { count, wallMs }];
    this.count = count;
    const [first, last] = [this.rises[0], this.rises.at(-1)];
    if (!first || !last || last.wallMs - first.wallMs < MIN_TIMED_MS) return undefined;
    const timedMs = last.wallMs - first.wallMs;
    if (wallMs - last.wallMs > (SILENT_AFTER_WAITS * timedMs) / (this.rises.length - 1)) return 0;
    return ((last.count - first.count) * MINUTE_MS) / timedMs;
  }
}
