import type { Gap, RangeOptions, RangePage, SummaryPage } from './segments/segment.ts';

export interface NewRecord {
  stream: string;
  wallMs: number;
  body: unknown;
}

export interface StoredRecord extends NewRecord {
  /** Rises by one with each record, over all streams, and leaps when a backup is restored. */
  sequence: number;
}

/** Work owed to a consumer. A timer is a delivery that is due later. */
export interface Delivery {
  consumer: string;
  key: string;
  /** This time is on the store's `Timeline`, which a jump of the date leaves alone. */
  dueMs: number;
  /** The timeline's epoch when the wait began. */
  epoch: number;
  attempts: number;
  body: unknown;
}

export interface Snapshot {
  lastSequence: number;
  state: [key: string, value: unknown][];
  deliveries: Delivery[];
}

/** A batch is written whole or not at all. */
export interface Batch {
  records: StoredRecord[];
  /** A value of `undefined` deletes its key. */
  state: [key: string, value: unknown][];
  /** These are removed before `scheduled` is written. */
  settled: Pick<Delivery, 'consumer' | 'key'>[];
  /** Each replaces any with the same consumer and key. */
  scheduled: Delivery[];
}

/** Look-ups in committed records. */
export interface History {
  /**
   * Jumps of the wall clock cut history into stretches. For the `limit` stretches nearest to a time, gives
   * the sequence of the last record at or before it, or else of the first.
   */
  findTime(wallMs: number, limit: number): Promise<number[]>;
  /** The last `upTo` records as far as `sequence`, and the first `after` beyond it, oldest first. */
  readAround(stream: string, sequence: number, upTo: number, after: number): Promise<StoredRecord[]>;
  /** A page of the records stamped within some hours, in the order written. */
  readRange(
    stream: string,
    firstHour: number,
    lastHour: number,
    afterSequence: number,
    options?: RangeOptions,
  ): Promise<RangePage>;
  /** A page of the summaries that sealing made under a key. */
  readSummaries(key: string, after: [hour: number, sequence: number], lastHour: number): Promise<SummaryPage>;
  readGaps(): Promise<Gap[]>;
  /** The value of a state cell, or `null`. */
  readState(key: string): Promise<unknown>;
}

/** A history whose every look-up goes through one function. */
export function historyThrough(
  lookUp: (method: keyof History, args: unknown[]) => Promise<unknown>,
): History {
  const methods: (keyof History)[] = [
    'findTime',
    'readAround',
    'readRange',
    'readSummaries',
    'readGaps',
    'readState',
  ];
  const entries = methods.map((method) => [method, (...args: unknown[]) => lookUp(method, args)]);
  return Object.fromEntries(entries) as History;
}

/** Where a `Store` keeps things. After a failed `write`, the store calls `open` again. */
export interface Storage {
  /** This is absent where no history is kept. */
  readonly history?: History;
  open(): Promise<Snapshot>;
  write(batch: Batch): Promise<void>;
  read(stream: string, afterSequence: number, limit: number): Promise<StoredRecord[]>;
  close(): Promise<void>;
}
