import { InputError } from '../common/errors.ts';

const MAX_ID_LENGTH = 256;

/** An id becomes part of a key, and SQLite would not give back a NUL or half a character. */
export function checkId(what: string, id: string): void {
  if (typeof id !== 'string' || id.length > MAX_ID_LENGTH || /^$|[\0\p{Cs}]/u.test(id))
    throw new InputError(`${what} is text of 1 to ${MAX_ID_LENGTH} characters, with no NUL.`);
}
