import type { Difference } from '../../config/editor/differences.ts';
import type { UndoStep } from '../../config/editor/undo.ts';
import type { Store } from '../../store/store.ts';

const KEY_PREFIX = 'web/changes/';
const MAX_CHANGES = 200;
/** The store holds its cells in memory. */
const MAX_CHARACTERS = 1_000_000;

export interface Change {
  id: number;
  time: string;
  by: string;
  address: string | undefined;
  /** This is the id of the change that it takes back. */
  undoes?: number | undefined;
  differences: Difference[];
}

export interface KeptChange extends Change {
  undo: UndoStep[];
}

/** Keeps the latest changes that were made on the page, a cell for each. */
export class ChangeLog {
  constructor(private readonly store: Store) {}

  /** The newest comes first. */
  list(): KeptChange[] {
    const changes = this.store.keys(KEY_PREFIX).map((key) => this.store.cell(key).get() as KeptChange);
    return changes.sort((a, b) => b.id - a.id);
  }

  add(change: Omit<KeptChange, 'id'>): number {
    const earlier = this.list();
    const id = (earlier[0]?.id ?? 0) + 1;
    const text = JSON.stringify({ id, ...change });
    this.store.cell(KEY_PREFIX + id).set(JSON.parse(text));
    let characters = text.length;
    for (const [index, old] of earlier.entries()) {
      characters += JSON.stringify(old).length;
      if (index + 1 >= MAX_CHANGES || characters > MAX_CHARACTERS) this.remove(old.id);
    }
    return id;
  }

  remove(id: number): void {
    this.store.cell(KEY_PREFIX + id).delete();
  }
}
