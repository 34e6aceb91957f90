import { type MonoTypeOperatorFunction, retry, timer } from 'rxjs';
import type { Clock } from './clock.ts';
import { schedulerOn } from './scheduler.ts';

export interface Backoff {
  firstMs: number;
  longestMs: number;
  onFailure(error: unknown): void;
}

/** Resubscribes after every failure, for good. The pause doubles until a value gets through. */
export function retryWithBackoff<T>(clock: Clock, backoff: Backoff): MonoTypeOperatorFunction<T> {
  return retry({
    resetOnSuccess: true,
    delay(error, failures) {
      backoff.onFailure(error);
      return timer(Math.min(backoff.longestMs, backoff.firstMs * 2 ** (failures - 1)), schedulerOn(clock));
    },
  });
}
