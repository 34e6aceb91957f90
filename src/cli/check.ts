import { readSite } from '../config/read-site.ts';
import { loadContainers } from './load-containers.ts';
import { printJson } from './terminal.ts';

export async function check(file: string, options: { json?: boolean }): Promise<void> {
  const site = readSite(file);
  await loadContainers(site);
  const rooms = Object.keys(site.rooms);
  if (options.json) printJson({ valid: true, rooms });
  else console.log(`${file} is valid: ${rooms.length} ${rooms.length === 1 ? 'room' : 'rooms'}.`);
}
