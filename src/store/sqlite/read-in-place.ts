import {
  accessSync,
  constants,
  copyFileSync,
  existsSync,
  mkdtempSync,
  rmSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Database } from './database.ts';

/**
 * Reads a database that no service has open, and writes nothing in its folder. SQLite puts its lock and log
 * beside the name it is given, so it gets a link in a private folder, with a copy of any log that a crash left.
 * No claim is taken, so a service may start meanwhile. If it changes the file, this resolves to `undefined`.
 */
export async function readInPlace<Result>(
  path: string,
  read: (database: Database) => Promise<Result>,
): Promise<{ value: Result } | undefined> {
  accessSync(path, constants.R_OK);
  const version = versionOf(path);
  const privateFolder = mkdtempSync(join(tmpdir(), 'casement-read-'));
  const removeFolder = (): void => rmSync(privateFolder, { recursive: true, force: true });
  // A command exits at once when its reader goes, as in `casement export | head`.
  process.once('exit', removeFolder);
  let database: Database | undefined;
  try {
    const link = join(privateFolder, 'link.db');
    symlinkSync(resolve(path), link);
    if (existsSync(`${path}-wal`)) copyFileSync(`${path}-wal`, `${link}-wal`);
    database = new Database(path, link);
    const value = await read(database);
    return versionOf(path) === version ? { value } : undefined;
  } catch (error) {
    if (versionOf(path) === version) throw error;
    return undefined;
  } finally {
    database?.close();
    process.off('exit', removeFolder);
    removeFolder();
  }
}

function versionOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}
