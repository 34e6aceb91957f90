import { fieldsOf } from './problem.ts';
import type { Site } from './site.ts';

/** Compares a list that rooms share once, where `isDeepStrictEqual` would do so for every room. */
export function isSameSite(first: Site, second: Site): boolean {
  return isSameData(first, second, new Map());
}

/** Compares plain data. `equalLists` remembers the lists that it has found equal. */
export function isSameData(a: unknown, b: unknown, equalLists?: Map<unknown, unknown>): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (Array.isArray(a) !== Array.isArray(b)) return false;
  if (equalLists?.get(a) === b) return true;
  const keys = Object.keys(a);
  const isEqual =
    keys.length === Object.keys(b).length &&
    keys.every((key) => key in b && isSameData(fieldsOf(a)[key], fieldsOf(b)[key], equalLists));
  if (isEqual && Array.isArray(a)) equalLists?.set(a, b);
  return isEqual;
}
