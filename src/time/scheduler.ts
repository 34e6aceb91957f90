import { type SchedulerAction, type SchedulerLike, Subscription } from 'rxjs';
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
