import type { Clock } from './clock.ts';

export interface BatchRate {
  periodMs: number;
  /** While no more than this many come in a period, each is done as it comes. */
  maxSingly: number;
}

/** Gathers items that need the same work, and does them together once a period. One that comes twice is done once. */
export class Batcher<Item> {
  private waiting = new Set<Item>();
  private doneInPeriod = 0;
  private periodEndMs = Number.NEGATIVE_INFINITY;
  /** In the past after a quiet period, so that the first gathering waits only for what is already arriving. */
  private nextFlushMs = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly clock: Clock,
    private readonly pace: BatchRate,
    private readonly work: (item: Item) => void,
  ) {}

  add(item: Item): void {
    if (this.waiting.size === 0) {
      const nowMs = this.clock.monotonicMs();
      if (nowMs >= this.periodEndMs) this.beginPeriod(0);
      if (this.doneInPeriod < this.pace.maxSingly) {
        this.doneInPeriod += 1;
        this.work(item);
        return;
      }
      this.clock.after(this.nextFlushMs - nowMs, () => this.flush());
    }
    this.waiting.add(item);
  }

  flush(): void {
    const items = this.waiting;
    if (items.size === 0) return;
    this.waiting = new Set();
    this.beginPeriod(items.size);
    this.nextFlushMs = this.periodEndMs;
    for (const item of items) this.work(item);
  }

  private beginPeriod(done: number): void {
    this.doneInPeriod = done;
    this.periodEndMs = this.clock.monotonicMs() + this.pace.periodMs;
  }
}
