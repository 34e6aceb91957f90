import type sqlite from 'node-sqlite3-wasm';
import { clamp } from '../../common/numbers.ts';
import { pack } from '../segments/pack.ts';
import { hourOf, type Segment } from '../segments/segment.ts';
import { inflatedBytes, recordFrom } from '../segments/values.ts';
import type { StoredRecord } from '../storage.ts';
import { type Digest, saveDigest } from './digests.ts';
import { recordGap } from './segment-tables.ts';

/** An hour of some 400 rooms. A busier one is cut, to bound the memory and the time that sealing takes. */
const MAX_UNSEALED_BYTES = 512 * 1024;
const MAX_RECORDS = 4000;
/**
 * Other streams hold outsiders' JSON, which may deflate a thousandfold, and would take two hundred times its
 * size as columns. So it is measured inflated, and taken apart only as far as a body's own fields.
 */
const MAX_OTHER_BYTES = 1024 * 1024;
const OTHER_LEVELS = 2;

/** What a program keeps beside the packs of one stream, so that its readers seldom need to unpack them. */
export interface Summariser {
  /** Sums up a segment's records, as JSON values by key. */
  summarise(records: StoredRecord[]): Iterable<[key: string, summary: unknown]>;
  digest: Digest;
}

export interface SealOptions {
  /** The stream to summarise. */
  stream: string;
  summariser: Summariser | undefined;
  /** A longer wait between two records was a stop or a clock jump, and counts as this much recording. */
  cycleMs: number;
}

/** A record's place, time and size, and its value if it is not of the stream to summarise. */
type Head = { sequence: number; wall_ms: number; bytes: number; other: Uint8Array | null };

/**
 * The records of the oldest unsealed hour, followed by the one that ended it. As that one stays, `records`
 * always tells the last sequence and the last time.
 */
export function endedHour(connection: sqlite.Database, stream: string): Head[] | undefined {
  const heads: Head[] = [];
  const query = `
    SELECT sequence, wall_ms, length(deflated_json) AS bytes, iif(stream = ?, NULL, deflated_json) AS other
    FROM records WHERE sequence > ? ORDER BY sequence LIMIT 64`;
  for (let bytes = 0, otherBytes = 0; ; ) {
    const page = connection.all(query, [stream, heads.at(-1)?.sequence ?? 0]) as Head[];
    if (page.length === 0) return undefined;
    for (const head of page) {
      const isOtherHour = hourOf(head.wall_ms) !== hourOf((heads[0] ?? head).wall_ms);
      const isFull = bytes >= MAX_UNSEALED_BYTES || otherBytes >= MAX_OTHER_BYTES;
      if (heads.push(head) > MAX_RECORDS || isFull || isOtherHour) return heads;
      bytes += head.bytes;
      if (head.other) otherBytes += inflatedBytes(head.other);
    }
  }
}

/** Moves the records of `endedHour` into one pack for each stream. Call it inside a transaction. */
export function seal(connection: sqlite.Database, heads: Head[], options: SealOptions): Segment {
  const [first, last] = [heads[0], heads.at(-2)] as [Head, Head];
  const [newest] = connection.all('SELECT recorded_ms FROM segments ORDER BY last_sequence DESC LIMIT 1');
  const recordedMs = heads.reduce(
    (sumMs, head, index) =>
      sumMs + clamp(head.wall_ms - (heads[index - 1] ?? head).wall_ms, 0, options.cycleMs),
    Number(newest?.recorded_ms ?? 0),
  );
  const segment = {
    firstSequence: first.sequence,
    lastSequence: last.sequence,
    hour: hourOf(first.wall_ms),
    recordedMs,
  };

  let sealedBytes = 0;
  for (const [stream, records] of streamsOf(connection, segment)) {
    const isSummarised = stream === options.stream;
    const packed = pack(records, isSummarised ? undefined : OTHER_LEVELS);
    connection.run('INSERT INTO packs VALUES (?, ?, ?, ?)', [idOf(records), stream, segment.hour, packed]);
    sealedBytes += packed.length;
    if (isSummarised && options.summariser)
      sealedBytes += saveSummaries(connection, segment, records, options.summariser);
  }
  const unsealedBytes = heads.reduce((sum, { bytes }) => sum + bytes, 0);
  connection.run('INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?, ?)', [
    last.sequence,
    first.sequence,
    first.wall_ms,
    segment.hour,
    recordedMs,
    unsealedBytes,
    sealedBytes,
  ]);
  connection.run('DELETE FROM records WHERE sequence <= ?', last.sequence);
  return segment;
}

function idOf(records: StoredRecord[]): number {
  return records.at(-1)?.sequence ?? 0;
}

/** Gives the number of bytes that it saved. */
function saveSummaries(
  connection: sqlite.Database,
  { hour, lastSequence }: Segment,
  records: StoredRecord[],
  summariser: Summariser,
): number {
  const digest = summariser.digest(records);
  saveDigest(connection, idOf(records), digest);
  let bytes = digest.length;
  for (const [key, summary] of summariser.summarise(records)) {
    const json = JSON.stringify(summary);
    connection.run('INSERT INTO summaries VALUES (?, ?, ?, ?)', [key, hour, lastSequence, json]);
    bytes += key.length + json.length;
  }
  return bytes;
}

function streamsOf(connection: sqlite.Database, segment: Segment): Map<string, StoredRecord[]> {
  const streams = new Map<string, StoredRecord[]>();
  for (const row of connection.all('SELECT * FROM records WHERE sequence <= ?', segment.lastSequence)) {
    let record: StoredRecord;
    try {
      record = recordFrom(row);
    } catch {
      // One bad record must not end sealing for good. Its bytes are kept, out of every reader's way.
      const body = {
        stream: row.stream,
        base64: Buffer.from(row.deflated_json as Uint8Array).toString('base64'),
      };
      record = { sequence: Number(row.sequence), stream: 'damaged', wallMs: Number(row.wall_ms), body };
      recordGap(
        connection,
        { ...segment, firstSequence: record.sequence, lastSequence: record.sequence },
        'damaged',
      );
    }
    const records = streams.get(record.stream) ?? [];
    records.push(record);
    streams.set(record.stream, records);
  }
  return streams;
}

/** Removes the oldest segment. Call it inside a transaction. */
export function remove(connection: sqlite.Database, { lastSequence, hour }: Segment): void {
  // Steps from key to key, so as not to read every summary.
  connection.run(
    `WITH RECURSIVE keys (key) AS (
       SELECT min(key) FROM summaries
       UNION ALL SELECT (SELECT min(key) FROM summaries WHERE key > keys.key) FROM keys WHERE key IS NOT NULL
     ) DELETE FROM summaries WHERE key IN keys AND hour = ? AND segment = ?`,
    [hour, lastSequence],
  );
  for (const table of ['packs', 'digests', 'segments'])
    connection.run(`DELETE FROM ${table} WHERE last_sequence <= ?`, lastSequence);
  // The time index begins with history's first record.
  connection.run('DELETE FROM clock_jumps WHERE sequence <= ?', lastSequence);
  connection.exec(`
    INSERT OR REPLACE INTO clock_jumps
      SELECT * FROM (SELECT first_sequence, NULL, first_wall_ms FROM segments ORDER BY last_sequence LIMIT 1)
      UNION ALL SELECT * FROM (SELECT sequence, NULL, wall_ms FROM records ORDER BY sequence LIMIT 1)
      ORDER BY 1 LIMIT 1`);
}
