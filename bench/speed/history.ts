import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { silentLog } from '../../src/common/log.ts';
import { CYCLE_STREAM } from '../../src/history/cycle-record.ts';
import { readCycles } from '../../src/history/read-history.ts';
import { readRollUps } from '../../src/history/read-roll-ups.ts';
import { CYCLE_SUMMARISER } from '../../src/history/summariser.ts';
import { onWindowMove } from '../../src/simulation/virtual-gateway.ts';
import { DatabaseFile } from '../../src/store/sqlite/database-file.ts';
import { DATABASE_NAME, SqliteStorage } from '../../src/store/sqlite/sqlite-storage.ts';
import type { Storage, StoredRecord } from '../../src/store/storage.ts';
import { DAY_MS, every, MINUTE_MS } from '../../src/time/clock.ts';
import { openNoisySchool } from './noisy-school.ts';

const ROOMS = 12;
const YEAR_DAYS = 365;
/** School days, which are busier than the year's average. */
const SIMULATED_DAYS = 5;
const MEGABYTE = 1e6;
const ALL_TIME = { fromWallMs: 0, toWallMs: Number.MAX_SAFE_INTEGER };

interface Result {
  measure: string;
  figure: string;
  goal: string;
  isMet: boolean;
}

export async function run(): Promise<Result[]> {
  // Not in /tmp, which may be in memory, where the kernel counts no writes.
  const folder = mkdtempSync('/var/tmp/casement-bench-');
  try {
    const path = join(folder, DATABASE_NAME);
    const { records, bytesPerDay } = await recordSchoolDays(path);
    repeatForAYear(path, records);
    const bytes = statSync(path).size;
    const { chartMs, readSeconds, cycles } = await readYear(folder);
    return [
      atMost('Bytes written a day, 12 rooms', bytesPerDay / MEGABYTE, 40, 'MB'),
      atMost('A room-record at rest', bytes / (cycles * ROOMS), 16, 'bytes'),
      atMost('A year of 12 rooms at rest', bytes / MEGABYTE, 100, 'MB'),
      atMost("A year of one room's roll-ups", chartMs, 300, 'ms'),
      {
        measure: 'Reading every record of a year',
        figure: `${readSeconds.toFixed(1)} s`,
        goal: 'none',
        isMet: true,
      },
    ];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function atMost(measure: string, value: number, most: number, unit: string): Result {
  return {
    measure,
    figure: `${value.toFixed(1)} ${unit}`,
    goal: `at most ${most} ${unit}`,
    isMet: value <= most,
  };
}

/** The real gateway on real SQLite, which runs on this thread so as to keep step with virtual time. */
async function recordSchoolDays(path: string): Promise<{ records: StoredRecord[]; bytesPerDay: number }> {
  const file = new DatabaseFile(path, CYCLE_SUMMARISER);
  const storage: Storage = {
    open: async () => file.open().snapshot,
    write: async (batch) => file.write(batch),
    read: async (...args) => file.read(...args),
    close: async () => file.close(),
  };
  const { gateway, clock } = await openNoisySchool(ROOMS, storage);
  const { store } = gateway;
  // What the outbox, the keeper and motorised windows add to a simulation's writes.
  store.onCommit(() => store.cell('cursor/mqtt').set(store.lastSequence));
  every(clock, MINUTE_MS, () => file.seal(CYCLE_STREAM, MINUTE_MS));
  onWindowMove(gateway, (room, { window }) => {
    const position = store.cell(`window/${room}`);
    for (const [afterMs, value] of [
      [0, null],
      [MINUTE_MS / 3, window],
    ] as const) {
      clock.after(afterMs, () => {
        position.set(value);
        store.commitSoon();
      });
    }
  });
  gateway.start();
  const bytesBefore = bytesWritten();
  await clock.advance(SIMULATED_DAYS * DAY_MS);
  const bytesPerDay = (bytesWritten() - bytesBefore) / SIMULATED_DAYS;
  const records = file.read(CYCLE_STREAM, 0, Number.MAX_SAFE_INTEGER);
  await gateway.close();
  return { records, bytesPerDay };
}

/** What this process has had the kernel send to a disk, in whole pages. */
function bytesWritten(): number {
  return Number(/^write_bytes: (\d+)/m.exec(readFileSync('/proc/self/io', 'utf8'))?.[1]);
}

/** Each hour is packed alone, so repeating the days does not flatter their size. */
function repeatForAYear(path: string, records: StoredRecord[]): void {
  const file = new DatabaseFile(path, CYCLE_SUMMARISER);
  file.open();
  for (let round = 1; round < YEAR_DAYS / SIMULATED_DAYS; round += 1) {
    const later = records.map((record) => ({
      ...record,
      sequence: record.sequence + round * records.length,
      wallMs: record.wallMs + round * SIMULATED_DAYS * DAY_MS,
    }));
    for (let start = 0; start < later.length; start += 60) {
      file.write({ records: later.slice(start, start + 60), state: [], settled: [], scheduled: [] });
      file.seal(CYCLE_STREAM, MINUTE_MS);
    }
  }
  file.close();
}

/** Through the storage thread of a service that has just started. */
async function readYear(folder: string): Promise<{ chartMs: number; readSeconds: number; cycles: number }> {
  const storage = new SqliteStorage(folder, silentLog, '#history-worker');
  try {
    await storage.open();
    const startMs = performance.now();
    await readRollUps(storage.history, 'r5', ALL_TIME);
    const chartMs = performance.now() - startMs;
    let cycles = 0;
    for await (const _ of readCycles(storage.history, ALL_TIME)) cycles += 1;
    return { chartMs, readSeconds: (performance.now() - startMs - chartMs) / 1000, cycles };
  } finally {
    await storage.close();
  }
}
