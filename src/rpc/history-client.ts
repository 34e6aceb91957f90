import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { withSqlite } from '../common/lean-wasm.ts';
import { storedHistory } from '../history/query-source.ts';
import type { HistoryPages } from '../history/read-history.ts';
import type { SqliteDatabase } from '../store/sqlite/database.ts';
import { DATABASE_NAME } from '../store/sqlite/sqlite-storage.ts';
import { historyThrough } from '../store/storage.ts';
import { callService, NoService, noDataIn } from './client.ts';

/** Gives `read` the history in a data folder, through its service if one runs. The folder is never changed. */
export async function withHistory<Result>(
  dataFolder: string,
  read: (history: HistoryPages) => Promise<Result>,
): Promise<Result> {
  const live = historyThrough((kind, args) => callService(dataFolder, { kind, args }));
  if (await isServed(live.readGaps())) return read(live);
  return readDatabase(dataFolder, (database) => read(storedHistory(database)));
}

/** Resolves to false if the call found no service. */
export async function isServed(call: Promise<unknown>): Promise<boolean> {
  try {
    await call;
    return true;
  } catch (error) {
    if (error instanceof NoService) return false;
    throw error;
  }
}

/** Reads a database that is closed, or held still by its service. */
export async function readDatabase<Result>(
  dataFolder: string,
  read: (database: SqliteDatabase) => Promise<Result>,
): Promise<Result> {
  const path = join(dataFolder, DATABASE_NAME);
  if (!existsSync(path)) throw noDataIn(dataFolder);
  // SQLite is loaded on demand, since it takes longer to load than the service takes to answer.
  const { readInPlace } = await withSqlite(() => import('../store/sqlite/read-in-place.ts'));
  const result = await readInPlace(path, read);
  if (!result) throw new Error(`The service changed ${path} while it was being read. Try again.`);
  return result.value;
}
