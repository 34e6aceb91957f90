import { messageOf } from '../../common/errors.ts';
import {
  ENDED_IN_LAST_ATTEMPT,
  leased,
  limitsOf,
  type Pacing,
  type PumpLimits,
} from '../containers/pacing.ts';
import type { Matcher } from '../containers/selector.ts';
import { pauseAfterMs } from '../retries.ts';
import { TimerSet } from '../timer-set.ts';
import type { ContainerTransaction } from './change.ts';
import type { Loop } from './loop.ts';
import { announce, columnsOf, type SqlQuery } from './query.ts';
import { AMONG, type QueuedEntry, ROW, topicOfQueue } from './queue-rows.ts';
import { POLL_MS, type PostgresSession } from './session.ts';
import { Shortlist } from './shortlist.ts';

/** The database holds a row this much longer than its worker may, so that the worker hears first. */
const LEASE_MARGIN_MS = 1000;

/** A row that has been leased again has more attempts, so its former holder cannot touch it. Rows come in order. */
const STILL_HELD = `${AMONG} AND (sequence, attempts) IN (SELECT * FROM unnest($2::bigint[], $3::integer[]))`;
const LOCK_HELD = `SELECT ${ROW} FROM casement.entries WHERE ${STILL_HELD} ORDER BY sequence FOR UPDATE`;

export type MakeChange = <Result>(work: (change: ContainerTransaction) => Promise<Result>) => Promise<Result>;

export interface SharedPumpTask {
  name: string;
  queue: string;
  matches: Matcher;
  pacing: Pacing;
  batchSize: number;
  work(rows: QueuedEntry[], signal: AbortSignal): unknown;
  /** Runs in the transaction that removes the rows. Throws to fail the attempt. */
  finish?(change: ContainerTransaction, result: unknown): Promise<unknown>;
  /** After the last attempt. It must remove the row, or set it aside. */
  giveUp?(row: QueuedEntry, reason: string): Promise<void>;
}

/** Leases rows to workers, and tries again after a failure. Every consumer of a shared container is one. */
export class SharedPump {
  private readonly limits: PumpLimits;
  private readonly shortlist: Shortlist;
  private readonly loop: Pick<Loop, 'wake' | 'close'>;
  private readonly timers: TimerSet;
  private readonly working = new Map<AbortController, Promise<void>>();
  private isClosed = false;

  constructor(
    private readonly session: PostgresSession,
    private readonly change: MakeChange,
    private readonly duty: SharedPumpTask,
  ) {
    const { queue, matches, pacing, batchSize, name } = duty;
    this.limits = limitsOf(pacing, batchSize);
    this.shortlist = new Shortlist(session.database.query, queue, matches, pacing.fifo ?? false);
    this.timers = new TimerSet(session.clock);
    this.loop = session.watch(topicOfQueue(queue), name, () => this.fill());
  }

  /** Work under way is told to stop, and its rows are handed on with the attempt not counted. */
  async close(): Promise<void> {
    this.isClosed = true;
    for (const lease of this.working.keys()) lease.abort(new Error('the consumer was closed'));
    this.timers.cancelAll();
    await this.loop.close();
    await Promise.all(this.working.values());
  }

  /** Removes those of the rows that are still this pump's, and says whether there were any. */
  remove(
    rows: QueuedEntry[],
    then?: (change: ContainerTransaction) => Promise<unknown> | undefined,
  ): Promise<boolean> {
    const { queue } = this.duty;
    return this.change(async (change) => {
      const held = await this.onHeld(change.query, rows, LOCK_HELD);
      if (held.length === 0) return false;
      await change.remove(queue, held);
      await then?.(change);
      return true;
    });
  }

  /** Leaves a row in its queue, where no consumer takes it. Says whether it was still this pump's. */
  setAside(row: QueuedEntry): Promise<boolean> {
    return this.letGo([row], 'held_until_ms = 0, is_set_aside = true');
  }

  private async fill(): Promise<number> {
    const { workers, leaseMs } = this.limits;
    while (!this.isClosed && this.working.size < workers) {
      const rows = await this.shortlist.claim(this.duty.batchSize, leaseMs + LEASE_MARGIN_MS);
      if (rows.length === 0) break;
      const lease = new AbortController();
      const ended = Promise.resolve()
        .then(() => this.run(rows, lease))
        .catch((error: unknown) => {
          this.session.log.warn(`${this.duty.name} must wait for its lease to run out. ${messageOf(error)}`);
        })
        .finally(() => {
          this.working.delete(lease);
          this.loop.wake();
        });
      this.working.set(lease, ended);
    }
    return POLL_MS;
  }

  private async run(rows: QueuedEntry[], lease: AbortController): Promise<void> {
    const { duty, limits } = this;
    const attempts = rows[0]?.attempts ?? 1;
    try {
      if (this.isClosed || attempts > limits.mostAttempts) throw new Error(ENDED_IN_LAST_ATTEMPT);
      const result = await leased(this.timers, limits.leaseMs, lease, () => duty.work(rows, lease.signal));
      await this.remove(rows, (change) => duty.finish?.(change, result));
    } catch (error) {
      const reason = messageOf(error);
      if (this.isClosed) await this.letGo(rows, 'held_until_ms = 0, attempts = attempts - 1');
      else if (attempts >= limits.mostAttempts) for (const row of rows) await duty.giveUp?.(row, reason);
      else {
        if (attempts === 1) this.session.log.warn(`${duty.name} failed, and will try again: ${reason}`);
        await this.letGo(rows, 'held_until_ms = casement.now_ms() + $4', pauseAfterMs(attempts));
      }
    }
  }

  private letGo(rows: QueuedEntry[], assignments: string, ...values: unknown[]): Promise<boolean> {
    return this.session.database.transaction(async (query) => {
      const sql = `UPDATE casement.entries SET ${assignments} WHERE ${STILL_HELD} RETURNING sequence`;
      await announce(query, topicOfQueue(this.duty.queue));
      return (await this.onHeld(query, rows, sql, values)).length > 0;
    });
  }

  private onHeld(
    query: SqlQuery,
    rows: QueuedEntry[],
    sql: string,
    values: unknown[] = [],
  ): Promise<QueuedEntry[]> {
    return query<QueuedEntry>(sql, [this.duty.queue, ...columnsOf(rows, 'sequence', 'attempts'), ...values]);
  }
}
