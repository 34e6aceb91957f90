import TinyQueue from 'tinyqueue';
import type { Clock, Timer } from './clock.ts';

class VirtualTimer implements Timer {
  next: VirtualTimer | undefined;

  constructor(public action: (() => void) | undefined) {}

  cancel(): void {
    this.action = undefined;
  }
}

/** A site's rooms set timers for the same moment one after another. Such a run takes one place in the queue. */
interface TimerList {
  readonly dueMs: number;
  readonly order: number;
  first: VirtualTimer;
  last: VirtualTimer;
}

/** Time that moves only when told to. Timers fire by due time, then in the order they were set. */
export class VirtualClock implements Clock {
  private nowMs = 0;
  private listsMade = 0;
  private newest: TimerList | undefined;
  private readonly lists = new TinyQueue<TimerList>([], (a, b) => a.dueMs - b.dueMs || a.order - b.order);

  constructor(private wallOffsetMs = 0) {}

  monotonicMs(): number {
    return this.nowMs;
  }

  wallMs(): number {
    return this.nowMs + this.wallOffsetMs;
  }

  after(delayMs: number, action: () => void): Timer {
    const timer = new VirtualTimer(action);
    const dueMs = this.nowMs + Math.max(0, delayMs);
    if (this.newest?.dueMs === dueMs) {
      this.newest.last.next = timer;
      this.newest.last = timer;
    } else {
      this.newest = { dueMs, order: this.listsMade++, first: timer, last: timer };
      this.lists.push(this.newest);
    }
    return timer;
  }

  /** Moves time on, letting the promises that each moment's timers resolve run before the next moment. */
  async advance(durationMs: number): Promise<void> {
    const endMs = this.nowMs + durationMs;
    await undefined;
    await promisesSettled();
    for (let next = this.lists.peek(); next && next.dueMs <= endMs; next = this.lists.peek()) {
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
    for (let list = this.lists.peek(); list && list.dueMs <= this.nowMs; list = this.lists.peek()) {
      const { action, next } = list.first;
      if (next) list.first = next;
      else if (this.lists.pop() === this.newest) this.newest = undefined;
      fired ||= action !== undefined;
      action?.();
    }
    return fired;
  }
}

/** Called from a promise job, a tick runs only once every queued promise job has. */
function promisesSettled(): Promise<void> {
  return new Promise((resolve) => process.nextTick(resolve));
}
