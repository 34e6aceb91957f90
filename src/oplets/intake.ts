import { FifoQueue } from './fifo.ts';
import { Notifier } from './notifier.ts';
import type { Emit, Wait } from './oplet.ts';

const MAX_HELD_TUPLES = 100_000;

/** The sources' tuples enter a job here, and wait here while it is paused. */
export class Intake {
  private isPaused = false;
  /** Stays true while held tuples are let in, so that a new one cannot overtake them. */
  private isHolding = false;
  private isLettingIn = false;
  private readonly held = new FifoQueue<() => void>();
  private readonly resumed = new Notifier();

  guard<Tuple>(emit: Emit<Tuple>, fail: (error: unknown) => void): Emit<Tuple> {
    return (tuple) => (this.isHolding ? this.hold(emit, tuple, fail) : emit(tuple));
  }

  busy(): Wait {
    return this.isPaused ? this.resumed.wait() : undefined;
  }

  pause(): void {
    this.isPaused = true;
    this.isHolding = true;
  }

  resume(): void {
    this.isPaused = false;
    if (this.isLettingIn) return;
    this.isLettingIn = true;
    while (!this.isPaused && this.held.size > 0) this.held.shift()();
    this.isLettingIn = false;
    this.isHolding = this.isPaused;
    this.resumed.fire();
  }

  private hold<Tuple>(emit: Emit<Tuple>, tuple: Tuple, fail: (error: unknown) => void): void {
    if (this.held.size < MAX_HELD_TUPLES) this.held.push(() => emit(tuple));
    else fail(new RangeError(`The job is paused, and already holds ${MAX_HELD_TUPLES} tuples`));
  }
}
