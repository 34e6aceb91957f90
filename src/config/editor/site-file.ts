import { access, constants, readFile, realpath, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { replaceFile, syncFolder } from '../../common/durable-file.ts';

/** These functions wait off the thread, as a slow card must not hold control up. */
export async function readSiteText(path: string): Promise<string> {
  return new TextDecoder().decode(await readFile(path));
}

export async function checkReplaceable(path: string): Promise<void> {
  await access(dirname(await realpath(path)), constants.W_OK).catch(() => {
    throw new Error(`The service may not replace ${path}. See "Allowing rollouts" in the fleet manual.`);
  });
}

/** Replaces the file that a link names, so that a power cut leaves the old text or the new. */
export async function replaceSiteText(path: string, text: string): Promise<void> {
  const target = await realpath(path);
  const { mode } = await stat(target);
  await replaceFile(target, text, mode & 0o777);
  await syncFolder(dirname(target));
}
