import { deflateRawSync } from 'node:zlib';
import sqlite from 'node-sqlite3-wasm';
import { InputError, messageOf } from '../../common/errors.ts';
import { decode } from '../segments/values.ts';
import type { Batch, History, Snapshot, StoredRecord } from '../storage.ts';
import { adoptFormat, FORMAT_VERSION } from './format.ts';
import { RecordReader } from './journal.ts';
import { SegmentWork, transact } from './segment-work.ts';

const DEFAULT_LOG_PAGES = 1000;

/** SQLite's words for a file that no retry will mend. */
const DAMAGE = /malformed|not a database|no such (table|column)|unsupported file format/;

export function isDamage(error: unknown): boolean {
  return !(error instanceof InputError) && DAMAGE.test(messageOf(error));
}

/** The SQL. Its calls block, so the service runs it on a worker thread. */
export class SqliteDatabase {
  readonly segments: SegmentWork;
  private readonly connection: sqlite.Database;
  private readonly journal: RecordReader;
  private isHeld = false;

  /** With `readOnlyLink`, another name for `path`, the file is opened by that name and is never written. */
  constructor(path: string, readOnlyLink?: string) {
    const readOnly = readOnlyLink !== undefined;
    this.connection = new sqlite.Database(readOnlyLink ?? path, { readOnly });
    this.journal = new RecordReader(this.connection);
    this.segments = new SegmentWork(this.connection);
    try {
      adoptFormat(this.connection, path, readOnly);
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

  write(batch: Batch): void {
    transact(this.connection, () => this.apply(batch));
    this.commit();
  }

  /** Commits any work on segments that is waiting for a write. */
  commit(): void {
    if (this.connection.inTransaction) transact(this.connection, () => this.connection.exec('COMMIT'));
  }

  /** Moves the log into the file, so that the next commit starts again at the log's head and needs no new room. */
  rewindLog(): void {
    this.commit();
    if (!this.isHeld) this.connection.all('PRAGMA wal_checkpoint(RESTART)');
  }

  /** Grows the log, and the file's free pages, to this size each. Room that they hold, no other program can take. */
  takeRoom(bytes: number): void {
    this.rewindLog();
    this.connection.exec(`DROP TABLE IF EXISTS room; CREATE TABLE room AS SELECT zeroblob(${bytes})`);
    this.rewindLog();
    this.connection.exec('DROP TABLE room');
  }

  /** While held, the file does not change and the log only grows, so a copy of both is sound. */
  hold(isHeld: boolean): void {
    this.isHeld = isHeld;
    this.connection.all(`PRAGMA wal_autocheckpoint = ${isHeld ? 0 : DEFAULT_LOG_PAGES}`);
    // The first commit after a checkpoint overwrites the log from its head, so get that over with.
    if (isHeld) this.connection.exec(`PRAGMA user_version = ${FORMAT_VERSION}`);
    this.commit();
  }

  read(stream: string, afterSequence: number, limit: number): StoredRecord[] {
    return this.journal.read(stream, afterSequence, limit, (sequence) => this.segments.noteDamage(sequence));
  }

  lookUp(method: keyof History, args: unknown[]): unknown {
    return Reflect.apply(this.journal[method], this.journal, args);
  }

  /** Writes a compact copy, which must not exist yet. */
  copyTo(path: string): void {
    this.connection.run('VACUUM INTO ?', path);
  }

  /** Deletes state so that no trace stays in the file. Every row is written anew, since pages may hold old copies. */
  eraseState(isErased: (key: string) => boolean): void {
    const state = this.snapshot().state.filter(([key]) => !isErased(key));
    this.connection.all('PRAGMA secure_delete = ON');
    transact(this.connection, () => this.connection.exec('DELETE FROM state'));
    this.write({ records: [], state, settled: [], scheduled: [] });
  }

  /** Reads every page, and throws at a fault in the file's structure. */
  check(): void {
    const verdict = this.connection.all('PRAGMA integrity_check(1)')[0]?.integrity_check;
    if (verdict !== 'ok') throw new Error(`the database is malformed: ${verdict}`);
  }

  close(): void {
    this.connection.close();
  }

  private apply(batch: Batch): void {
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
