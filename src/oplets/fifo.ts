/** A queue whose `shift` costs the same at any length, which an array's does not. */
export class FifoQueue<Item> {
  private arriving: Item[] = [];
  /** The oldest item is last. */
  private leaving: Item[] = [];

  get size(): number {
    return this.arriving.length + this.leaving.length;
  }

  get oldest(): Item | undefined {
    return this.leaving.length > 0 ? this.leaving.at(-1) : this.arriving[0];
  }

  push(item: Item): void {
    this.arriving.push(item);
  }

  /** The queue must not be empty. */
  shift(): Item {
    if (this.leaving.length === 0) [this.arriving, this.leaving] = [this.leaving, this.arriving.reverse()];
    return this.leaving.pop() as Item;
  }

  toArray(): Item[] {
    return this.leaving.toReversed().concat(this.arriving);
  }
}
