import {
  type MonoTypeOperatorFunction,
  retry,
  type SchedulerAction,
  type SchedulerLike,
  Subscription,
  timer,
} from 'rxjs';
import { type Backoff, backoffMs } from './backoff.ts';
import type { Clock, Timer } from './clock.ts';

class ClockAction<State> extends Subscription implements SchedulerAction<State> {
  private timer: Timer | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly work: (this: SchedulerAction<State>, state: State) => void,
  ) {
    super(() => this.timer?.cancel());
  }

  schedule(state?: State, delayMs = 0): Subscription {
    this.timer?.cancel();
    if (!this.closed) this.timer = this.clock.after(delayMs, () => this.work(state as State));
    return this;
  }
}

/** Puts rxjs operators on the injected clock: given no scheduler, they use real time. */
export function schedulerOn(clock: Clock): SchedulerLike {
  return {
    now: () => clock.monotonicMs(),
    schedule<State>(
      work: (this: SchedulerAction<State>, state: State) => void,
      delayMs?: number,
      state?: State,
    ): Subscription {
      return new ClockAction(clock, work).schedule(state, delayMs);
    },
  };
}

/** Resubscribes after every failure, without limit. The pause doubles until a value gets through. */
export function retryWithBackoff<T>(
  clock: Clock,
  options: Backoff & { onFailure(error: unknown): void },
): MonoTypeOperatorFunction<T> {
  return retry({
    resetOnSuccess: true,
    delay(error, failures) {
      options.onFailure(error);
      return timer(backoffMs(failures, options), schedulerOn(clock));
    },
  });
}
