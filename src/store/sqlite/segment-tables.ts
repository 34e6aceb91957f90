import type sqlite from 'node-sqlite3-wasm';
import { HOUR_MS } from '../../time/clock.ts';
import type { Gap, Segment } from '../segments/segment.ts';

/** A file of format 1 that is only read gets them empty, in `temp`. */
export function segmentTables(schema: 'main' | 'temp'): string {
  return `
    CREATE TABLE ${schema}.segments (
      last_sequence INTEGER PRIMARY KEY, first_sequence INTEGER NOT NULL, first_wall_ms INTEGER NOT NULL,
      hour INTEGER NOT NULL, recorded_ms INTEGER NOT NULL,
      unsealed_bytes INTEGER NOT NULL, sealed_bytes INTEGER NOT NULL
    );
    CREATE TABLE ${schema}.packs (
      last_sequence INTEGER PRIMARY KEY, stream TEXT NOT NULL, hour INTEGER NOT NULL, packed BLOB NOT NULL
    );
    CREATE INDEX ${schema}.packs_by_stream ON packs (stream, last_sequence, hour);
    CREATE TABLE ${schema}.summaries (
      key TEXT, hour INTEGER, segment INTEGER, json TEXT NOT NULL, PRIMARY KEY (key, hour, segment)
    ) WITHOUT ROWID;
    CREATE TABLE ${schema}.gaps (
      cause TEXT, first_sequence INTEGER, last_sequence INTEGER NOT NULL,
      from_wall_ms INTEGER NOT NULL, to_wall_ms INTEGER NOT NULL, PRIMARY KEY (cause, first_sequence)
    ) WITHOUT ROWID;`;
}

/** The segment that holds a sequence, or else the next. Nothing if the sequence is not sealed. */
export function segmentAt(connection: sqlite.Database, sequence: number): Segment | undefined {
  const query = `
    SELECT first_sequence AS firstSequence, last_sequence AS lastSequence, hour, recorded_ms AS recordedMs
    FROM segments WHERE last_sequence >= ? ORDER BY last_sequence LIMIT 1`;
  return connection.all(query, sequence)[0] as Segment | undefined;
}

/** A pack's id is the sequence of its last record. */
export function packAt(connection: sqlite.Database, id: number): Uint8Array {
  return connection.all('SELECT packed FROM packs WHERE last_sequence = ?', id)[0]?.packed as Uint8Array;
}

/** Lengthens the gap that ends just before it, so that a disk which stays full adds no rows. */
export function recordGap(connection: sqlite.Database, segment: Segment, cause: Gap['cause']): void {
  const { firstSequence, lastSequence, hour } = segment;
  const values = [cause, firstSequence, lastSequence, hour * HOUR_MS, (hour + 1) * HOUR_MS];
  const { changes } = connection.run(
    `UPDATE gaps SET last_sequence = max(last_sequence, ?3),
       from_wall_ms = min(from_wall_ms, ?4), to_wall_ms = max(to_wall_ms, ?5)
     WHERE cause = ?1 AND ?2 BETWEEN first_sequence AND last_sequence + 1`,
    values,
  );
  if (changes === 0) connection.run('INSERT INTO gaps VALUES (?, ?, ?, ?, ?)', values);
}
