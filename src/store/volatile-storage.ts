import type { Batch, Snapshot, Storage, StoredRecord } from './storage.ts';

/** Keeps no changes of state, and only the newest records: for simulations, which leave nothing behind. */
export class VolatileStorage implements Storage {
  private readonly records: StoredRecord[] = [];

  constructor(
    private readonly recordsKept = 0,
    private readonly firstState: Snapshot['state'] = [],
  ) {}

  async open(): Promise<Snapshot> {
    return { lastSequence: 0, state: this.firstState, deliveries: [] };
  }

  async write(batch: Batch): Promise<void> {
    for (const record of batch.records) {
      if (this.records.push(record) > this.recordsKept) this.records.shift();
    }
  }

  async read(stream: string, afterSequence: number, limit: number): Promise<StoredRecord[]> {
    return this.records
      .filter((record) => record.stream === stream && record.sequence > afterSequence)
      .slice(0, limit);
  }

  async close(): Promise<void> {}
}
