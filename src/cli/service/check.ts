import { readSite } from '../../config/read-site.ts';
import { loadSite } from '../../service/load-site.ts';
import { printJson } from '../terminal.ts';

export async function check(file: string, options: { json?: boolean }): Promise<void> {
  const { site } = await loadSite(readSite(file), file);
  const rooms = Object.keys(site.rooms);
  if (options.json) printJson({ valid: true, rooms });
  else console.log(`${file} is valid: ${rooms.length} ${rooms.length === 1 ? 'room' : 'rooms'}.`);
}
