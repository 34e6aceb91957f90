import { messageOf } from '../../common/errors.ts';
import type { Clock } from '../../time/clock.ts';
import { pauseAfterMs } from '../retries.ts';
import type { Store } from '../store.ts';
import { TimerSet } from '../timer-set.ts';
import { type Lane, type LaneJob, Lanes } from './lanes.ts';
import { ENDED_IN_LAST_ATTEMPT, leased, limitsOf, type Pacing, type PumpLimits } from './pacing.ts';

/** Listeners that feed each other for ever must leave the process time for other work. */
const BATCHES_PER_TURN = 1000;

/** What a pump does with its items. */
export interface PumpTask<Item> {
  name: string;
  batchSize: number;
  /** Takes hold of the items for an attempt, and returns those that are still wanted. */
  claim?(items: Item[]): Item[];
  /** Saves the count, so that work which kills the process is not tried for ever. Returns the count. */
  countAttempt?(item: Item): Promise<number>;
  work(items: Item[], signal: AbortSignal): unknown;
  /** Throws to fail the attempt. */
  finish(items: Item[], result: unknown): void;
  giveUp(item: Item, reason: string): void;
}

/** Hands committed items to workers, under a lease, and tries again after a failure. Every consumer is one. */
export class Pump<Item> {
  private readonly lanes: Lanes<Item>;
  private readonly limits: PumpLimits;
  private readonly timers: TimerSet;
  private readonly working = new Set<AbortController>();
  private readonly stopListening: () => void;
  private batchesThisTurn = 0;
  private isClosed = false;

  constructor(
    private readonly store: Store,
    clock: Clock,
    pacing: Pacing,
    private readonly duty: PumpTask<Item>,
  ) {
    this.limits = limitsOf(pacing, duty.batchSize);
    this.lanes = new Lanes(pacing.fifo ?? false);
    this.timers = new TimerSet(clock);
    this.stopListening = store.onCommit(() => this.fill());
    this.wake();
  }

  add(job: LaneJob<Item>): void {
    this.lanes.add(job);
  }

  remove(key: string): void {
    this.lanes.remove(key);
  }

  /** For jobs that no commit will announce. */
  wake(): void {
    this.timers.after(0, () => {
      this.batchesThisTurn = 0;
      this.fill();
    });
  }

  /** Returns the items that were in hand. Work under way is told to stop, and its result is ignored. */
  close(): Item[] {
    if (this.isClosed) return [];
    this.isClosed = true;
    this.stopListening();
    this.timers.cancelAll();
    for (const lease of this.working) lease.abort(new Error('the consumer was closed'));
    return this.lanes.itemsInHand;
  }

  private fill(): void {
    while (
      !this.isClosed &&
      this.working.size < this.limits.workers &&
      this.batchesThisTurn < BATCHES_PER_TURN
    ) {
      const lane = this.lanes.take(this.duty.batchSize, this.store.lastCommitNumber);
      if (!lane) return;
      if (++this.batchesThisTurn === BATCHES_PER_TURN) this.wake();
      const wanted = this.duty.claim?.(lane.inHand) ?? lane.inHand;
      lane.inHand = wanted;
      if (wanted.length === 0) this.lanes.finish(lane);
      else void this.run(lane);
    }
  }

  private async run(lane: Lane<Item>): Promise<void> {
    const { duty, limits } = this;
    const lease = new AbortController();
    this.working.add(lease);
    try {
      lane.attempts = await (duty.countAttempt?.(lane.inHand[0] as Item) ?? lane.attempts + 1);
      if (this.isClosed) return;
      if (lane.attempts > limits.mostAttempts) throw new Error(ENDED_IN_LAST_ATTEMPT);
      const result = await leased(this.timers, limits.leaseMs, lease, () =>
        duty.work(lane.inHand, lease.signal),
      );
      if (this.isClosed) return;
      duty.finish(lane.inHand, result);
      this.lanes.finish(lane);
    } catch (error) {
      if (!this.isClosed) this.fail(lane, messageOf(error));
    }
    this.working.delete(lease);
    this.fill();
  }

  private fail(lane: Lane<Item>, reason: string): void {
    if (lane.attempts >= this.limits.mostAttempts) {
      const items = lane.inHand;
      this.lanes.finish(lane);
      for (const item of items) this.duty.giveUp(item, reason);
      return;
    }
    if (lane.attempts === 1) this.store.log.warn(`${this.duty.name} failed, and will try again: ${reason}`);
    this.timers.after(pauseAfterMs(lane.attempts), () => {
      this.lanes.retry(lane);
      this.fill();
    });
  }
}
