import { SECOND_MS } from '../../time/clock.ts';
import { DEFAULT_ATTEMPTS } from '../retries.ts';
import type { TimerSet } from '../timer-set.ts';
import { checkCounts } from './budget.ts';
import type { Fifo } from './lanes.ts';

const DEFAULT_LEASE_MS = 30 * SECOND_MS;

export const ENDED_IN_LAST_ATTEMPT = 'the process ended during its last attempt';

export interface Pacing {
  /** How many calls may be under way at once. Default: 1. */
  workers?: number | undefined;
  fifo?: Fifo | undefined;
  /** A call that takes longer has failed, and its result is ignored. Default: 30 s. */
  leaseMs?: number | undefined;
  /** Default: 5. */
  mostAttempts?: number | undefined;
}

export type PumpLimits = Record<'workers' | 'leaseMs' | 'mostAttempts', number>;

export function limitsOf(
  { workers = 1, leaseMs = DEFAULT_LEASE_MS, mostAttempts = DEFAULT_ATTEMPTS }: Pacing,
  batchSize: number,
): PumpLimits {
  checkCounts({ workers, leaseMs, mostAttempts, batchSize });
  return { workers, leaseMs, mostAttempts };
}

/** Rejects as soon as the lease is aborted, which it is when its time is up. */
export function leased(
  timers: TimerSet,
  leaseMs: number,
  lease: AbortController,
  work: () => unknown,
): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const { signal } = lease;
    const result = Promise.resolve(work()).then(resolve, reject);
    // The work itself may have closed its consumer.
    if (signal.aborted) return reject(signal.reason);
    signal.addEventListener('abort', () => reject(signal.reason));
    const timer = timers.after(leaseMs, () => lease.abort(new Error(`its lease of ${leaseMs} ms ran out`)));
    void result.then(timer.cancel);
  });
}
