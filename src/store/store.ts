import { InputError, messageOf } from '../common/errors.ts';
import { Listeners } from '../common/listeners.ts';
import type { Log } from '../common/log.ts';
import { type Clock, SECOND_MS, waitAtMost } from '../time/clock.ts';
import { Deliveries } from './deliveries.ts';
import type { Batch, History, NewRecord, Snapshot, Storage, StoredRecord } from './storage.ts';
import { type SavedTimeline, TIMELINE_KEY, Timeline } from './timeline.ts';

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
  maxWaitingRecords: number;
  /** Commits each change unasked, for a program with no cycle of its own to commit on. */
  isEager?: boolean;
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
  /** Commits are numbered from 1 in each run. This one, and all before it, are on disk. */
  lastCommitNumber = 0;
  /** The number of the commit that has saved, or will save, every change so far. */
  coveringCommitNumber = 0;
  readonly deliveries: Deliveries;
  readonly log: Log;
  private readonly timeline: Timeline;
  private readonly state = new Map<string, unknown>();
  private readonly changedKeys = new Set<string>();
  private readonly commitListeners = new Listeners();
  private readonly awaitingCommit: (() => void)[] = [];
  private readonly loadListeners: ((snapshot: Snapshot) => void)[] = [];
  /** Those of a failed commit keep the sequence that it gave them. */
  private waitingRecords: (NewRecord & { sequence?: number })[] = [];
  private commitsBegun = 0;
  private isOpen = false;
  private isClosed = false;
  private failure: string | undefined;
  private busySinceMs: number | undefined;
  private lastWork: Promise<unknown> = Promise.resolve();
  private nextCommit: Promise<void> | undefined;

  private constructor(private readonly options: StoreOptions) {
    this.log = options.log;
    this.timeline = new Timeline(options.clock);
    this.deliveries = new Deliveries(this.timeline, () => this.noteChange());
  }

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
    // Or a service that keeps dying before its first cycle would never see its timers run down.
    if (store.timeline.isDateBehind && !store.deliveries.isEmpty) store.commitSoon();
    return store;
  }

  /** Why commits are not reaching the disk, if they are not. */
  get fault(): string | undefined {
    const isSlow =
      this.busySinceMs !== undefined && this.options.clock.monotonicMs() - this.busySinceMs > SLOW_COMMIT_MS;
    return this.failure ?? (isSlow ? 'the disk is not answering' : undefined);
  }

  get hasUnsavedChanges(): boolean {
    return this.lastCommitNumber < this.coveringCommitNumber;
  }

  /** Values are plain JSON data, and are never changed in place once set. */
  cell<Value>(key: string): DeletableCell<Value> {
    return {
      get: () => this.state.get(key) as Value | undefined,
      set: (value) => {
        this.noteChange();
        this.state.set(key, value);
        this.changedKeys.add(key);
      },
      delete: () => {
        this.noteChange();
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

  append(record: NewRecord): void {
    this.noteChange();
    const excess = this.waitingRecords.push(record) - this.options.maxWaitingRecords;
    if (excess <= 0 || (this.isOpen && !this.fault)) return;
    this.waitingRecords.splice(0, excess);
    this.log.warn('History that could not be saved no longer fits in memory: the oldest is being lost.');
  }

  /** Committed records only. */
  async read(stream: string, afterSequence: number, limit: number): Promise<StoredRecord[]> {
    return this.isOpen ? this.options.storage.read(stream, afterSequence, limit) : [];
  }

  /** A disk that takes no more can still be read, though it lacks what has waited in memory since its `fault`. */
  history(): History {
    const { history } = this.options.storage;
    const isHung = this.fault !== undefined && this.failure === undefined;
    if (history && !isHung) return history;
    throw new Error(`History cannot be read: ${this.fault ?? 'no database is open'}.`);
  }

  /** Hears what was saved, if that could not be read at the start. */
  onLateLoad(listener: (snapshot: Snapshot) => void): void {
    if (!this.hasLoaded) this.loadListeners.push(listener);
  }

  /** Returns a function that stops the listening. */
  onCommit(listener: () => void): () => void {
    return this.commitListeners.add(listener);
  }

  /** Runs `action` once every change so far is on disk. It asks for no commit, and outlasts a failed one. */
  afterCommit(action: () => void): void {
    this.awaitingCommit.push(action);
    this.noteChange();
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
    this.deliveries.allowForMissedTime();
    this.isClosed = true;
    this.commitSoon();
    await this.lastWork;
    this.isOpen = false;
    await this.options.storage.close();
  }

  private noteChange(): void {
    this.coveringCommitNumber = this.commitsBegun + 1;
    if (!this.options.isEager) return;
    if (this.isClosed) throw new Error('The store is closed.');
    this.commitSoon();
  }

  private async load(): Promise<void> {
    this.busySinceMs = this.options.clock.monotonicMs();
    const snapshot = await this.options.storage.open();
    if (this.hasLoaded) this.overwrite(snapshot);
    else this.restore(snapshot);
    this.lastSequence = Math.max(this.lastSequence, snapshot.lastSequence);
    this.isOpen = true;
    this.hasLoaded = true;
    this.busySinceMs = undefined;
    for (const listener of this.loadListeners.splice(0)) listener(snapshot);
    if (!this.isClosed) this.deliveries.allowForMissedTime();
  }

  /** What was changed before the disk came up is newer than what it holds. */
  private restore({ state, deliveries }: Snapshot): void {
    let shiftMs = 0;
    for (const [key, value] of state) {
      if (key === TIMELINE_KEY) shiftMs = this.timeline.resume(value as SavedTimeline);
      else if (!this.changedKeys.has(key)) this.state.set(key, value);
    }
    this.deliveries.restore(deliveries, shiftMs);
  }

  /** On reopening, memory is ahead of the disk, which may even be a new file. */
  private overwrite({ state, deliveries, lastSequence }: Snapshot): void {
    // A commit can fail after it has reached the disk.
    this.waitingRecords = this.waitingRecords.filter(({ sequence }) => !sequence || sequence > lastSequence);
    for (const key of this.state.keys()) this.changedKeys.add(key);
    for (const [key] of state) if (key !== TIMELINE_KEY) this.changedKeys.add(key);
    this.deliveries.overwrite(deliveries);
  }

  private async write(): Promise<void> {
    if (!this.isOpen) await this.load();
    if (!this.isClosed) this.deliveries.allowForMissedTime();
    this.busySinceMs = this.options.clock.monotonicMs();
    const batch = this.takeBatch();
    this.commitsBegun += 1;
    const coveredActions = this.awaitingCommit.length;
    try {
      await this.options.storage.write(batch);
    } catch (error) {
      this.waitingRecords = [...batch.records, ...this.waitingRecords];
      throw error;
    }
    this.lastCommitNumber = this.commitsBegun;
    this.lastSequence += batch.records.length;
    this.busySinceMs = undefined;
    if (this.failure !== undefined) this.log.info('Saving to disk works again.');
    this.failure = undefined;
    for (const action of this.awaitingCommit.splice(0, coveredActions)) action();
    this.commitListeners.tell();
  }

  private takeBatch(): Batch {
    const batch: Batch = {
      records: this.waitingRecords.map(({ stream, wallMs, body }, index) => {
        return { sequence: this.lastSequence + 1 + index, stream, wallMs, body };
      }),
      state: [...this.changedKeys].map((key) => [key, this.state.get(key)]),
      ...this.deliveries.takeChanges(),
    };
    if (!this.deliveries.isEmpty || this.timeline.isWorthSaving)
      batch.state.push([TIMELINE_KEY, this.timeline.save()]);
    this.waitingRecords = [];
    this.changedKeys.clear();
    return batch;
  }

  private fail(error: unknown): void {
    const failure = messageOf(error);
    if (failure !== this.failure) this.log.warn(`Cannot save to disk: ${failure}. Changes wait in memory.`);
    this.failure = failure;
    this.isOpen = false;
  }
}
