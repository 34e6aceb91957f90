import type { Batch, Delivery, Snapshot, Storage, StoredRecord } from './storage.ts';

const MAX_UNSAVED_RECORDS = 100_000;

/** Holds every commit in memory, and saves them as one at shutdown. What it saves is what `file` would. */
export class MemoryStorage implements Storage {
  private readonly state = new Map<string, unknown>();
  private readonly deliveries = new Map<string, Delivery>();
  private records: StoredRecord[] = [];
  private saved: Pick<Snapshot, 'state' | 'deliveries'> | undefined;

  constructor(private readonly disk: Storage) {}

  async open(): Promise<Snapshot> {
    const snapshot = await this.disk.open();
    if (!this.saved)
      await this.write({ records: [], state: snapshot.state, settled: [], scheduled: snapshot.deliveries });
    this.saved = snapshot;
    const lastSequence = this.records.at(-1)?.sequence ?? snapshot.lastSequence;
    return { lastSequence, state: [...this.state], deliveries: [...this.deliveries.values()] };
  }

  async write({ records, state, settled, scheduled }: Batch): Promise<void> {
    if (this.records.length > MAX_UNSAVED_RECORDS) await this.save();
    for (const record of records) this.records.push(record);
    for (const [key, value] of state) {
      if (value === undefined) this.state.delete(key);
      else this.state.set(key, value);
    }
    for (const delivery of settled) this.deliveries.delete(nameOf(delivery));
    for (const delivery of scheduled) this.deliveries.set(nameOf(delivery), delivery);
  }

  async read(stream: string, afterSequence: number, limit: number): Promise<StoredRecord[]> {
    const unsaved = this.records.filter((each) => each.stream === stream && each.sequence > afterSequence);
    const saved = await this.disk.read(stream, afterSequence, limit);
    const lastSaved = saved.at(-1)?.sequence ?? 0;
    return [...saved, ...unsaved.filter(({ sequence }) => sequence > lastSaved)].slice(0, limit);
  }

  async close(): Promise<void> {
    try {
      await this.save();
    } finally {
      await this.disk.close();
    }
  }

  private async save(): Promise<void> {
    if (!this.saved) return;
    const next = { state: [...this.state], deliveries: [...this.deliveries.values()] };
    const deleted = this.saved.state.filter(([key]) => !this.state.has(key));
    await this.disk.write({
      records: this.records,
      state: [...deleted.map(([key]): [string, unknown] => [key, undefined]), ...next.state],
      settled: this.saved.deliveries,
      scheduled: next.deliveries,
    });
    this.records = [];
    this.saved = next;
  }
}

function nameOf({ consumer, key }: Batch['settled'][number]): string {
  return `${consumer.length}:${consumer}${key}`;
}
