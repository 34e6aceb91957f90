import { access, constants, open, readFile, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';

/** These wait off the thread, as a slow card must not hold control up. */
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
  const draft = `${target}.new`;
  const { mode } = await stat(target);
  await rm(draft, { force: true });
  // It may hold a password, so nobody new may read it.
  const file = await open(draft, 'wx', mode & 0o777);
  await file
    .writeFile(text)
    .then(() => file.sync())
    .finally(() => file.close());
  await rename(draft, target);
  const folder = await open(dirname(target), 'r');
  await folder.sync().finally(() => folder.close());
}
