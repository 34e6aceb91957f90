import TinyQueue from 'tinyqueue';
import { FifoQueue } from './fifo.ts';

interface Entry {
  readonly value: number;
  /** A value that has left the window is in neither half. */
  half: Half | undefined;
}

/** A heap with the value nearest the middle on top. Entries that have left are cleared out lazily. */
class Half {
  size = 0;
  private heap: TinyQueue<Entry>;

  constructor(private readonly compare: (a: Entry, b: Entry) => number) {
    this.heap = new TinyQueue([], compare);
  }

  get top(): Entry | undefined {
    while (this.heap.length > 0 && !this.heap.peek()?.half) this.heap.pop();
    return this.heap.peek();
  }

  add(entry: Entry): void {
    entry.half = this;
    this.size += 1;
    this.heap.push(entry);
  }

  remove(entry: Entry): void {
    entry.half = undefined;
    this.size -= 1;
    // On a steady rise, those that have left never come to the top.
    if (this.heap.length <= 2 * this.size + 8) return;
    const present = this.heap.data.filter(({ half }) => half);
    this.heap = new TinyQueue(present, this.compare);
  }

  giveTopTo(other: Half): void {
    other.add(this.top as Entry);
    this.heap.pop();
    this.size -= 1;
  }
}

/** Tracks the middle of a window's values, at O(log n) for each that comes or goes. */
export class RunningMedian {
  private readonly entries = new FifoQueue<Entry>();
  private readonly low = new Half((a, b) => b.value - a.value);
  private readonly high = new Half((a, b) => a.value - b.value);

  get lower(): number {
    return this.low.top?.value ?? Number.NaN;
  }

  /** This equals `lower` for an odd number of values. */
  get upper(): number {
    return this.high.size < this.low.size ? this.lower : (this.high.top?.value ?? Number.NaN);
  }

  /** Adds a value to a window of `count` at most. */
  add(value: number, count = Number.POSITIVE_INFINITY): void {
    if (this.entries.size === count) this.removeOldest();
    const entry: Entry = { value, half: undefined };
    this.entries.push(entry);
    (value > this.lower ? this.high : this.low).add(entry);
    this.balance();
  }

  removeOldest(): void {
    const entry = this.entries.shift();
    entry.half?.remove(entry);
    this.balance();
  }

  private balance(): void {
    if (this.low.size > this.high.size + 1) this.low.giveTopTo(this.high);
    else if (this.high.size > this.low.size) this.high.giveTopTo(this.low);
  }
}

/**
 * Returns a function that takes each new value and gives the median of the last `count`. With an even
 * number in hand it takes the middle value nearer the newest, so that it only returns values it was given.
 */
export function slidingMedian(count: number): (value: number) => number {
  const middle = new RunningMedian();
  return (value) => {
    middle.add(value, count);
    return value >= middle.upper ? middle.upper : middle.lower;
  };
}
