import { runOnThread } from '../common/on-thread.ts';
import { leaveRootFor } from '../common/service-account.ts';
import type { WrittenSite } from './read-site.ts';
import type { Site } from './site.ts';

/** `readSite` for a running service, whose control must not wait for it. `text` stands in for the file's. */
export async function readSiteOnThread(path: string, text?: string): Promise<Site> {
  return (await readWrittenSiteOnThread(path, text)).site;
}

export function readWrittenSiteOnThread(path: string, text?: string): Promise<WrittenSite> {
  // Only the main thread can change the process's user.
  if (text === undefined) leaveRootFor(path);
  return runOnThread(`Reading ${path}`, '#site-worker', { path, text });
}
