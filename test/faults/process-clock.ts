import type { Clock } from '../../src/time/clock.ts';

/** One process's view of the world's clock. It counts from its own start, and its timers die with it. */
export class ProcessClock implements Clock {
  isDead = false;
  pendingTimers = 0;
  private readonly startMs: number;

  constructor(private readonly world: Clock) {
    this.startMs = world.monotonicMs();
  }

  monotonicMs = () => this.world.monotonicMs() - this.startMs;

  wallMs = () => this.world.wallMs();

  after(delayMs: number, action: () => void) {
    let isPending = true;
    const end = () => {
      if (isPending) this.pendingTimers -= 1;
      isPending = false;
    };
    const timer = this.world.after(delayMs, () => {
      end();
      if (!this.isDead) action();
    });
    this.pendingTimers += 1;
    return {
      cancel() {
        end();
        timer.cancel();
      },
    };
  }
}
