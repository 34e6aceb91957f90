import { chmodSync, closeSync, fsyncSync, openSync, renameSync, writeFileSync } from 'node:fs';
import { open, rename, rm, writeFile } from 'node:fs/promises';

/**
 * Replaces a file, so that a power cut leaves the old text or the new. Sync its folder too, if it must be the new.
 * The text may hold a password, so it goes into a fresh draft that never allows more than `maxMode`.
 * `lastCheck` comes after the slow part, and may reject to leave the file as it is.
 */
export async function replaceFile(
  path: string,
  text: string | Uint8Array,
  maxMode: number,
  lastCheck?: () => Promise<void>,
): Promise<void> {
  const draft = `${path}.new`;
  await rm(draft, { force: true });
  try {
    await writeFile(draft, text, { flag: 'wx', mode: maxMode, flush: true });
    await lastCheck?.();
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw error;
  }
  await rename(draft, path);
}

/** Replaces a file that holds no secret, for a caller that cannot wait. A `mode` is set whatever the umask. */
export function replaceFileSync(path: string, text: string, mode?: number): void {
  const draft = `${path}.new`;
  writeFileSync(draft, text, { flush: true });
  if (mode !== undefined) chmodSync(draft, mode);
  renameSync(draft, path);
}

/** Syncing a file does not sync its name, which a power cut could otherwise take. */
export async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}

export function syncFolderSync(folder: string): void {
  const descriptor = openSync(folder, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
