import TinyQueue from 'tinyqueue';
import type { Clock, Timer } from './clock.ts';

class VirtualTimer implements Timer {
  constructor(
    readonly dueMs: number,
    readonly order: number,
    public action: (() => void) | undefined,
  ) {}

  cancel(): void {
    this.action = undefined;
  }
}

/** Time that moves only when told to. Timers fire by due time, then in the order they were set. */
export class VirtualClock implements Clock {
  private nowMs = 0;
  private timersSet = 0;
  private readonly timers = new TinyQueue<VirtualTimer>([], (a, b) => a.dueMs - b.dueMs || a.order - b.order);

  constructor(private wallOffsetMs = 0) {}

  monotonicMs(): number {
    return this.nowMs;
  }

  wallMs(): number {
    return this.nowMs + this.wallOffsetMs;
  }

  after(delayMs: number, action: () => void): Timer {
    const timer = new VirtualTimer(this.nowMs + Math.max(0, delayMs), this.timersSet++, action);
    this.timers.push(timer);
    return timer;
  }

  /** Moves time on, letting the promises that each moment's timers resolve run before the next moment. */
  async advance(durationMs: number): Promise<void> {
    const endMs = this.nowMs + durationMs;
    await undefined;
    await promisesSettled();
    for (let next = this.timers.peek(); next && next.dueMs <= endMs; next = this.timers.peek()) {
      this.nowMs = Math.max(this.nowMs, next.dueMs);
      if (this.fireDue()) await promisesSettled();
    }
    this.nowMs = endMs;
  }

  /** Moves time on as a stalled process sees it: overdue timers fire late, at the next `advance`. */
  stall(durationMs: number): void {
    this.nowMs += durationMs;
  }

  /** Steps the wall clock alone, as network time does. */
  stepWall(byMs: number): void {
    this.wallOffsetMs += byMs;
  }

  private fireDue(): boolean {
    let fired = false;
    for (let next = this.timers.peek(); next && next.dueMs <= this.nowMs; next = this.timers.peek()) {
      this.timers.pop();
      fired ||= next.action !== undefined;
      next.action?.();
    }
    return fired;
  }
}

/** Called from a promise job, a tick runs only once every queued promise job has. */
function promisesSettled(): Promise<void> {
  return new Promise((resolve) => process.nextTick(resolve));
}
