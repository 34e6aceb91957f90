import { deflateRawSync } from 'node:zlib';
import sqlite from 'node-sqlite3-wasm';
import { InputError, messageOf } from '../../common/errors.ts';
import type { Batch, History, Snapshot, StoredRecord } from '../storage.ts';
import { TIMELINE_KEY } from '../timeline.ts';
import { Journal } from './journal.ts';
import { segmentTables } from './segment-tables.ts';
import { SegmentWork, transact } from './segment-work.ts';
import { ensureTimeIndex } from './time-index.ts';
import { decode } from './values.ts';

const FORMAT_VERSION = 2;
/** Every commit writes several whole pages, so small ones spare the card. They take effect in a new file only. */
const FILE_LAYOUT = 'PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL';
const USUAL_LOG_PAGES = 1000;

const SCHEMA = `
  CREATE TABLE records (
    sequence INTEGER PRIMARY KEY, stream TEXT NOT NULL, wall_ms INTEGER NOT NULL, deflated_json BLOB NOT NULL
  );
  CREATE TABLE state (key TEXT PRIMARY KEY, revision INTEGER NOT NULL, json TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE deliveries (
    consumer TEXT, key TEXT, due_ms INTEGER NOT NULL, json TEXT NOT NULL, epoch INTEGER NOT NULL,
    attempts INTEGER NOT NULL, PRIMARY KEY (consumer, key)
  ) WITHOUT ROWID;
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

/** The SQL. Its calls block, so the service runs it on a worker thread. */
export class Database {
  readonly segments: SegmentWork;
  private readonly connection: sqlite.Database;
  private readonly journal: Journal;
  private isHeld = false;

  /** With `readOnlyLink`, another name for `path`, the file is opened by that name and is never written. */
  constructor(path: string, readOnlyLink?: string) {
    const readOnly = readOnlyLink !== undefined;
    this.connection = new sqlite.Database(readOnlyLink ?? path, { readOnly });
    this.journal = new Journal(this.connection);
    this.segments = new SegmentWork(this.connection);
    try {
      const version = this.lockAndCheckVersion(path);
      if (!readOnly) this.prepareToWrite(version);
      else if (version < 2) this.connection.exec(segmentTables('temp'));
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
    this.connection.all(`PRAGMA wal_autocheckpoint = ${isHeld ? 0 : USUAL_LOG_PAGES}`);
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
    if (version === 0) this.connection.exec(FILE_LAYOUT);
    const [journal] = this.connection.all('PRAGMA journal_mode = WAL');
    if (journal?.journal_mode !== 'wal') throw new Error('SQLite refused its write-ahead log');
    this.connection.exec('PRAGMA synchronous = FULL; PRAGMA cache_size = -256');
    if (version < FORMAT_VERSION) {
      const tables = `${version === 0 ? SCHEMA : ''} ${segmentTables('main')}`;
      this.connection.exec(`BEGIN; ${tables} PRAGMA user_version = ${FORMAT_VERSION}; COMMIT`);
    }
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
