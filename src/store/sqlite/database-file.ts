import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { syncFolderSync } from '../../common/durable-file.ts';
import { codeOf, messageOf } from '../../common/errors.ts';
import type { DiskUsage, Segment } from '../segments/segment.ts';
import type { Batch, History, Snapshot, StoredRecord } from '../storage.ts';
import { isDamage, SqliteDatabase } from './database.ts';
import { diskRoom, openReadOnly } from './read-in-place.ts';
import type { Summariser } from './sealing.ts';

/** Past this many, the newest is replaced: the first holds the most history. */
const MAX_DAMAGED_COPIES = 5;
/** On a full disk even a deletion fails, as it must be logged first. A file of this size holds room back for that. */
const BALLAST_BYTES = 2 * 1024 * 1024;
const FULL_BELOW_BYTES = 64 * 1024;

export interface Opened {
  snapshot: Snapshot;
  /** Where a damaged file was moved to, if one was. */
  setAsidePath?: string;
}

/** Looks after the files around the database. Use it only while holding the data folder's claim. */
export class DatabaseFile {
  private database: SqliteDatabase | undefined;
  /** Found by a read or a write. Opening looks at too little of the file to find it again. */
  private isDamaged = false;
  /** This is true from when the disk ran out until it has room again. */
  private isCramped = false;
  private readonly ballastPath: string;

  constructor(
    private readonly path: string,
    private readonly summariser?: Summariser,
  ) {
    this.ballastPath = `${path}.ballast`;
  }

  open(): Opened {
    const connect = (): Snapshot => this.watch(() => this.findRoomFor(() => this.connect()));
    try {
      if (!this.isDamaged) return { snapshot: connect() };
    } catch (error) {
      if (!this.isDamaged) throw error;
    }
    const setAsidePath = this.setAside();
    return { snapshot: connect(), setAsidePath };
  }

  write(batch: Batch): void {
    this.watch(() => this.findRoomFor(() => this.writable().write(batch)));
  }

  read(stream: string, afterSequence: number, limit: number): StoredRecord[] {
    return this.watch(() => this.connected().read(stream, afterSequence, limit));
  }

  /** Look-ups are not watched: a question about one bad old record must not have all history set aside. */
  lookUp(method: keyof History, args: unknown[]): unknown {
    if (this.database || this.isDamaged || !existsSync(this.path))
      return this.connected().lookUp(method, args);
    // A disk can be too full to open the file for writing, as SQLite's lock is a folder.
    const { database, close } = openReadOnly(this.path);
    try {
      return database.lookUp(method, args);
    } finally {
      close();
    }
  }

  seal(stream: string, cycleMs: number): Segment | undefined {
    return this.findRoomFor(() =>
      this.connected().segments.seal({ stream, cycleMs, summariser: this.summariser }),
    );
  }

  digestOlder(stream: string): boolean {
    const digest = this.summariser?.digest;
    return (
      digest !== undefined && this.findRoomFor(() => this.connected().segments.digestOlder(stream, digest))
    );
  }

  survey(): DiskUsage {
    const survey = { ...this.connected().segments.survey(), ...diskRoom(this.path) };
    // With nothing sealed, there is nothing that the ballast could help to evict.
    if (survey.oldest && survey.freeDiskBytes >= 2 * BALLAST_BYTES) {
      if (!existsSync(this.ballastPath)) writeFileSync(this.ballastPath, Buffer.alloc(BALLAST_BYTES));
      this.isCramped = false;
    }
    return survey;
  }

  purge(segment: Segment): void {
    this.findRoomFor(() => this.connected().segments.remove(segment, false));
  }

  evict(segment: Segment): void {
    this.findRoomFor(() => {
      this.writable().segments.remove(segment, true);
      this.connected().commit();
    });
  }

  hold(isHeld: boolean): void {
    this.findRoomFor(() => this.connected().hold(isHeld));
  }

  close(): void {
    this.disconnect();
    if (!existsSync(`${this.path}-wal`)) rmSync(`${this.path}-shm`, { recursive: true, force: true });
  }

  /** Notes damage. */
  private watch<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      this.isDamaged ||= isDamage(error);
      throw error;
    }
  }

  /** Meets a full disk, which this build of SQLite calls an I/O error, by trying again in the ballast's room. */
  private findRoomFor<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      const mayBeFull = codeOf(error) === 'ENOSPC' || messageOf(error).includes('disk I/O error');
      if (!mayBeFull || diskRoom(dirname(this.path)).freeDiskBytes >= FULL_BELOW_BYTES) throw error;
      if (!existsSync(this.ballastPath)) throw new Error('the disk is full');
      rmSync(this.ballastPath);
      this.isCramped = true;
      this.takeRoom();
      return this.findRoomFor(work);
    }
  }

  /** Takes the room at once, since whatever filled the disk is likely to be still at it. */
  private takeRoom(): void {
    try {
      this.database?.takeRoom(Math.floor(BALLAST_BYTES / 3));
    } catch {
      // The work that follows may need less, and reports the fault if it does not.
    }
  }

  private connect(): Snapshot {
    this.disconnect();
    // SQLite's lock here is a directory, which outlives a killed process.
    rmSync(`${this.path}.lock`, { recursive: true, force: true });
    this.guardAgainstOtherPrograms();
    this.database = new SqliteDatabase(this.path);
    if (this.isCramped) this.takeRoom();
    const snapshot = this.database.snapshot();
    // SQLite syncs its files, but not their names.
    syncFolderSync(dirname(this.path));
    return snapshot;
  }

  /**
   * The `sqlite3` program cannot see our lock, and would delete the live log as it left. With a directory
   * where its shared-memory file belongs, it can read but not write. Our exclusive mode needs no such file.
   */
  private guardAgainstOtherPrograms(): void {
    rmSync(`${this.path}-shm`, { recursive: true, force: true });
    mkdirSync(`${this.path}-shm`);
  }

  private setAside(): string {
    this.disconnect();
    let copy = 1;
    while (copy < MAX_DAMAGED_COPIES && existsSync(`${this.path}.damaged-${copy}`)) copy += 1;
    const setAsidePath = `${this.path}.damaged-${copy}`;
    moveDatabase(this.path, setAsidePath);
    this.isDamaged = false;
    return setAsidePath;
  }

  /** On a cramped disk the log is kept to one commit, as the ballast's room would not last otherwise. */
  private writable(): SqliteDatabase {
    const database = this.connected();
    if (this.isCramped) database.rewindLog();
    return database;
  }

  private connected(): SqliteDatabase {
    // The store answers a failed write by opening again, and then writes all its state to the new file.
    if (this.isDamaged) throw new Error('the database is damaged');
    if (!this.database) throw new Error('the database is not open');
    return this.database;
  }

  private disconnect(): void {
    const database = this.database;
    this.database = undefined;
    database?.close();
  }
}

/** Takes its log along, which may hold the last commits. It must not be open. */
export function moveDatabase(from: string, to: string): void {
  rmSync(`${to}-wal`, { force: true });
  if (existsSync(`${from}-wal`)) renameSync(`${from}-wal`, `${to}-wal`);
  if (existsSync(from)) renameSync(from, to);
}
