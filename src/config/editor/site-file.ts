import { statSync } from 'node:fs';
import { access, constants, open, readFile, realpath } from 'node:fs/promises';
import { dirname } from 'node:path';
import { replaceFile, syncFolder } from '../../common/durable-file.ts';

/** Somebody else has changed the site file since it was read. */
export class EditConflict extends Error {
  constructor() {
    super('The site file has been edited meanwhile.');
  }
}

/** It waits off the thread, as a slow card must not hold control up. */
export async function readSiteText(path: string): Promise<string> {
  return new TextDecoder().decode(await readFile(path));
}

export async function isReplaceable(path: string): Promise<boolean> {
  return access(dirname(await realpath(path)), constants.W_OK).then(
    () => true,
    () => false,
  );
}

export async function checkReplaceable(path: string): Promise<void> {
  if (!(await isReplaceable(path)))
    throw new Error(`The service may not replace ${path}. See "Allowing rollouts" in the fleet manual.`);
}

/**
 * Replaces the file that a link names, if it still holds `before`. A power cut leaves the old text or the new.
 * Text editors take no lock, so the old file is held open, and a save that reaches it too late is put back.
 */
export async function replaceSiteText(path: string, before: string, after: string): Promise<void> {
  const target = await realpath(path);
  const old = await open(target);
  try {
    const { ino, mode } = await old.stat();
    const replaceWith = async (
      content: string | Uint8Array,
      lastCheck?: () => Promise<void>,
    ): Promise<void> => {
      await replaceFile(target, content, mode & 0o777, lastCheck);
      await syncFolder(dirname(target));
    };
    await replaceWith(after, async () => {
      // Some editors save by putting a new file in its place. No turn may pass between this look and the rename.
      if ((await readSiteText(path)) !== before || statSync(path).ino !== ino) throw new EditConflict();
    });
    const displaced = await old.readFile();
    if (new TextDecoder().decode(displaced) === before) return;
    await replaceWith(displaced);
    throw new EditConflict();
  } finally {
    await old.close();
  }
}
