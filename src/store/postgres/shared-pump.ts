import { messageOf } from '../../common/errors.ts';
import { Leases, type Pacing } from '../containers/pacing.ts';
import type { Matcher } from '../containers/selector.ts';
import type { ContainerTransaction } from './change.ts';
import type { Loop } from './loop.ts';
import { announce, columnsOf } from './query.ts';
import { AMONG, type QueuedEntry, ROW, topicOfQueue } from './queue-rows.ts';
import { POLL_MS, type PostgresSession } from './session.ts';
import { Shortlist } from './shortlist.ts';

/** The database holds a row this much longer than its worker may, so that the worker hears first. */
const LEASE_MARGIN_MS = 1000;

/** A row that has been leased again has more attempts, so its former holder cannot touch it. Rows come in order. */
const STILL_HELD = `${AMONG} AND (sequence, attempts) IN (SELECT * FROM unnest($2::bigint[], $3::integer[]))`;
const LOCK_HELD = `SELECT ${ROW} FROM casement.entries WHERE ${STILL_HELD} ORDER BY sequence FOR UPDATE`;

export type MakeChange = <Result>(work: (change: ContainerTransaction) => Promise<Result>) => Promise<Result>;

interface SharedPumpTask {
  name: string;
  queue: string;
  matches: Matcher;
  pacing: Pacing;
  batchSize: number;
  work(rows: QueuedEntry[], signal: AbortSignal): unknown;
  /** Runs in the transaction that removes the rows. Throws to fail the attempt. */
  finish?(change: ContainerTransaction, result: unknown): Promise<unknown>;
  /** Runs after the last attempt. It must remove the row, or set it aside. */
  giveUp?(row: QueuedEntry, reason: string): Promise<void>;
}

/** Leases rows to workers, and tries again after a failure. Every consumer of a shared container is one. */
export class SharedPump {
  private readonly leases: Leases;
  private readonly shortlist: Shortlist;
  private readonly loop: Pick<Loop, 'wake' | 'close'>;
  private readonly running = new Set<Promise<void>>();

  constructor(
    private readonly session: PostgresSession,
    private readonly change: MakeChange,
    private readonly task: SharedPumpTask,
  ) {
    const { queue, matches, pacing, name } = task;
    this.leases = new Leases(task, session.clock, session.log);
    this.shortlist = new Shortlist(session.database.query, queue, matches, pacing.fifo ?? false);
    this.loop = session.watch(topicOfQueue(queue), name, () => this.fill());
  }

  /** Work under way is told to stop, and its rows are handed on with the attempt not counted. */
  async close(): Promise<void> {
    this.leases.close();
    await this.loop.close();
    await Promise.all(this.running);
  }

  /** Removes those of the rows that are still this pump's, and says whether there were any. */
  remove(
    rows: QueuedEntry[],
    then?: (change: ContainerTransaction) => Promise<unknown> | undefined,
  ): Promise<boolean> {
    const { queue } = this.task;
    return this.change(async (change) => {
      const held = await change.query<QueuedEntry>(LOCK_HELD, heldValues(queue, rows));
      if (held.length === 0) return false;
      await change.remove(queue, held);
      await then?.(change);
      return true;
    });
  }

  /** Leaves a row in its queue, where no consumer takes it. Says whether it was still this pump's. */
  setAside(row: QueuedEntry): Promise<boolean> {
    return this.releaseRows([row], 'held_until_ms = 0, is_set_aside = true');
  }

  private async fill(): Promise<number> {
    const { leases } = this;
    while (leases.hasFreeWorker) {
      const rows = await this.shortlist.claim(this.task.batchSize, leases.limits.leaseMs + LEASE_MARGIN_MS);
      if (rows.length === 0) break;
      const lease = leases.grant();
      const ended = Promise.resolve()
        .then(() => this.run(rows, lease))
        .catch((error: unknown) => {
          this.session.log.warn(`${this.task.name} must wait for its lease to run out. ${messageOf(error)}`);
        })
        .finally(() => {
          leases.release(lease);
          this.running.delete(ended);
          this.loop.wake();
        });
      this.running.add(ended);
    }
    return POLL_MS;
  }

  private async run(rows: QueuedEntry[], lease: AbortController): Promise<void> {
    const { task, leases } = this;
    const attempt = rows[0]?.attempts ?? 1;
    try {
      const result = await leases.run(lease, attempt, (signal) => task.work(rows, signal));
      await this.remove(rows, (change) => task.finish?.(change, result));
    } catch (error) {
      if (leases.isClosed)
        return void (await this.releaseRows(rows, 'held_until_ms = 0, attempts = attempts - 1'));
      const reason = messageOf(error);
      const pauseMs = leases.noteFailure(attempt, reason);
      if (pauseMs === undefined) for (const row of rows) await task.giveUp?.(row, reason);
      else await this.releaseRows(rows, 'held_until_ms = casement.now_ms() + $4', pauseMs);
    }
  }

  private releaseRows(rows: QueuedEntry[], assignments: string, ...values: unknown[]): Promise<boolean> {
    return this.session.database.transaction(async (query) => {
      const sql = `UPDATE casement.entries SET ${assignments} WHERE ${STILL_HELD} RETURNING sequence`;
      await announce(query, topicOfQueue(this.task.queue));
      return (await query(sql, [...heldValues(this.task.queue, rows), ...values])).length > 0;
    });
  }
}

/** These are the values that `STILL_HELD` takes. */
function heldValues(queue: string, rows: QueuedEntry[]): unknown[] {
  return [queue, ...columnsOf(rows, 'sequence', 'attempts')];
}
