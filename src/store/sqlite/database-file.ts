import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statfsSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { codeOf, messageOf } from '../../common/errors.ts';
import type { Batch, Snapshot, StoredRecord } from '../storage.ts';
import { Database, isDamage } from './database.ts';

/** Past this many, the newest is replaced: the first holds the most history. */
const MOST_DAMAGED_COPIES = 5;
const FULL_BELOW_BYTES = 64 * 1024;

export interface Opened {
  snapshot: Snapshot;
  /** Where a damaged file was moved to, if one was. */
  setAsidePath?: string;
}

/** Looks after the files around the database. Use it only while holding the data folder's claim. */
export class DatabaseFile {
  private database: Database | undefined;
  /** Found by a read or a write. Opening looks at too little of the file to find it again. */
  private isDamaged = false;

  constructor(private readonly path: string) {}

  open(): Opened {
    try {
      if (!this.isDamaged) return { snapshot: this.watch(() => this.connect()) };
    } catch (error) {
      if (!this.isDamaged) throw error;
    }
    const setAsidePath = this.setAside();
    return { snapshot: this.watch(() => this.connect()), setAsidePath };
  }

  write(batch: Batch): void {
    this.watch(() => this.connected().write(batch));
  }

  read(stream: string, afterSequence: number, limit: number): StoredRecord[] {
    return this.watch(() => this.connected().read(stream, afterSequence, limit));
  }

  /** Look-ups are not watched: a question about one bad old record must not have all history set aside. */
  readAround(stream: string, sequence: number, upTo: number, after: number): StoredRecord[] {
    return this.connected().readAround(stream, sequence, upTo, after);
  }

  findTime(wallMs: number, limit: number): number[] {
    return this.connected().findTime(wallMs, limit);
  }

  close(): void {
    this.disconnect();
    if (!existsSync(`${this.path}-wal`)) rmSync(`${this.path}-shm`, { recursive: true, force: true });
  }

  /** Notes damage, and names a full disk, which this build of SQLite calls an I/O error. */
  private watch<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      this.isDamaged ||= isDamage(error);
      const mayBeFull = codeOf(error) === 'ENOSPC' || messageOf(error).includes('disk I/O error');
      throw mayBeFull && freeBytes(dirname(this.path)) < FULL_BELOW_BYTES
        ? new Error('the disk is full')
        : error;
    }
  }

  private connect(): Snapshot {
    this.disconnect();
    // SQLite's lock here is a directory, which outlives a killed process.
    rmSync(`${this.path}.lock`, { recursive: true, force: true });
    this.guardAgainstOtherPrograms();
    this.database = new Database(this.path);
    const snapshot = this.database.snapshot();
    syncFolder(dirname(this.path));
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
    while (copy < MOST_DAMAGED_COPIES && existsSync(`${this.path}.damaged-${copy}`)) copy += 1;
    const setAsidePath = `${this.path}.damaged-${copy}`;
    rmSync(`${setAsidePath}-wal`, { force: true });
    if (existsSync(`${this.path}-wal`)) renameSync(`${this.path}-wal`, `${setAsidePath}-wal`);
    if (existsSync(this.path)) renameSync(this.path, setAsidePath);
    this.isDamaged = false;
    return setAsidePath;
  }

  private connected(): Database {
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

function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

/** SQLite syncs its files but not their names, which a power cut could otherwise take. */
function syncFolder(folder: string): void {
  const descriptor = openSync(folder, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
