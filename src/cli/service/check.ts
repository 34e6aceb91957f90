import { readSite } from '../../config/read-site.ts';
import type { Site } from '../../config/site.ts';
import { loadChains } from '../../room/chain.ts';
import { loadExtensions } from '../extensions/extension-set.ts';
import { printJson } from '../terminal.ts';

/** Also loads the files and modules that the site names. */
async function checkedSite(file: string): Promise<Site> {
  const site = readSite(file);
  await loadChains(site.rooms);
  await loadExtensions(site, file);
  return site;
}

export async function check(file: string, options: { json?: boolean }): Promise<void> {
  const rooms = Object.keys((await checkedSite(file)).rooms);
  if (options.json) printJson({ valid: true, rooms });
  else console.log(`${file} is valid: ${rooms.length} ${rooms.length === 1 ? 'room' : 'rooms'}.`);
}
