export interface NewRecord {
  stream: string;
  wallMs: number;
  body: unknown;
}

export interface StoredRecord extends NewRecord {
  /** Rises by one with each record, over all streams. */
  sequence: number;
}

/** Work owed to a consumer. A timer is a delivery that is due later. */
export interface Delivery {
  consumer: string;
  key: string;
  dueWallMs: number;
  /** The wait first asked for. It caps the wait after a restart with a wrong date. */
  delayMs: number;
  body: unknown;
}

export interface Snapshot {
  lastSequence: number;
  state: [key: string, value: unknown][];
  deliveries: Delivery[];
}

/** Written whole or not at all. */
export interface Batch {
  records: StoredRecord[];
  state: [key: string, value: unknown][];
  /** Each entry replaces all of that consumer's deliveries. */
  deliveries: [consumer: string, owed: readonly Delivery[]][];
}

/** Where a `Store` keeps things. After a failed `write`, the store calls `open` again. */
export interface Storage {
  open(): Promise<Snapshot>;
  write(batch: Batch): Promise<void>;
  read(stream: string, afterSequence: number, limit: number): Promise<StoredRecord[]>;
  close(): Promise<void>;
}
