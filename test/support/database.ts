import sqlite from 'node-sqlite3-wasm';

/** Runs one statement on the database of a service that has stopped cleanly. */
export function query(path: string, sql: string): Record<string, unknown>[] {
  const database = new sqlite.Database(path);
  try {
    database.exec('PRAGMA locking_mode = EXCLUSIVE');
    return database.all(sql);
  } finally {
    database.close();
  }
}
