import type sqlite from 'node-sqlite3-wasm';
import { MalformedPack, unpack } from '../segments/pack.ts';
import {
  type Gap,
  hourOf,
  type RangeOptions,
  type RangePage,
  type SummaryPage,
} from '../segments/segment.ts';
import { decode, recordFrom } from '../segments/values.ts';
import type { StoredRecord } from '../storage.ts';
import { readRange } from './range-pages.ts';
import { packAt, segmentAt } from './segment-tables.ts';
import { ensureTimeIndex, findTime } from './time-index.ts';

/** Pages are small, so that commits get their turn between them. */
const SUMMARIES_PER_PAGE = 2000;

/** Reads records alike, whether they are sealed or not. Every sealed record is older than every other. */
export class RecordReader {
  /** A reader that is catching up asks for the same hour many times. */
  private lastUnpacked: { id: number; records: StoredRecord[] } | undefined;

  constructor(private readonly connection: sqlite.Database) {}

  /** A sealed hour that cannot be read is passed over, or it would stop a cursor for good. */
  read(
    stream: string,
    afterSequence: number,
    limit: number,
    onDamage?: (sequence: number) => void,
  ): StoredRecord[] {
    let found: StoredRecord[] = [];
    for (let id = this.packAfter(stream, afterSequence); id !== undefined; id = this.packAfter(stream, id)) {
      try {
        found = found.concat(this.unpacked(id).filter(({ sequence }) => sequence > afterSequence));
      } catch (error) {
        if (!onDamage || !(error instanceof MalformedPack)) throw error;
        onDamage(id);
      }
      if (found.length >= limit) return found.slice(0, limit);
    }
    const query = 'SELECT * FROM records WHERE sequence > ? AND stream = ? ORDER BY sequence LIMIT ?';
    return found.concat(
      this.connection.all(query, [afterSequence, stream, limit - found.length]).map(recordFrom),
    );
  }

  readAround(stream: string, sequence: number, upTo: number, after: number): StoredRecord[] {
    const query = 'SELECT * FROM records WHERE sequence <= ? AND stream = ? ORDER BY sequence DESC LIMIT ?';
    let earlier = this.connection.all(query, [sequence, stream, upTo]).map(recordFrom).reverse();
    let id = this.packAfter(stream, sequence - 1) ?? this.packBefore(stream, sequence);
    for (; id !== undefined && earlier.length < upTo; id = this.packBefore(stream, id)) {
      const sealed = this.unpacked(id).filter((record) => record.sequence <= sequence);
      earlier = sealed.slice(earlier.length - upTo).concat(earlier);
    }
    return after > 0 ? earlier.concat(this.read(stream, sequence, after)) : earlier;
  }

  readRange(
    stream: string,
    firstHour: number,
    lastHour: number,
    afterSequence: number,
    options?: RangeOptions,
  ): RangePage {
    return readRange(this.connection, { stream, firstHour, lastHour, afterSequence, ...options });
  }

  readSummaries(key: string, after: [hour: number, sequence: number], lastHour: number): SummaryPage {
    // As one text, since this build is slow to hand over rows.
    const query = `
      SELECT '[' || coalesce(group_concat(concat('[', hour, ',', segment, ',', json, ']')), '') || ']' AS json,
        (SELECT coalesce(max(last_sequence), 0) FROM segments) AS sealed_through
      FROM (
        SELECT * FROM summaries WHERE key = ? AND (hour, segment) > (?, ?) AND hour <= ?
        ORDER BY hour, segment LIMIT ${SUMMARIES_PER_PAGE}
      )`;
    const [row] = this.connection.all(query, [key, ...after, lastHour]);
    return { rowsJson: String(row?.json), sealedThrough: Number(row?.sealed_through) };
  }

  readState(key: string): unknown {
    const [row] = this.connection.all('SELECT json FROM state WHERE key = ?', key);
    return row ? decode(row.json) : null;
  }

  readGaps(): Gap[] {
    const query = `
      SELECT first_sequence AS firstSequence, last_sequence AS lastSequence,
        from_wall_ms AS fromWallMs, to_wall_ms AS toWallMs, cause
      FROM gaps ORDER BY first_sequence`;
    return this.connection.all(query) as unknown as Gap[];
  }

  findTime(wallMs: number, limit: number): number[] {
    // A file that is only read may never have been given its index.
    ensureTimeIndex(this.connection, 'temp');
    return findTime(this.connection, wallMs, limit, (from, to) => this.isNoLater(from, to, wallMs));
  }

  /** Whether the first record between two sequences is stamped by a time. A restore leaves runs with none. */
  private isNoLater(from: number, to: number, wallMs: number): boolean {
    const segment = segmentAt(this.connection, from);
    if (!segment) {
      const query = 'SELECT wall_ms FROM records WHERE sequence BETWEEN ? AND ? LIMIT 1';
      return Number(this.connection.all(query, [from, to])[0]?.wall_ms) <= wallMs;
    }
    if (segment.firstSequence > to) return false;
    if (segment.hour !== hourOf(wallMs)) return segment.hour < hourOf(wallMs);
    // The times between two jumps only rise, so any such record will do.
    const ids = 'SELECT last_sequence AS id FROM packs WHERE last_sequence BETWEEN ? AND ?';
    return this.connection
      .all(ids, [from, segment.lastSequence])
      .flatMap(({ id }) => this.unpacked(Number(id)))
      .some((record) => record.sequence >= from && record.sequence <= to && record.wallMs <= wallMs);
  }

  private packAfter(stream: string, sequence: number): number | undefined {
    const query = 'SELECT min(last_sequence) AS id FROM packs WHERE stream = ? AND last_sequence > ?';
    return (this.connection.all(query, [stream, sequence])[0]?.id as number | null) ?? undefined;
  }

  private packBefore(stream: string, sequence: number): number | undefined {
    const query = 'SELECT max(last_sequence) AS id FROM packs WHERE stream = ? AND last_sequence < ?';
    return (this.connection.all(query, [stream, sequence])[0]?.id as number | null) ?? undefined;
  }

  private unpacked(id: number): StoredRecord[] {
    if (this.lastUnpacked?.id !== id)
      this.lastUnpacked = { id, records: unpack(packAt(this.connection, id)) };
    return this.lastUnpacked.records;
  }
}
