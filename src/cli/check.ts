import { readSite } from '../config/read-site.ts';
import { printJson } from './terminal.ts';

export function check(file: string, options: { json?: boolean }): void {
  const rooms = Object.keys(readSite(file).rooms);
  if (options.json) printJson({ valid: true, rooms });
  else console.log(`${file} is valid: ${rooms.length} ${rooms.length === 1 ? 'room' : 'rooms'}.`);
}
