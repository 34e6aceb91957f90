// A driver that needs no hardware: it reads a JSON file, such as one that another program keeps up to date.
import { readFile } from 'node:fs/promises';

/** @param {import('./driver.d.ts').Context<{ path: string }>} context */
export async function read({ options }) {
  return JSON.parse(await readFile(new URL(options.path, import.meta.url), 'utf8'));
}
