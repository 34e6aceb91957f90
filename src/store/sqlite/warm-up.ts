import sqlite from 'node-sqlite3-wasm';

/**
 * V8 compiles each of SQLite's functions at its first call, which is most of the time that opening a file takes.
 * A thread that is waiting for its file can get that done in memory.
 */
export function warmUp(): void {
  const connection = new sqlite.Database();
  connection.exec(
    'PRAGMA cache_size = -256; CREATE TABLE sample (key TEXT PRIMARY KEY, value) WITHOUT ROWID',
  );
  connection.all('SELECT max(key) FROM sample');
  connection.close();
}
