import { isObject } from '../common/is-object.ts';
import { entriesOf, fieldsOf, type KeyPath, type Problem } from './problem.ts';
import { roomOptions } from './room-options.ts';
import { unknownKeysIn } from './schema-problems.ts';

const ROOM_KEYS = Object.keys(roomOptions.entries);

/** Objects merge key by key, `null` removes what the template gave, and anything else replaces it. */
function merge(base: unknown, own: unknown): unknown {
  if (!isObject(base) || !isObject(own)) return own;
  // One driver's settings mean nothing to another.
  if ('driver' in base && 'driver' in own && base.driver !== own.driver) return own;
  const merged = { ...base };
  for (const [key, value] of Object.entries(own)) {
    if (value === null && key in base) delete merged[key];
    else merged[key] = merge(base[key], value);
  }
  return merged;
}

/** A site's templates, as written. The schema judges the rooms, and so the templates that they use. */
export class Templates {
  /** Each lacks the keys that a room cannot have, which are thus reported once and not for every room. */
  private readonly usable: Map<string, unknown>;

  constructor(private readonly written: unknown) {
    this.usable = new Map(
      entriesOf(written).map(([name, template]) => [
        name,
        Object.fromEntries(Object.entries(template).filter(([key]) => ROOM_KEYS.includes(key))),
      ]),
    );
  }

  *problems(): Iterable<Problem> {
    for (const [name, template] of Object.entries(fieldsOf(this.written))) {
      const path = ['templates', name];
      if (!isObject(template)) yield { path, message: 'must be an object in { }' };
      else if ('template' in template)
        yield {
          path: [...path, 'template'],
          message: 'cannot be used: a template does not start from another',
        };
      yield* unknownKeysIn(template, roomOptions, path);
    }
  }

  /** What the room starts from, if anything. */
  baseOf(room: unknown): unknown {
    const { template } = fieldsOf(room);
    return typeof template === 'string' ? this.usable.get(template) : undefined;
  }

  /** The room with what it takes from its template. A part that it takes whole is shared, and not copied. */
  fill(room: unknown): unknown {
    return merge(this.baseOf(room), room);
  }

  problemsOf(room: unknown, path: KeyPath): Problem[] {
    const { template } = fieldsOf(room);
    if (typeof template !== 'string' || this.usable.has(template)) return [];
    const problem = { path: [...path, 'template'], message: 'names no template' };
    if (this.usable.size === 0)
      return [{ ...problem, message: `${problem.message}. Add it under "templates"` }];
    return [{ ...problem, choice: { typed: template, known: [...this.usable.keys()] } }];
  }
}

/** Where a room's value was written: in the room, or in its template. */
export function writtenAt(written: unknown, path: KeyPath): KeyPath {
  const valueAt = (keys: KeyPath): unknown => keys.reduce((value, key) => fieldsOf(value)[key], written);
  const [section, room = '', ...inRoom] = path;
  const template = valueAt(['rooms', room, 'template']);
  if (section !== 'rooms' || typeof template !== 'string' || valueAt(path) !== undefined) return path;
  const inTemplate = ['templates', template, ...inRoom];
  return valueAt(inTemplate) === undefined ? path : inTemplate;
}
