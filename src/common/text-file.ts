import { readFileSync, statSync } from 'node:fs';
import { codeOf, InputError, messageOf } from './errors.ts';

export const MAX_SITE_BYTES = 4 * 1024 * 1024;

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EACCES: 'this user may not read it',
  EISDIR: 'it is a folder',
};

/** Reads a user's UTF-8 file, less any byte-order mark. */
export function readTextFile(path: string, maxBytes: number): string {
  try {
    if (statSync(path).size > maxBytes) throw new Error(`it is over ${maxBytes / 1024 / 1024} MB`);
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new InputError(`Cannot read ${path}: ${readFailureOf(error)}.`);
  }
}

export function readFailureOf(error: unknown): string {
  return CAUSES[codeOf(error) ?? ''] ?? messageOf(error);
}
