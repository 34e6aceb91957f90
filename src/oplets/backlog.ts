import { checkCount } from './checks.ts';
import { FifoQueue } from './fifo.ts';
import { Notifier } from './notifier.ts';
import type { Emit, OpletContext, Wait } from './oplet.ts';

const DEFAULT_CAPACITY = 10_000;

export interface QueueOptions {
  /** This is how many tuples may wait. */
  capacity?: number;
}

export function capacityOf({ capacity = DEFAULT_CAPACITY }: QueueOptions): number {
  return checkCount('capacity', capacity);
}

export function queueIsFull(capacity: number): Error {
  return new RangeError(`The queue already holds ${capacity} tuples`);
}

export function stoppedMidway(): Error {
  return new Error('The job stopped before this tuple was through');
}

/** Says whether a tuple may go now. If not, it calls `retry` when one may. */
export type Turnstile = (retry: () => void) => boolean;

export interface TupleQueue<Tuple> {
  readonly size: number;
  push(tuple: Tuple): void;
  shift(): Tuple;
}

/** Tuples that wait until their turnstile lets them through and nothing downstream is busy. */
export class Backlog<Tuple> {
  /** This is true while tuples are leaving or a retry is due, either of which will see to a new tuple. */
  private isAttended = false;
  private readonly emptied = new Notifier();

  constructor(
    private readonly context: Omit<OpletContext<unknown>, 'output'>,
    private readonly emit: Emit<Tuple>,
    private readonly mayPass: Turnstile = () => true,
    readonly line: TupleQueue<Tuple> = new FifoQueue(),
  ) {}

  readonly untilEmpty = (): Wait => (this.line.size > 0 ? this.emptied.wait() : undefined);

  /** Passes the tuple on at once if it may go. */
  offer(tuple: Tuple, capacity: number): void {
    if (this.line.size >= capacity) throw queueIsFull(capacity);
    this.line.push(tuple);
    if (!this.isAttended) this.release();
  }

  /** Passes the tuple on from another call stack. */
  defer(tuple: Tuple): void {
    this.line.push(tuple);
    if (!this.isAttended) this.releaseLater();
  }

  /** Passes everything on, whatever is busy. */
  flush(): void {
    while (this.line.size > 0) this.emit(this.line.shift());
  }

  /** Drops and counts the tuples, for a stop that leaves them no way out. */
  abandon(): void {
    const error = stoppedMidway();
    while (this.line.size > 0) {
      this.line.shift();
      this.context.fail(error);
    }
  }

  private releaseLater(): void {
    this.isAttended = true;
    this.context.clock.after(0, this.release);
  }

  private readonly release = (): void => {
    this.isAttended = true;
    // Tuples that arrive meanwhile wait for the next turn, so that feedback cannot hold the thread.
    for (let left = this.line.size; left > 0 && this.line.size > 0; left -= 1) {
      const wait = this.context.busy();
      wait?.then(this.release, this.context.crash);
      if (wait !== undefined || !this.mayPass(this.release)) return;
      this.emit(this.line.shift());
    }
    this.isAttended = false;
    if (this.line.size > 0) this.releaseLater();
    else this.emptied.fire();
  };
}
