import type { Clock, Timer } from './clock.ts';

/** Timers that end together. */
export class TimerSet {
  private readonly running = new Set<Timer>();

  constructor(private readonly clock: Clock) {}

  after(delayMs: number, action: () => void): Timer {
    const timer = this.clock.after(delayMs, () => {
      this.running.delete(timer);
      action();
    });
    this.running.add(timer);
    return {
      cancel: () => {
        this.running.delete(timer);
        timer.cancel();
      },
    };
  }

  cancelAll(): void {
    for (const timer of this.running) timer.cancel();
    this.running.clear();
  }
}
