import { InputError } from '../common/errors.ts';
import { isObject } from '../common/is-object.ts';

const MAX_TAGS = 32;
/** This limit covers all of an item's tokens, as JSON. */
export const MAX_TAG_BYTES = 16 * 1024;
const MAX_NESTING = 16;

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json };
export type Tags = Readonly<Record<string, Json>>;

export const NO_TAGS: Tags = Object.freeze({});

/** Copies plain JSON data so that nobody can change it, and refuses what would not come back from disk. */
export function frozenJson(value: unknown, depth = 0): Json {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number' && Number.isFinite(value)) return value;
  if (depth > MAX_NESTING) throw new InputError(`A value may be nested ${MAX_NESTING} deep at most.`);
  if (Array.isArray(value)) return Object.freeze(Array.from(value, (each) => frozenJson(each, depth + 1)));
  if (typeof value !== 'object' || ![Object.prototype, null].includes(Object.getPrototypeOf(value)))
    throw new InputError(`A value must be plain JSON data, which ${String(value).slice(0, 64)} is not.`);
  const entries = Object.entries(value).map(([key, each]) => [key, frozenJson(each, depth + 1)]);
  return Object.freeze(Object.fromEntries(entries));
}

/** Later tags win, and `null` removes one. */
export function mergeTags(tags: Tags, changes: Tags): Tags {
  if (changes === NO_TAGS) return tags;
  const entries = Object.entries({ ...tags, ...changes }).filter(([, value]) => value !== null);
  if (entries.length > MAX_TAGS) throw new InputError(`A token may have ${MAX_TAGS} tags at most.`);
  return Object.freeze(Object.fromEntries(entries));
}

export function checkedTags(tags: Tags | undefined): Tags {
  if (tags === undefined) return NO_TAGS;
  if (!isObject(tags)) throw new InputError('Tags must be an object in { }.');
  return frozenJson(tags) as Tags;
}
