import {
  accessSync,
  constants,
  copyFileSync,
  existsSync,
  mkdtempSync,
  rmSync,
  statfsSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { SqliteDatabase } from './database.ts';

/** This file system is in memory, so it has room when the card is full. */
const MEMORY_FOLDER = '/dev/shm';
/** Beside the log, SQLite needs a little room for its lock and for a folder. */
const SPARE_BYTES = 1024 * 1024;

/**
 * Reads a database that no service has open. No claim is taken, so a service may start meanwhile. If it changes
 * the file, this resolves to `undefined`.
 */
export async function readInPlace<Result>(
  path: string,
  read: (database: SqliteDatabase) => Promise<Result>,
): Promise<{ value: Result } | undefined> {
  accessSync(path, constants.R_OK);
  const version = versionOf(path);
  let opened: ReadOnlyDatabase | undefined;
  const close = (): void => opened?.close();
  // A command exits at once when its reader goes, as in `casement export | head`.
  process.once('exit', close);
  try {
    opened = openReadOnly(path);
    const value = await read(opened.database);
    return versionOf(path) === version ? { value } : undefined;
  } catch (error) {
    if (versionOf(path) === version) throw error;
    return undefined;
  } finally {
    process.off('exit', close);
    close();
  }
}

interface ReadOnlyDatabase {
  database: SqliteDatabase;
  close(): void;
}

/**
 * Opens a database and writes nothing in its folder. SQLite puts its lock and log beside the name it is given,
 * so it gets a link in a private folder, with a copy of any log that a crash left.
 */
export function openReadOnly(path: string): ReadOnlyDatabase {
  const log = statSync(`${path}-wal`, { throwIfNoEntry: false });
  const privateFolder = mkdtempSync(join(folderWithRoomFor(log?.size ?? 0), 'casement-read-'));
  const removeFolder = (): void => rmSync(privateFolder, { recursive: true, force: true });
  try {
    const link = join(privateFolder, 'link.db');
    symlinkSync(resolve(path), link);
    if (log) copyFileSync(`${path}-wal`, `${link}-wal`);
    const database = new SqliteDatabase(path, link);
    const close = (): void => {
      try {
        database.close();
      } finally {
        removeFolder();
      }
    };
    return { database, close };
  } catch (error) {
    removeFolder();
    throw error;
  }
}

/** On a Pi the temporary folder shares the card with the data, and so fills with it. */
function folderWithRoomFor(bytes: number): string {
  const hasRoom = (folder: string): boolean =>
    existsSync(folder) && diskRoom(folder).freeDiskBytes >= bytes + SPARE_BYTES;
  return [tmpdir(), MEMORY_FOLDER].find(hasRoom) ?? tmpdir();
}

export function diskRoom(path: string): { freeDiskBytes: number; diskBytes: number } {
  const { bavail, blocks, bsize } = statfsSync(path);
  return { freeDiskBytes: bavail * bsize, diskBytes: blocks * bsize };
}

function versionOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}
