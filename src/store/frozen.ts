const MAX_DEPTH = 64;

type Fields = Record<string, unknown>;

/**
 * Freezes plain JSON data all the way down, so that neither its giver nor a reader can change it, and refuses
 * what would not come back from a disk as it went in. Parts shared with `alreadyFrozen` are not walked again.
 */
export function frozen<Value>(value: Value, alreadyFrozen?: unknown): Value {
  if (value === undefined) throw notJson('undefined');
  freeze(value, alreadyFrozen, 0);
  return value;
}

function freeze(value: unknown, known: unknown, depth: number): void {
  if (value === known || value === null || typeof value === 'string' || typeof value === 'boolean') return;
  if (typeof value === 'number') {
    if (!Number.isFinite(value)) throw notJson(String(value));
    return;
  }
  if (typeof value !== 'object') throw notJson(`a ${typeof value}`);
  if (depth === MAX_DEPTH) throw notJson(`data that holds itself, or is nested over ${MAX_DEPTH} deep,`);
  const knownParts = typeof known === 'object' ? (known as Fields | null) : null;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index += 1) {
      if (value[index] === undefined) throw notJson('undefined in an array');
      freeze(value[index], knownParts?.[index], depth + 1);
    }
  } else {
    const prototype: unknown = Object.getPrototypeOf(value);
    if (prototype !== Object.prototype && prototype !== null) throw notJson(`a ${value.constructor.name}`);
    for (const key in value) {
      const part = (value as Fields)[key];
      if (part !== undefined) freeze(part, knownParts?.[key], depth + 1);
    }
  }
  Object.freeze(value);
}

function notJson(what: string): TypeError {
  return new TypeError(`Only plain JSON data can be stored, and ${what} is not.`);
}
