import { deflateRawSync, inflateRawSync } from 'node:zlib';
import sqlite from 'node-sqlite3-wasm';
import { InputError, messageOf } from '../../common/errors.ts';
import type { Batch, Snapshot, StoredRecord } from '../storage.ts';
import { TIMELINE_KEY } from '../timeline.ts';
import { ensureTimeIndex, findTime } from './time-index.ts';

const FORMAT_VERSION = 1;

const SCHEMA = `
  CREATE TABLE records (
    sequence INTEGER PRIMARY KEY, stream TEXT NOT NULL, wall_ms INTEGER NOT NULL, deflated_json BLOB NOT NULL
  );
  CREATE TABLE state (key TEXT PRIMARY KEY, revision INTEGER NOT NULL, json TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE deliveries (
    consumer TEXT, key TEXT, due_ms INTEGER NOT NULL, json TEXT NOT NULL, epoch INTEGER NOT NULL,
    attempts INTEGER NOT NULL, PRIMARY KEY (consumer, key)
  ) WITHOUT ROWID;
  PRAGMA user_version = ${FORMAT_VERSION};
`;

/** Deliveries that were due by the wall clock keep their times, on a timeline that starts level with it. */
const ADOPT_TIMELINE = `
  INSERT INTO state
    SELECT '${TIMELINE_KEY}', 1, json_object('nowMs', max(due_wall_ms - delay_ms), 'offsetMs', 0, 'epoch', 0)
    FROM deliveries HAVING count(*) > 0;
  ALTER TABLE deliveries RENAME due_wall_ms TO due_ms;
  ALTER TABLE deliveries DROP delay_ms;
  ALTER TABLE deliveries ADD epoch INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE deliveries ADD attempts INTEGER NOT NULL DEFAULT 0;
`;

/** SQLite's words for a file that no retry will mend. */
const DAMAGE = /malformed|not a database|no such (table|column)|unsupported file format/;

export function isDamage(error: unknown): boolean {
  return !(error instanceof InputError) && DAMAGE.test(messageOf(error));
}

/** SQLite keeps no checksums, so damage inside a value shows only here. */
function decode(value: unknown): unknown {
  try {
    return JSON.parse(String(value instanceof Uint8Array ? inflateRawSync(value) : value));
  } catch (error) {
    throw new Error('a stored value is malformed', { cause: error });
  }
}

function recordFrom(row: Record<string, unknown>): StoredRecord {
  return {
    sequence: Number(row.sequence),
    stream: String(row.stream),
    wallMs: Number(row.wall_ms),
    body: decode(row.deflated_json),
  };
}

/** The SQL. Its calls block, so the service runs it on a worker thread. */
export class Database {
  private readonly connection: sqlite.Database;

  /** With `readOnlyLink`, another name for `path`, the file is opened by that name and is never written. */
  constructor(path: string, readOnlyLink?: string) {
    const readOnly = readOnlyLink !== undefined;
    this.connection = new sqlite.Database(readOnlyLink ?? path, { readOnly });
    try {
      const version = this.lockAndCheckVersion(path);
      if (!readOnly) this.prepareToWrite(version);
    } catch (error) {
      this.connection.close();
      throw error;
    }
  }

  snapshot(): Snapshot {
    const [last] = this.connection.all('SELECT max(sequence) AS sequence FROM records');
    return {
      lastSequence: Number(last?.sequence ?? 0),
      state: this.connection
        .all('SELECT key, json FROM state')
        .map((row) => [String(row.key), decode(row.json)]),
      deliveries: this.connection.all('SELECT * FROM deliveries').map((row) => ({
        consumer: String(row.consumer),
        key: String(row.key),
        dueMs: Number(row.due_ms ?? row.due_wall_ms),
        epoch: Number(row.epoch ?? 0),
        attempts: Number(row.attempts ?? 0),
        body: decode(row.json),
      })),
    };
  }

  /** After a throw, close the database: that rolls the transaction back. */
  write(batch: Batch): void {
    this.connection.exec('BEGIN');
    this.runEach(
      'INSERT INTO records VALUES (?, ?, ?, ?)',
      batch.records.map(({ sequence, stream, wallMs, body }) => {
        return [sequence, stream, wallMs, deflateRawSync(JSON.stringify(body))];
      }),
    );
    this.runEach(
      'INSERT INTO state VALUES (?, 1, ?) ON CONFLICT DO UPDATE SET revision = revision + 1, json = excluded.json',
      batch.state.flatMap(([key, value]) => (value === undefined ? [] : [[key, JSON.stringify(value)]])),
    );
    this.runEach(
      'DELETE FROM state WHERE key = ?',
      batch.state.flatMap(([key, value]) => (value === undefined ? [[key]] : [])),
    );
    this.runEach(
      'DELETE FROM deliveries WHERE consumer = ? AND key = ?',
      batch.settled.map(({ consumer, key }) => [consumer, key]),
    );
    this.runEach(
      'INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?, ?)',
      batch.scheduled.map(({ consumer, key, dueMs, body, epoch, attempts }) => {
        return [consumer, key, dueMs, JSON.stringify(body), epoch, attempts];
      }),
    );
    this.connection.exec('COMMIT');
  }

  read(stream: string, afterSequence: number, limit: number): StoredRecord[] {
    const query = 'SELECT * FROM records WHERE sequence > ? AND stream = ? ORDER BY sequence LIMIT ?';
    return this.connection.all(query, [afterSequence, stream, limit]).map(recordFrom);
  }

  readAround(stream: string, sequence: number, upTo: number, after: number): StoredRecord[] {
    const query = 'SELECT * FROM records WHERE sequence <= ? AND stream = ? ORDER BY sequence DESC LIMIT ?';
    const earlier = this.connection.all(query, [sequence, stream, upTo]).map(recordFrom).reverse();
    return [...earlier, ...this.read(stream, sequence, after)];
  }

  findTime(wallMs: number, limit: number): number[] {
    // A file that is only read may never have been given its index.
    ensureTimeIndex(this.connection, 'temp');
    return findTime(this.connection, wallMs, limit);
  }

  close(): void {
    this.connection.close();
  }

  private lockAndCheckVersion(path: string): number {
    // This build never rolls back a leftover journal, so only WAL survives a kill; and without the
    // exclusive lock it answers a request for WAL with "delete".
    this.connection.exec('PRAGMA locking_mode = EXCLUSIVE');
    const version = Number(this.connection.all('PRAGMA user_version')[0]?.user_version);
    if (version > FORMAT_VERSION) {
      throw new InputError(
        `${path} has format ${version}, and this Casement reads up to ${FORMAT_VERSION}. Upgrade Casement.`,
      );
    }
    return version;
  }

  private prepareToWrite(version: number): void {
    const [journal] = this.connection.all('PRAGMA journal_mode = WAL');
    if (journal?.journal_mode !== 'wal') throw new Error('SQLite refused its write-ahead log');
    this.connection.exec('PRAGMA synchronous = FULL; PRAGMA cache_size = -256');
    if (version === 0) this.connection.exec(`BEGIN; ${SCHEMA} COMMIT`);
    if (this.connection.all('PRAGMA table_info(deliveries)').some(({ name }) => name === 'delay_ms'))
      this.connection.exec(`BEGIN; ${ADOPT_TIMELINE} COMMIT`);
    ensureTimeIndex(this.connection, 'main');
  }

  private runEach(sql: string, rows: sqlite.JSValue[][]): void {
    if (rows.length === 0) return;
    const statement = this.connection.prepare(sql);
    try {
      for (const row of rows) statement.run(row);
    } finally {
      statement.finalize();
    }
  }
}
