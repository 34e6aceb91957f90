import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { codeOf } from '../../common/errors.ts';

const HASH_BYTES = 32;

export function passwordFileIn(dataFolder: string): string {
  return join(dataFolder, 'edit-password');
}

/** Returns the line that is kept in the password's place. */
export async function hashPassword(
  password: string,
  salt = randomBytes(16).toString('hex'),
): Promise<string> {
  // A phone and a terminal may compose an accent differently.
  const hash = (await promisify(scrypt)(password.normalize(), salt, HASH_BYTES)) as Buffer;
  return `scrypt:${salt}:${hash.toString('hex')}`;
}

export async function matchesHash(password: string, line: string): Promise<boolean> {
  const [kept, given] = [Buffer.from(line), Buffer.from(await hashPassword(password, line.split(':')[1]))];
  return kept.length === given.length && timingSafeEqual(kept, given);
}

/** It is read at each use, so that a new password holds at once. With none, editing is off. */
export function readPasswordHash(dataFolder: string): Promise<string | undefined> {
  return readFile(passwordFileIn(dataFolder), 'utf8').catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  });
}
