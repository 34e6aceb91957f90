import type { Log } from '../../common/log.ts';
import { backoffMs } from '../../time/backoff.ts';
import { type Clock, SECOND_MS } from '../../time/clock.ts';
import { TimerSet } from '../../time/timer-set.ts';
import { DEFAULT_ATTEMPTS, RETRY_BACKOFF } from '../retries.ts';
import { checkCounts } from './budget.ts';
import type { Fifo } from './lanes.ts';

const DEFAULT_LEASE_MS = 30 * SECOND_MS;
const CLOSED = 'the consumer was closed';

export interface Pacing {
  /** How many calls may be under way at once. Default: 1. */
  workers?: number | undefined;
  fifo?: Fifo | undefined;
  /** A call that takes longer has failed, and its result is ignored. Default: 30 s. */
  leaseMs?: number | undefined;
  /** Default: 5. */
  mostAttempts?: number | undefined;
}

type PumpLimits = Record<'workers' | 'leaseMs' | 'mostAttempts', number>;

export function limitsOf(
  { workers = 1, leaseMs = DEFAULT_LEASE_MS, mostAttempts = DEFAULT_ATTEMPTS }: Pacing,
  batchSize: number,
): PumpLimits {
  checkCounts({ workers, leaseMs, mostAttempts, batchSize });
  return { workers, leaseMs, mostAttempts };
}

/** A pump's leases and retries. The rules are the same whether its items are in this process or in PostgreSQL. */
export class Leases {
  readonly limits: PumpLimits;
  readonly timers: TimerSet;
  isClosed = false;
  private readonly granted = new Set<AbortController>();

  constructor(
    private readonly task: { name: string; pacing: Pacing; batchSize: number },
    clock: Clock,
    private readonly log: Log,
  ) {
    this.limits = limitsOf(task.pacing, task.batchSize);
    this.timers = new TimerSet(clock);
  }

  get hasFreeWorker(): boolean {
    return !this.isClosed && this.granted.size < this.limits.workers;
  }

  /** Takes up a worker until the lease is released. */
  grant(): AbortController {
    const lease = new AbortController();
    this.granted.add(lease);
    return lease;
  }

  release(lease: AbortController): void {
    this.granted.delete(lease);
  }

  /** Makes one attempt, counted from one. It fails as soon as the lease runs out or the pump closes. */
  run(lease: AbortController, attempt: number, work: (signal: AbortSignal) => unknown): Promise<unknown> {
    const { leaseMs, mostAttempts } = this.limits;
    const { signal } = lease;
    return new Promise((resolve, reject) => {
      if (this.isClosed) throw new Error(CLOSED);
      if (attempt > mostAttempts) throw new Error('the process ended during its last attempt');
      const result = Promise.resolve(work(signal)).then(resolve, reject);
      // The work itself may have closed its consumer.
      if (signal.aborted) return reject(signal.reason);
      signal.addEventListener('abort', () => reject(signal.reason));
      const timer = this.timers.after(leaseMs, () =>
        lease.abort(new Error(`its lease of ${leaseMs} ms ran out`)),
      );
      void result.then(timer.cancel);
    });
  }

  /** Returns the pause before the next attempt, or `undefined` if this was the last. */
  noteFailure(attempt: number, reason: string): number | undefined {
    if (attempt >= this.limits.mostAttempts) return undefined;
    if (attempt === 1) this.log.warn(`${this.task.name} failed, and will try again: ${reason}`);
    return backoffMs(attempt, RETRY_BACKOFF);
  }

  /** Tells the work that is under way to stop. */
  close(): void {
    this.isClosed = true;
    this.timers.cancelAll();
    for (const lease of this.granted) lease.abort(new Error(CLOSED));
  }
}
