import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../../common/errors.ts';
import type { Batch, Snapshot, StoredRecord } from '../storage.ts';
import { Database } from './database.ts';

const DAMAGE = /malformed|not a database/;

export interface Opened {
  snapshot: Snapshot;
  /** Where a damaged file was moved to, if one was. */
  setAsidePath?: string;
}

/** Looks after the files around the database. Use it only while holding the data folder's claim. */
export class DatabaseFile {
  private database: Database | undefined;

  constructor(private readonly path: string) {}

  open(): Opened {
    try {
      return { snapshot: this.connect() };
    } catch (error) {
      if (!DAMAGE.test(messageOf(error))) throw error;
      const setAsidePath = this.setAside();
      return { snapshot: this.connect(), setAsidePath };
    }
  }

  write(batch: Batch): void {
    this.connected().write(batch);
  }

  read(stream: string, afterSequence: number, limit: number): StoredRecord[] {
    return this.connected().read(stream, afterSequence, limit);
  }

  close(): void {
    this.disconnect();
    if (!existsSync(`${this.path}-wal`)) rmSync(`${this.path}-shm`, { recursive: true, force: true });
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
    while (existsSync(`${this.path}.damaged-${copy}`)) copy += 1;
    const setAsidePath = `${this.path}.damaged-${copy}`;
    if (existsSync(`${this.path}-wal`)) renameSync(`${this.path}-wal`, `${setAsidePath}-wal`);
    renameSync(this.path, setAsidePath);
    return setAsidePath;
  }

  private connected(): Database {
    if (!this.database) throw new Error('the database is not open');
    return this.database;
  }

  private disconnect(): void {
    const database = this.database;
    this.database = undefined;
    database?.close();
  }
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
