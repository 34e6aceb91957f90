import { messageOf } from '../../common/errors.ts';
import type { Entries } from './entries.ts';
import { type Lane, type LaneJob, Lanes } from './lanes.ts';
import { Leases, type Pacing } from './pacing.ts';

/** Listeners that feed each other for ever must leave the process time for other work. */
const BATCHES_PER_TURN = 1000;

/** What a pump does with its items. */
export interface PumpTask<Item> {
  name: string;
  pacing: Pacing;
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
  private readonly leases: Leases;
  private readonly stopListening: () => void;
  private batchesThisTurn = 0;

  constructor(
    private readonly entries: Entries,
    private readonly task: PumpTask<Item>,
  ) {
    this.leases = new Leases(task, entries.clock, entries.store.log);
    this.lanes = new Lanes(task.pacing.fifo ?? false);
    this.stopListening = entries.store.onCommit(() => this.fill());
    this.wake();
  }

  add(job: LaneJob<Item>): void {
    this.lanes.add(job);
  }

  remove(key: string): void {
    this.lanes.remove(key);
  }

  /** Looks for jobs that no commit will announce. */
  wake(): void {
    this.leases.timers.after(0, () => {
      this.batchesThisTurn = 0;
      this.fill();
    });
  }

  /** Returns the items that were in hand. Work under way is told to stop, and its result is ignored. */
  close(): Item[] {
    if (this.leases.isClosed) return [];
    this.stopListening();
    this.leases.close();
    return this.lanes.itemsInHand;
  }

  private fill(): void {
    while (this.leases.hasFreeWorker && this.batchesThisTurn < BATCHES_PER_TURN) {
      const lane = this.lanes.take(this.task.batchSize, this.entries.store.lastCommitNumber);
      if (!lane) return;
      if (++this.batchesThisTurn === BATCHES_PER_TURN) this.wake();
      const wanted = this.task.claim?.(lane.inHand) ?? lane.inHand;
      lane.inHand = wanted;
      if (wanted.length === 0) this.lanes.finish(lane);
      else void this.run(lane);
    }
  }

  private async run(lane: Lane<Item>): Promise<void> {
    const { task, leases } = this;
    const lease = leases.grant();
    try {
      lane.attempts = await (task.countAttempt?.(lane.inHand[0] as Item) ?? lane.attempts + 1);
      const result = await leases.run(lease, lane.attempts, (signal) => task.work(lane.inHand, signal));
      if (leases.isClosed) return;
      task.finish(lane.inHand, result);
      this.lanes.finish(lane);
    } catch (error) {
      if (!leases.isClosed) this.fail(lane, messageOf(error));
    }
    leases.release(lease);
    this.fill();
  }

  private fail(lane: Lane<Item>, reason: string): void {
    const pauseMs = this.leases.noteFailure(lane.attempts, reason);
    if (pauseMs === undefined) {
      const items = lane.inHand;
      this.lanes.finish(lane);
      for (const item of items) this.task.giveUp(item, reason);
      return;
    }
    this.leases.timers.after(pauseMs, () => {
      this.lanes.retry(lane);
      this.fill();
    });
  }
}
