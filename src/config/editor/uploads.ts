import { hash } from 'node:crypto';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { replaceFile, syncFolder } from '../../common/durable-file.ts';
import { InputError } from '../../common/errors.ts';

const MAX_UPLOAD_MB = 5;
export const MAX_UPLOAD_BYTES = MAX_UPLOAD_MB * 1024 * 1024;
/** These are uploads that nothing names yet, such as one that somebody is reviewing. */
const MAX_UNUSED = 3;

export function uploadFolderIn(dataFolder: string): string {
  return resolve(dataFolder, 'uploads');
}

/**
 * Keeps a calendar under its digest, so that a new one never overwrites what an undo would need. It clears out old
 * ones that `references` does not name.
 */
export async function keepUpload(folder: string, bytes: Uint8Array, references: string): Promise<string> {
  if (bytes.length > MAX_UPLOAD_BYTES)
    throw new InputError(`A calendar may have ${MAX_UPLOAD_MB} MB at most.`);
  await mkdir(folder, { recursive: true });
  const unused: { path: string; mtimeMs: number }[] = [];
  for (const name of (await readdir(folder)).filter((each) => !references.includes(each)))
    unused.push({ path: join(folder, name), mtimeMs: (await stat(join(folder, name))).mtimeMs });
  for (const { path } of unused.sort((a, b) => b.mtimeMs - a.mtimeMs).slice(MAX_UNUSED - 1)) await rm(path);
  const digest = hash('sha256', bytes);
  await replaceFile(join(folder, `${digest}.ics`), bytes, 0o640);
  await syncFolder(folder);
  return digest;
}
