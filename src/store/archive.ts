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

/** Holds the last sequence that a sink has confirmed. */
export function cursorOf(store: Store, sinkName: string): Cell<number> {
  return store.cell(`cursor/${sinkName}`);
}

/**
 * Hands committed records to a sink in order, at least once. It is only a cursor, which rides with the
 * store's next commit: after a crash the last few records go again.
 */
export class Archive {
  private readonly cursor: Cell<number>;
  private readonly stopListening: () => void;
  private lastDrain = Promise.resolve();
  private isDraining = false;
  private isClosed = false;
  private mayHaveMore = false;

  constructor(
    private readonly store: Store,
    private readonly sink: ArchiveSink,
  ) {
    this.cursor = cursorOf(store, sink.name);
    this.rewindToJournal();
    store.onLateLoad(() => this.rewindToJournal());
    this.stopListening = store.onCommit(() => this.wake());
  }

  /** Call when the sink becomes ready. Commits call it too, which also retries a failure. */
  wake(): void {
    this.mayHaveMore = true;
    if (!this.isDraining) this.lastDrain = this.drain();
  }

  /** Starts no more batches, and resolves once any that is under way has ended. */
  close(): Promise<void> {
    this.isClosed = true;
    this.stopListening();
    return this.lastDrain;
  }

  /** In a journal that was emptied or replaced, numbers start again, and an old cursor would skip them. */
  private rewindToJournal(): void {
    if ((this.cursor.get() ?? 0) > this.store.lastSequence) this.cursor.set(this.store.lastSequence);
  }

  private async drain(): Promise<void> {
    this.isDraining = true;
    while (this.mayHaveMore && !this.isClosed && this.sink.isReady()) {
      this.mayHaveMore = false;
      await this.sendBatch().catch((error: unknown) => this.sink.onFailure(error));
    }
    this.isDraining = false;
  }

  private async sendBatch(): Promise<void> {
    const { stream, batchSize } = this.sink;
    const records = await this.store.read(stream, this.cursor.get() ?? 0, batchSize);
    const last = records.at(-1);
    if (!last) return;
    await this.sink.send(records);
    this.cursor.set(last.sequence);
    this.mayHaveMore ||= records.length === batchSize;
  }
}
