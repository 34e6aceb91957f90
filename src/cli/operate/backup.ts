import { lstatSync, mkdtempSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readUploads } from '../../backups/uploads.ts';
import { syncFolder } from '../../common/durable-file.ts';
import { InputError, messageOf } from '../../common/errors.ts';
import { withoutRootFor } from '../../common/service-account.ts';
import { MAX_SITE_BYTES, readTextFile } from '../../common/text-file.ts';
import { wrapBackup } from '../../history/backup-file.ts';
import { callService } from '../../rpc/client.ts';
import { isServed, readDatabase } from '../../rpc/history-client.ts';

/** This process does the copying: the service goes on committing, and needs no access to `file`. */
export async function backup(file: string, options: { config: string; data: string }): Promise<void> {
  if (lstatSync(file, { throwIfNoEntry: false }))
    throw new InputError(`${file} already exists. Choose another name, or remove it first.`);
  const siteText = withoutRootFor(options.config, () => readTextFile(options.config, MAX_SITE_BYTES));
  const label = { wallMs: Date.now(), siteText, uploads: readUploads(options.data, siteText) };
  const workFolder = makeWorkFolder(file);
  try {
    const [copyPath, backupPath] = [join(workFolder, 'copy.db'), join(workFolder, 'backup.gz')];
    await copyDatabase(options.data, copyPath);
    await wrapBackup(copyPath, label, backupPath);
    // A rename would replace a file that has appeared meanwhile, and a memory stick has no hard links.
    writeFileSync(file, '', { flag: 'wx' });
    renameSync(backupPath, file);
    await syncFolder(dirname(file));
  } finally {
    rmSync(workFolder, { recursive: true, force: true });
  }
  console.log(
    `Backed up ${options.data} and ${options.config} to ${file} (${(statSync(file).size / 1e6).toFixed(1)} MB).`,
  );
}

/** Beside the backup, as the temporary folder may be small. */
function makeWorkFolder(file: string): string {
  try {
    return mkdtempSync(`${file}.partial-`);
  } catch (error) {
    throw new InputError(`Cannot write in ${dirname(file)}: ${messageOf(error)}.`);
  }
}

async function copyDatabase(dataFolder: string, copyPath: string): Promise<void> {
  const hold = (isHeld: boolean): Promise<boolean> =>
    isServed(callService(dataFolder, { kind: 'hold-database', isHeld }));
  const isHeld = await hold(true);
  try {
    await readDatabase(dataFolder, async (database) => database.copyTo(copyPath));
  } finally {
    // The hold runs out by itself, should this fail.
    if (isHeld) await hold(false).catch(() => {});
  }
}
