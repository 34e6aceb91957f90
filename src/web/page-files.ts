import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, extname, join } from 'node:path';
import type { HttpReply } from './http.ts';

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

/** Reads the built page, by URL path. All is read at once, so that no request ever names a file. */
export async function readPageFiles(): Promise<Map<string, HttpReply>> {
  const folder = dirname(createRequire(import.meta.url).resolve('#page'));
  const files = new Map<string, HttpReply>();
  for (const name of await readdir(folder)) {
    const body = await readFile(join(folder, name));
    const etag = `W/"${createHash('sha256').update(body).digest('base64url')}"`;
    files.set(name === 'index.html' ? '/' : `/${name}`, {
      type: TYPES[extname(name)] ?? 'text/plain',
      body,
      etag,
    });
  }
  return files;
}
