interface Link<Item> {
  item: Item;
  before: Link<Item> | undefined;
  after: Link<Item> | undefined;
}

/** A queue from which any item can be removed. A `Map` alone finds its first item ever more slowly as it drains. */
export class KeyedQueue<Item> {
  private readonly links = new Map<string, Link<Item>>();
  private head: Link<Item> | undefined;
  private tail: Link<Item> | undefined;

  get size(): number {
    return this.links.size;
  }

  get first(): Item | undefined {
    return this.head?.item;
  }

  get(key: string): Item | undefined {
    return this.links.get(key)?.item;
  }

  /** Replaces any item with the same key, at the back. */
  push(key: string, item: Item): void {
    this.delete(key);
    const link = { item, before: this.tail, after: undefined };
    if (this.tail) this.tail.after = link;
    else this.head = link;
    this.tail = link;
    this.links.set(key, link);
  }

  delete(key: string): void {
    const link = this.links.get(key);
    if (!link) return;
    if (link.before) link.before.after = link.after;
    else this.head = link.after;
    if (link.after) link.after.before = link.before;
    else this.tail = link.before;
    this.links.delete(key);
  }

  /** The first `limit` items that pass the test. */
  filter(test: (item: Item) => boolean, limit = Number.POSITIVE_INFINITY): Item[] {
    const items: Item[] = [];
    for (let link = this.head; link && items.length < limit; link = link.after) {
      if (test(link.item)) items.push(link.item);
    }
    return items;
  }
}
