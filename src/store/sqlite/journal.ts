import type sqlite from 'node-sqlite3-wasm';
import { HOUR_MS } from '../../time/clock.ts';
import { MalformedPack, pack, unpack } from '../segments/pack.ts';
import { type Gap, type HourRun, hourOf, type RangePage, type SummaryPage } from '../segments/segment.ts';
import type { StoredRecord } from '../storage.ts';
import { segmentAt } from './segment-tables.ts';
import { ensureTimeIndex, findTime } from './time-index.ts';
import { decode, recordFrom } from './values.ts';

/** Pages are small, so that commits get their turn between them. */
const PAGE_BYTES = 128 * 1024;
const PACKS_PER_PAGE = 24;
const ROWS_PER_PAGE = 2000;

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

  readRange(stream: string, firstHour: number, lastHour: number, afterSequence: number): RangePage {
    const sealed = this.connection.prepare(`
      SELECT last_sequence, packed FROM packs INDEXED BY packs_by_stream
      WHERE stream = ? AND last_sequence > ? AND hour BETWEEN ? AND ? ORDER BY last_sequence LIMIT ${PACKS_PER_PAGE}`);
    const page = { packs: [] as string[], afterSequence };
    try {
      let bytes = 0;
      for (const row of sealed.iterate([stream, afterSequence, firstHour, lastHour])) {
        const packed = Buffer.from(row.packed as Uint8Array);
        page.packs.push(packed.toString('base64'));
        page.afterSequence = Number(row.last_sequence);
        bytes += packed.length;
        if (bytes >= PAGE_BYTES) break;
      }
    } finally {
      sealed.finalize();
    }
    return page.packs.length > 0 ? page : this.unsealedRange(stream, firstHour, lastHour, afterSequence);
  }

  readSummaries(
    key: string,
    after: [hour: number, sequence: number],
    lastHour: number,
    runs: HourRun[] = [[after[0], lastHour]],
  ): SummaryPage {
    // As one text, since this build is slow to hand over rows. A cross join keeps the order of the runs.
    const query = `
      SELECT '[' || coalesce(group_concat(concat('[', hour, ',', segment, ',', summary, ']')), '') || ']' AS json,
        (SELECT coalesce(max(last_sequence), 0) FROM segments) AS sealed_through
      FROM (
        SELECT hour, segment, summaries.json AS summary FROM json_each(?4) AS run CROSS JOIN summaries
        WHERE summaries.key = ?1 AND hour BETWEEN CAST(run.key AS INTEGER) AND run.value
          AND (hour > ?2 OR segment > ?3)
        LIMIT ${ROWS_PER_PAGE}
      )`;
    const left = runs.flatMap(([first, last]) =>
      last < after[0] ? [] : `"${Math.max(first, after[0])}":${Math.min(last, lastHour)}`,
    );
    const [row] = this.connection.all(query, [key, ...after, `{${left}}`]);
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

  /** Looks at a bounded run of rows, since a file from format 1 may hold years of them. */
  private unsealedRange(
    stream: string,
    firstHour: number,
    lastHour: number,
    afterSequence: number,
  ): RangePage {
    const query = `
      SELECT max(sequence) AS last FROM (
        SELECT sequence, sum(bytes) OVER (ORDER BY sequence) - bytes AS bytes_before FROM (
          SELECT sequence, iif(stream = ?2 AND wall_ms >= ?3 AND wall_ms < ?4, length(deflated_json), 0) AS bytes
          FROM records WHERE sequence > ?1 ORDER BY sequence LIMIT ${ROWS_PER_PAGE}
        )
      ) WHERE bytes_before < ${PAGE_BYTES}`;
    const range = [afterSequence, stream, firstHour * HOUR_MS, (lastHour + 1) * HOUR_MS];
    const last = this.connection.all(query, range)[0]?.last;
    if (typeof last !== 'number') return { packs: [] };
    const rows = this.connection.all(
      'SELECT * FROM records WHERE sequence > ? AND stream = ? AND wall_ms >= ? AND wall_ms < ? AND sequence <= ?',
      [...range, last],
    );
    return { packs: [Buffer.from(pack(rows.map(recordFrom))).toString('base64')], afterSequence: last };
  }

  /** A pack's id is the sequence of its last record. */
  private packAfter(stream: string, sequence: number): number | undefined {
    const query = 'SELECT min(last_sequence) AS id FROM packs WHERE stream = ? AND last_sequence > ?';
    return (this.connection.all(query, [stream, sequence])[0]?.id as number | null) ?? undefined;
  }

  private packBefore(stream: string, sequence: number): number | undefined {
    const query = 'SELECT max(last_sequence) AS id FROM packs WHERE stream = ? AND last_sequence < ?';
    return (this.connection.all(query, [stream, sequence])[0]?.id as number | null) ?? undefined;
  }

  private unpacked(id: number): StoredRecord[] {
    if (this.lastUnpacked?.id !== id) {
      const [row] = this.connection.all('SELECT packed FROM packs WHERE last_sequence = ?', id);
      this.lastUnpacked = { id, records: unpack(row?.packed as Uint8Array) };
    }
    return this.lastUnpacked.records;
  }
}
