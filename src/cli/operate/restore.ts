import {
  accessSync,
  chownSync,
  constants,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { restoreUploads } from '../../backups/uploads.ts';
import { syncFolder } from '../../common/durable-file.ts';
import { InputError, messageOf } from '../../common/errors.ts';
import { type BackupManifest, unwrapBackup } from '../../history/backup-file.ts';
import { readDatabase } from '../../rpc/history-client.ts';
import { moveDatabase } from '../../store/sqlite/database-file.ts';
import { claimFolder } from '../../store/sqlite/folder-claim.ts';
import { DATABASE_NAME } from '../../store/sqlite/sqlite-storage.ts';
import { isoTime } from '../../time/clock.ts';

export async function restore(file: string, options: { config: string; data: string }): Promise<void> {
  checkReadable(file);
  // It refuses while a service runs, and keeps one from starting halfway.
  const claim = await claimFolder(options.data, (socket) => socket.destroy());
  try {
    const label = await restoreDatabase(file, options.data);
    const siteText = restoreUploads(options.data, label);
    restoreSiteFile({ ...label, siteText }, options.config, statSync(options.data).gid);
  } finally {
    claim.release();
  }
}

function checkReadable(file: string): void {
  try {
    accessSync(file, constants.R_OK);
    if (statSync(file).isDirectory()) throw new Error('it is a folder');
  } catch (error) {
    throw new InputError(`Cannot read ${file}: ${messageOf(error)}.`);
  }
}

async function restoreDatabase(file: string, dataFolder: string): Promise<BackupManifest> {
  const path = join(dataFolder, DATABASE_NAME);
  // The present database may be missing or damaged: that is what backups are for.
  const usedSequence = await readDatabase(
    dataFolder,
    async (database) => database.snapshot().lastSequence,
  ).catch(() => 0);
  const workFolder = mkdtempSync(`${path}.restoring-`);
  try {
    const readyPath = join(workFolder, DATABASE_NAME);
    const label = await unwrapBackup(file, readyPath, { wallMs: Date.now(), usedSequence });
    const { uid, gid } = statSync(dataFolder);
    if (isRoot()) chownSync(readyPath, uid, gid);
    if (existsSync(path) || existsSync(`${path}-wal`)) {
      const setAsidePath = unusedName(`${path}.before-restore`);
      moveDatabase(path, setAsidePath);
      console.log(`The database that was there is kept as ${setAsidePath}.`);
    }
    moveDatabase(readyPath, path);
    await syncFolder(dataFolder);
    console.log(
      `Restored the backup of ${isoTime(label.wallMs)}. Overrides are as they were then. Its service locks are back, besides any that this gateway had. At the next start, each window closes to find its position.`,
    );
    return label;
  } finally {
    rmSync(workFolder, { recursive: true, force: true });
  }
}

/** A site file that differs stays in force, since the wiring may have changed after the backup. */
function restoreSiteFile(
  { siteText, leftOut = [] }: BackupManifest,
  config: string,
  serviceGid: number,
): void {
  const isPresent = existsSync(config);
  if (isPresent && readFileSync(config, 'utf8') === siteText) return;
  const path = isPresent ? unusedName(`${config}.from-backup`) : config;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, siteText, { flag: 'wx', mode: 0o640, flush: true });
  if (isRoot()) chownSync(path, 0, serviceGid);
  console.log(
    isPresent
      ? `${config} differs from the backup's site file, and stays in use. The backup's is ${path}.`
      : `Restored the site file to ${path}.`,
  );
  if (leftOut.length > 0)
    console.log(
      `This backup holds no secrets. Before you use ${path}, put them back at: ${leftOut.join(', ')}.`,
    );
}

function unusedName(stem: string): string {
  let copy = 1;
  while (existsSync(`${stem}-${copy}`) || existsSync(`${stem}-${copy}-wal`)) copy += 1;
  return `${stem}-${copy}`;
}

function isRoot(): boolean {
  return process.getuid?.() === 0;
}
