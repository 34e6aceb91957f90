import type { StoredRecord } from './storage.ts';
import type { Cell, Store } from './store.ts';

export interface ArchiveSink {
  /** Names the cursor, so it must stay the same between runs. */
  name: string;
  stream: string;
  batchSize: number;
  isReady(): boolean;
  /** Resolves once the destination has confirmed every record. */
  send(records: StoredRecord[]): Promise<void>;
  onFailure(error: unknown): void;
}

/**
 * Hands committed records to a sink in order, at least once. It is only a cursor, which rides with the
 * store's next commit: after a crash the last few records go again.
 */
export class Archive {
  private readonly cursor: Cell<number>;
  private isDraining = false;
  private mayHaveMore = false;

  constructor(
    private readonly store: Store,
    private readonly sink: ArchiveSink,
  ) {
    this.cursor = store.cell(`cursor/${sink.name}`);
    this.rewindToJournal();
    store.onLateLoad(() => this.rewindToJournal());
    store.onCommit(() => this.wake());
  }

  /** Call when the sink becomes ready. Commits call it too, which also retries a failure. */
  wake(): void {
    this.mayHaveMore = true;
    if (!this.isDraining) void this.drain();
  }

  /** In a journal that was emptied or replaced, numbers start again, and an old cursor would skip them. */
  private rewindToJournal(): void {
    if ((this.cursor.get() ?? 0) > this.store.lastSequence) this.cursor.set(this.store.lastSequence);
  }

  private async drain(): Promise<void> {
    this.isDraining = true;
    try {
      while (this.mayHaveMore && this.sink.isReady()) {
        this.mayHaveMore = false;
        const records = await this.store.read(this.sink.stream, this.cursor.get() ?? 0, this.sink.batchSize);
        const last = records.at(-1);
        if (!last) continue;
        await this.sink.send(records);
        this.cursor.set(last.sequence);
        this.mayHaveMore ||= records.length === this.sink.batchSize;
      }
    } catch (error) {
      this.sink.onFailure(error);
    }
    this.isDraining = false;
  }
}
