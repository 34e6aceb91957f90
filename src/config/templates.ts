import { isObject } from '../common/is-object.ts';
import { suggest } from '../common/options.ts';
import { entriesOf, fieldsOf, type KeyPath, type Problem } from './problem.ts';
import { roomOptions } from './room-options.ts';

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

/** Fills each room in from its template. The schema then judges the rooms, and so the templates that they use. */
export function applyTemplates(written: unknown): { json: unknown; problems: Problem[] } {
  if (!isObject(written) || !isObject(written.rooms)) return { json: written, problems: [] };
  const templates = fieldsOf(written.templates);
  const names = Object.keys(templates);
  const problems = entriesOf(templates).flatMap(([name, template]) =>
    checkTemplate(name, templates[name], template),
  );

  const rooms = Object.entries(written.rooms).map(([name, room]) => {
    const { template } = fieldsOf(room);
    if (typeof template !== 'string') return [name, room];
    if (names.includes(template)) return [name, merge(templates[template], room)];
    const hint = names.length > 0 ? suggest(template, names) : 'Add it under "templates"';
    problems.push({ path: ['rooms', name, 'template'], message: `names no template. ${hint}` });
    return [name, room];
  });
  return { json: { ...written, rooms: Object.fromEntries(rooms) }, problems };
}

function checkTemplate(name: string, written: unknown, template: Record<string, unknown>): Problem[] {
  if (!isObject(written)) return [{ path: ['templates', name], message: 'must be an object in { }' }];
  const known = Object.keys(roomOptions.entries);
  return Object.keys(template).flatMap((key) => {
    const path = ['templates', name, key];
    if (key === 'template')
      return { path, message: 'cannot be used: a template does not start from another' };
    return known.includes(key) ? [] : { path, message: `is not a known key. ${suggest(key, known)}` };
  });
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
