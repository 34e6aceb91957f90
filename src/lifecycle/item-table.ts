import { InputError } from '../common/errors.ts';
import type { DeletableCell } from '../store/store.ts';
import { hasEnded, type Item } from './item.ts';

/** The part of a `Store` that items are kept in. */
export interface ItemStore {
  readonly hasLoaded: boolean;
  cell<Value>(key: string): Pick<DeletableCell<Value>, 'get' | 'set' | 'delete'>;
  keys(prefix: string): string[];
}

export function memoryStore(): ItemStore {
  const values = new Map<string, unknown>();
  return {
    hasLoaded: true,
    cell: <Value>(key: string) => ({
      get: () => values.get(key) as Value | undefined,
      set: (value: Value) => values.set(key, value),
      delete: () => values.delete(key),
    }),
    keys: (prefix) => [...values.keys()].filter((key) => key.startsWith(prefix)),
  };
}

/** Holds one model's living items, a cell each. */
export class ItemTable {
  private readonly prefix: string;
  private count: number | undefined;

  constructor(
    private readonly store: ItemStore,
    private readonly system: string,
    private readonly maxItems: number,
  ) {
    this.prefix = `item/${encodeURIComponent(system)}/`;
  }

  get(id: string): Item | undefined {
    return this.loaded()
      .cell<Item>(this.prefix + id)
      .get();
  }

  all(): Item[] {
    const keys = this.loaded().keys(this.prefix);
    return keys.flatMap((key) => this.store.cell<Item>(key).get() ?? []);
  }

  /** Throws unless an item of this id can be added. */
  checkRoomFor(id: string): void {
    if (this.get(id)) throw new InputError(`${this.system} already has an item "${id}".`);
    this.count ??= this.all().length;
    if (this.count >= this.maxItems)
      throw new InputError(`${this.system} has ${this.maxItems} items, its limit. End or discard some.`);
  }

  /** An item that has ended leaves nothing behind. */
  save(item: Item): void {
    if (hasEnded(item)) {
      this.delete(item.item);
      return;
    }
    const cell = this.store.cell<Item>(this.prefix + item.item);
    if (this.count !== undefined && !cell.get()) this.count += 1;
    cell.set(item);
  }

  delete(id: string): void {
    const cell = this.store.cell<Item>(this.prefix + id);
    if (!cell.get()) return;
    if (this.count !== undefined) this.count -= 1;
    cell.delete();
  }

  /** Until the store has loaded, a saved item would look new and be overwritten. */
  private loaded(): ItemStore {
    if (!this.store.hasLoaded) throw new Error('Items are unknown until the disk can be read.');
    return this.store;
  }
}
