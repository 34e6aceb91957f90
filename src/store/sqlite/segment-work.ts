import type sqlite from 'node-sqlite3-wasm';
import { HOUR_MS } from '../../time/clock.ts';
import type { DiskUsage, Segment } from '../segments/segment.ts';
import { type Digest, digestPack, newestUndigested } from './digests.ts';
import { endedHour, remove, type SealOptions, seal } from './sealing.ts';
import { recordGap, segmentAt } from './segment-tables.ts';

/** Free pages beyond this go back to the file system. It is over the most that eviction keeps free. */
const MAX_SPARE_BYTES = 2 * 1024 * 1024;
const PAGES_RETURNED_AT_ONCE = 128;
const WEEK_OF_SEGMENTS = 168;

/** Runs `work` in the open transaction, or in a new one that it leaves open. A throw undoes the whole of it. */
export function transact<Result>(connection: sqlite.Database, work: () => Result): Result {
  if (!connection.inTransaction) connection.exec('BEGIN');
  try {
    return work();
  } catch (error) {
    if (connection.inTransaction) connection.exec('ROLLBACK');
    throw error;
  }
}

/** The SQL behind `Upkeep`. Nothing here commits, so that an hour's sealing costs no commit of its own. */
export class SegmentWork {
  constructor(private readonly connection: sqlite.Database) {}

  seal(options: SealOptions): Segment | undefined {
    const heads = endedHour(this.connection, options.stream);
    return heads && this.change(() => seal(this.connection, heads, options));
  }

  digestOlder(stream: string, digest: Digest): boolean {
    const packId = newestUndigested(this.connection, stream);
    if (packId !== undefined) this.change(() => digestPack(this.connection, packId, digest));
    return packId !== undefined;
  }

  remove(segment: Segment, isEvicted: boolean): void {
    if (segmentAt(this.connection, 0)?.lastSequence !== segment.lastSequence) return;
    this.change(() => {
      remove(this.connection, segment);
      if (isEvicted) recordGap(this.connection, segment, 'evicted');
    });
  }

  noteDamage(sequence: number): void {
    const segment = segmentAt(this.connection, sequence);
    if (segment) this.change(() => recordGap(this.connection, segment, 'damaged'));
  }

  survey(): Omit<DiskUsage, 'freeDiskBytes' | 'diskBytes'> {
    const [newest] = this.connection.all('SELECT * FROM segments ORDER BY last_sequence DESC LIMIT 1');
    const [week] = this.connection.all(`
      SELECT sum(sealed_bytes) * (count(*) - 1.0) / count(*) / (max(recorded_ms) - min(recorded_ms)) AS bytes_per_ms
      FROM (SELECT * FROM segments ORDER BY last_sequence DESC LIMIT ${WEEK_OF_SEGMENTS})`);
    const [damaged] = this.connection.all(
      "SELECT total(last_sequence - first_sequence + 1) AS records FROM gaps WHERE cause = 'damaged'",
    );
    return {
      oldest: segmentAt(this.connection, 0),
      recordedMs: Number(newest?.recorded_ms ?? 0),
      sealedBytesPerHour: Number(week?.bytes_per_ms) * HOUR_MS,
      unsealedBytes: Number(newest?.unsealed_bytes ?? 0),
      spareBytes: this.spareBytes(),
      damagedRecords: Number(damaged?.records),
    };
  }

  private change<Result>(work: () => Result): Result {
    return transact(this.connection, () => {
      const result = work();
      if (this.spareBytes() > MAX_SPARE_BYTES)
        this.connection.exec(`PRAGMA incremental_vacuum(${PAGES_RETURNED_AT_ONCE})`);
      return result;
    });
  }

  private spareBytes(): number {
    const query = 'SELECT freelist_count * page_size AS bytes FROM pragma_freelist_count, pragma_page_size';
    return Number(this.connection.all(query)[0]?.bytes);
  }
}
