import { access, constants, readFile, realpath, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { replaceFile, syncFolder } from '../../common/durable-file.ts';

/** Somebody else has changed the site file since it was read. */
export class EditConflict extends Error {}

/** These functions wait off the thread, as a slow card must not hold control up. */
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

/** Replaces the file that a link names, if it still holds `before`. A power cut leaves the old text or the new. */
export async function replaceSiteText(path: string, before: string, after: string): Promise<void> {
  const target = await realpath(path);
  const { mode } = await stat(target);
  await replaceFile(target, after, mode & 0o777, async () => {
    if ((await readSiteText(path)) !== before)
      throw new EditConflict('The site file has been edited meanwhile.');
  });
  await syncFolder(dirname(target));
}
