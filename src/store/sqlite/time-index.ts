import type sqlite from 'node-sqlite3-wasm';
import { HOUR_MS } from '../../time/clock.ts';

/** Forward jumps count too: a Pi that always boots in 1970 would otherwise make every stretch span every date. */
const JUMPS = `
  SELECT * FROM (
    SELECT sequence, (
      SELECT wall_ms FROM records WHERE sequence < later.sequence ORDER BY sequence DESC LIMIT 1
    ) AS from_wall_ms, wall_ms FROM records AS later
  ) WHERE coalesce(wall_ms - from_wall_ms, -1) NOT BETWEEN 0 AND ${HOUR_MS}`;

const NEAREST_STRETCHES = `
  SELECT first, last FROM (
    SELECT sequence AS first, to_wall_ms AS first_ms,
      lead(sequence - 1, 1, (SELECT max(sequence) FROM records)) OVER next AS last,
      lead(from_wall_ms, 1, (SELECT wall_ms FROM records ORDER BY sequence DESC LIMIT 1)) OVER next AS last_ms
    FROM clock_jumps WINDOW next AS (ORDER BY sequence)
  ) ORDER BY max(first_ms - ?1, ?1 - last_ms, 0), first DESC LIMIT ?2`;

/**
 * Between two jumps of the wall clock, records are in time order and can be bisected. So only the jumps
 * are indexed, and an ordinary commit writes nothing more. A trigger keeps the index, whoever inserts.
 */
export function ensureTimeIndex(connection: sqlite.Database, schema: 'main' | 'temp'): void {
  if (connection.all('PRAGMA table_info(clock_jumps)').length > 0) return;
  connection.exec(`
    BEGIN;
    CREATE TABLE ${schema}.clock_jumps (
      sequence INTEGER PRIMARY KEY, from_wall_ms INTEGER, to_wall_ms INTEGER NOT NULL
    );
    INSERT INTO clock_jumps ${JUMPS};
    CREATE TRIGGER ${schema}.note_clock_jump AFTER INSERT ON records BEGIN
      INSERT OR REPLACE INTO clock_jumps ${JUMPS} AND sequence = new.sequence;
    END;
    COMMIT`);
}

/** `isNoLater` compares the time with the first record between two sequences, which may be sealed. */
export function findTime(
  connection: sqlite.Database,
  wallMs: number,
  limit: number,
  isNoLater: (from: number, to: number) => boolean,
): number[] {
  return connection.all(NEAREST_STRETCHES, [wallMs, limit]).map(({ first, last }) => {
    let [low, high] = [Number(first), Number(last)];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (isNoLater(middle, high)) low = middle;
      else high = middle - 1;
    }
    return low;
  });
}
