import { InputError, messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { type Clock, SECOND_MS, waitAtMost } from '../time/clock.ts';
import type { Batch, Delivery, History, NewRecord, Snapshot, Storage, StoredRecord } from './storage.ts';

const OPEN_WAIT_MS = 5 * SECOND_MS;
const SLOW_COMMIT_MS = 30 * SECOND_MS;

/** One value of state. `set` is seen at once and reaches the disk with the store's next commit. */
export interface Cell<Value> {
  get(): Value | undefined;
  set(value: Value): void;
  /** Commits now, without waiting for the next cycle. */
  commit(): Promise<void>;
}

export interface DeletableCell<Value> extends Cell<Value> {
  delete(): void;
}

export interface StoreOptions {
  storage: Storage;
  clock: Clock;
  log: Log;
  /** While the disk fails, records past this many are dropped, oldest first. */
  mostWaitingRecords: number;
}

/**
 * The one durable mechanism: records, state and deliveries. Changes take effect in memory at once and
 * gather until `commit` writes them in one transaction, so no caller but an acknowledgement waits for a disk.
 */
export class Store {
  /** False while the disk has failed since the start, so that saved state is still unknown. */
  hasLoaded = false;
  /** The number of the newest committed record. */
  lastSequence = 0;
  private readonly state = new Map<string, unknown>();
  private readonly deliveries = new Map<string, readonly Delivery[]>();
  private readonly changedKeys = new Set<string>();
  private readonly changedConsumers = new Set<string>();
  private readonly commitListeners: (() => void)[] = [];
  private readonly loadListeners: ((snapshot: Snapshot) => void)[] = [];
  private waitingRecords: NewRecord[] = [];
  private isOpen = false;
  private failure: string | undefined;
  private busySinceMs: number | undefined;
  private lastWork: Promise<unknown> = Promise.resolve();
  private nextCommit: Promise<void> | undefined;

  private constructor(private readonly options: StoreOptions) {}

  /** Starts empty, and keeps trying, if the disk fails or stalls. Only a fault of the user's rejects. */
  static async open(options: StoreOptions): Promise<Store> {
    const store = new Store(options);
    let refusal: InputError | undefined;
    store.lastWork = store.load().catch((error: unknown) => {
      if (error instanceof InputError) refusal = error;
      else store.fail(error);
    });
    await waitAtMost(options.clock, OPEN_WAIT_MS, store.lastWork);
    if (refusal) throw refusal;
    return store;
  }

  /** Why commits are not reaching the disk, if they are not. */
  get fault(): string | undefined {
    const isSlow =
      this.busySinceMs !== undefined && this.options.clock.monotonicMs() - this.busySinceMs > SLOW_COMMIT_MS;
    return this.failure ?? (isSlow ? 'the disk is not answering' : undefined);
  }

  /** Values are plain JSON data, and are never changed in place once set. */
  cell<Value>(key: string): DeletableCell<Value> {
    return {
      get: () => this.state.get(key) as Value | undefined,
      set: (value) => {
        this.state.set(key, value);
        this.changedKeys.add(key);
      },
      delete: () => {
        this.state.delete(key);
        this.changedKeys.add(key);
      },
      commit: () => this.commit(),
    };
  }

  /** The keys of the cells that hold a value. It looks at every key, so keep it off busy paths. */
  keys(prefix: string): string[] {
    return [...this.state.keys()].filter((key) => key.startsWith(prefix));
  }

  owedTo(consumer: string): readonly Delivery[] {
    return this.deliveries.get(consumer) ?? [];
  }

  /** Replaces any delivery with the same consumer and key. */
  schedule(delivery: Delivery): void {
    this.settle(delivery.consumer, delivery.key);
    this.deliveries.set(delivery.consumer, [...this.owedTo(delivery.consumer), delivery]);
  }

  settle(consumer: string, key: string): void {
    const others = this.owedTo(consumer).filter((delivery) => delivery.key !== key);
    this.deliveries.set(consumer, others);
    this.changedConsumers.add(consumer);
  }

  append(record: NewRecord): void {
    const excess = this.waitingRecords.push(record) - this.options.mostWaitingRecords;
    if (excess <= 0) return;
    this.waitingRecords.splice(0, excess);
    this.options.log.warn(
      'History that could not be saved no longer fits in memory: the oldest is being lost.',
    );
  }

  /** Committed records only. */
  async read(stream: string, afterSequence: number, limit: number): Promise<StoredRecord[]> {
    return this.isOpen ? this.options.storage.read(stream, afterSequence, limit) : [];
  }

  /** Throws while the disk fails, since what it holds is then out of date. */
  history(): History {
    const { history } = this.options.storage;
    if (history && this.isOpen && !this.fault) return history;
    throw new Error(`History cannot be read: ${this.fault ?? 'no database is open'}.`);
  }

  /** Hears what was saved, if that could not be read at the start. */
  onLateLoad(listener: (snapshot: Snapshot) => void): void {
    if (!this.hasLoaded) this.loadListeners.push(listener);
  }

  onCommit(listener: () => void): void {
    this.commitListeners.push(listener);
  }

  /** Resolves once every change so far is on disk. Callers that arrive during a write share the next one. */
  commit(): Promise<void> {
    if (this.nextCommit !== undefined) return this.nextCommit;
    const commit = this.lastWork.then(() => {
      this.nextCommit = undefined;
      return this.write();
    });
    this.nextCommit = commit;
    this.lastWork = commit.catch((error: unknown) => this.fail(error));
    return commit;
  }

  /** Commits for a caller that need not wait. A failure shows in `fault`, and the changes are kept. */
  commitSoon(): void {
    void this.commit();
  }

  async close(): Promise<void> {
    this.commitSoon();
    await this.lastWork;
    this.isOpen = false;
    await this.options.storage.close();
  }

  private async load(): Promise<void> {
    this.busySinceMs = this.options.clock.monotonicMs();
    const snapshot = await this.options.storage.open();
    // On reopening, memory is ahead of the disk, which may even be a new file.
    for (const key of this.state.keys()) this.changedKeys.add(key);
    for (const consumer of this.deliveries.keys()) this.changedConsumers.add(consumer);
    for (const [key, value] of snapshot.state) {
      if (!this.changedKeys.has(key)) this.state.set(key, value);
    }
    for (const delivery of snapshot.deliveries) {
      if (this.changedConsumers.has(delivery.consumer)) continue;
      this.deliveries.set(delivery.consumer, [...this.owedTo(delivery.consumer), delivery]);
    }
    this.lastSequence = Math.max(this.lastSequence, snapshot.lastSequence);
    this.isOpen = true;
    this.hasLoaded = true;
    this.busySinceMs = undefined;
    for (const listener of this.loadListeners.splice(0)) listener(snapshot);
  }

  private async write(): Promise<void> {
    if (!this.isOpen) await this.load();
    this.busySinceMs = this.options.clock.monotonicMs();
    const batch = this.takeBatch();
    try {
      await this.options.storage.write(batch);
    } catch (error) {
      this.waitingRecords = [...batch.records, ...this.waitingRecords];
      // Or reopening would bring a deleted value back.
      for (const [key] of batch.state) this.changedKeys.add(key);
      throw error;
    }
    this.lastSequence += batch.records.length;
    this.busySinceMs = undefined;
    if (this.failure !== undefined) this.options.log.info('Saving to disk works again.');
    this.failure = undefined;
    for (const listener of this.commitListeners) listener();
  }

  private takeBatch(): Batch {
    const batch: Batch = {
      records: this.waitingRecords.map(({ stream, wallMs, body }, index) => {
        return { sequence: this.lastSequence + 1 + index, stream, wallMs, body };
      }),
      state: [...this.changedKeys].map((key) => [key, this.state.get(key)]),
      deliveries: [...this.changedConsumers].map((consumer) => [consumer, this.owedTo(consumer)]),
    };
    this.waitingRecords = [];
    this.changedKeys.clear();
    this.changedConsumers.clear();
    return batch;
  }

  private fail(error: unknown): void {
    const failure = messageOf(error);
    if (failure !== this.failure) this.options.log.warn(`Cannot save to disk: ${failure}. Control goes on.`);
    this.failure = failure;
    this.isOpen = false;
  }
}
