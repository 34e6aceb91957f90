import { isObject } from '../src/common/is-object.ts';

export type Schema = Record<string, unknown>;
type Change = (schema: Schema, name: string) => Schema;

/** Anything shorter reads better in place. */
const FEWEST_SHARED_CHARACTERS = 100;

/**
 * Moves each part that a JSON Schema holds twice to its `definitions`, named after the key where it is first met.
 * The converter's own `definitions` go by identity, which a schema loses when it is given a description.
 */
export function shareRepeats(root: Schema): Schema {
  const uses = new Map<string, number>();
  const count: Change = (schema) => {
    const text = JSON.stringify(schema);
    uses.set(text, (uses.get(text) ?? 0) + 1);
    return uses.get(text) === 1 ? mapParts(schema, '', count) : schema;
  };
  count(root, '');

  const definitions: Record<string, Schema> = {};
  const names = new Map<string, string>();
  const share: Change = (schema, key) => {
    const text = JSON.stringify(schema);
    if (uses.get(text) === 1 || text.length < FEWEST_SHARED_CHARACTERS) return mapParts(schema, key, share);
    if (!names.has(text)) {
      const definition = mapParts(schema, key, share);
      let name = key;
      for (let copy = 2; name in definitions; copy += 1) name = `${key}-${copy}`;
      names.set(text, name);
      definitions[name] = definition;
    }
    return { $ref: `#/definitions/${names.get(text)}` };
  };
  return { ...share(root, ''), definitions };
}

/** Changes the schemas of an object's members. Those with no key of their own go by `name`. */
export function mapMembers(schema: Schema, change: Change, name = ''): Schema {
  const { properties, additionalProperties: others } = schema;
  const changed = { ...schema };
  if (isObject(properties)) {
    const members = Object.entries(properties).map(([key, member]) => [key, change(member as Schema, key)]);
    changed.properties = Object.fromEntries(members);
  }
  if (isObject(others)) changed.additionalProperties = change(others, name);
  return changed;
}

function mapParts(schema: Schema, name: string, change: Change): Schema {
  const changed = mapMembers(schema, change, name);
  for (const keyword of ['items', 'propertyNames', 'anyOf', 'oneOf', 'allOf']) {
    const part = schema[keyword];
    if (Array.isArray(part)) changed[keyword] = part.map((each) => change(each, name));
    else if (isObject(part)) changed[keyword] = change(part, name);
  }
  return changed;
}
