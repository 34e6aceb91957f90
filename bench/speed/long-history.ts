import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import sqlite from 'node-sqlite3-wasm';
import { CYCLE_STREAM } from '../../src/history/cycle-record.ts';
import { CYCLE_SUMMARISER } from '../../src/history/summariser.ts';
import { hourOf } from '../../src/store/segments/segment.ts';
import { DatabaseFile } from '../../src/store/sqlite/database-file.ts';
import { DATABASE_NAME } from '../../src/store/sqlite/sqlite-storage.ts';
import type { StoredRecord } from '../../src/store/storage.ts';
import { VolatileStorage } from '../../src/store/volatile-storage.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../src/time/clock.ts';
import { openNoisySchool } from './noisy-school.ts';

/** More than a day's chart reads. */
const SIMULATED_HOURS = 28;
const SEQUENCES_PER_DAY = 1500;

/**
 * Makes a data folder whose last day is simulated, and ends now. Earlier days are copies of its sealed rows, so their
 * indexes, roll-ups, digests and size are those of real history, but their records bear the wrong times and must not be read.
 */
export async function recordLongHistory(folder: string, roomCount: number, days: number): Promise<void> {
  const records = (await simulateUntilNow(roomCount)).map((record) => ({
    ...record,
    sequence: record.sequence + days * SEQUENCES_PER_DAY,
  }));
  mkdirSync(folder);
  const path = join(folder, DATABASE_NAME);
  const file = new DatabaseFile(path, CYCLE_SUMMARISER);
  file.open();
  file.write({ records, state: [], settled: [], scheduled: [] });
  while (file.seal(CYCLE_STREAM, MINUTE_MS));
  // This commits the sealing too.
  file.write({ records: [], state: [['cursor/mqtt', records.at(-1)?.sequence]], settled: [], scheduled: [] });
  file.close();
  copyFirstDay(path, days);
}

/** The last hour is squeezed into the present one, so that a whole hour is unsealed whenever the benchmark runs. */
async function simulateUntilNow(roomCount: number): Promise<StoredRecord[]> {
  const storage = new VolatileStorage(Number.POSITIVE_INFINITY);
  const { gateway, clock } = await openNoisySchool(roomCount, storage);
  gateway.start();
  await clock.advance(SIMULATED_HOURS * HOUR_MS);
  const records = await storage.read(CYCLE_STREAM, 0, Number.POSITIVE_INFINITY);
  await gateway.close();

  const nowMs = Date.now();
  const hourStartMs = hourOf(nowMs) * HOUR_MS;
  const lastHourStartMs = clock.wallMs() - HOUR_MS;
  const moved = (wallMs: number): number => {
    const sinceMs = wallMs - lastHourStartMs;
    return hourStartMs + Math.min(sinceMs, Math.floor((sinceMs * (nowMs - hourStartMs)) / HOUR_MS));
  };
  return records.map((record) =>
    JSON.parse(JSON.stringify(record), (key, value) => (key === 'wallMs' ? moved(value) : value)),
  );
}

function copyFirstDay(path: string, days: number): void {
  const connection = new sqlite.Database(path);
  const [back, sequences] = ['days.back', `days.back * ${SEQUENCES_PER_DAY}`];
  connection.exec(`
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = OFF;
    CREATE TEMP TABLE days AS WITH RECURSIVE counted (back) AS (
      SELECT ${days} UNION ALL SELECT back - 1 FROM counted WHERE back > 1
    ) SELECT back FROM counted;
    CREATE TEMP TABLE day AS SELECT * FROM segments WHERE hour < (SELECT min(hour) + 24 FROM segments);
    INSERT INTO packs SELECT last_sequence - ${sequences}, stream, packs.hour - 24 * ${back}, packed
      FROM days CROSS JOIN day JOIN packs USING (last_sequence);
    INSERT INTO digests SELECT last_sequence - ${sequences}, crc, digest
      FROM days CROSS JOIN day JOIN digests USING (last_sequence);
    INSERT INTO summaries SELECT key, summaries.hour - 24 * ${back}, segment - ${sequences}, json
      FROM summaries JOIN day ON segment = last_sequence CROSS JOIN days ORDER BY 1, 2;
    INSERT INTO segments SELECT last_sequence - ${sequences}, first_sequence - ${sequences},
      first_wall_ms - ${back} * ${DAY_MS}, hour - 24 * ${back}, recorded_ms - ${back} * ${DAY_MS}, unsealed_bytes, sealed_bytes
      FROM days CROSS JOIN day;
    DELETE FROM clock_jumps;
    INSERT INTO clock_jumps SELECT first_sequence, NULL, first_wall_ms FROM segments ORDER BY last_sequence LIMIT 1;
    PRAGMA journal_mode = WAL`);
  connection.close();
}
