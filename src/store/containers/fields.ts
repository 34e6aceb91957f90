import { isObject } from '../../common/is-object.ts';

/** Reads a dotted path such as `room.floor`. Only the data's own fields count, so `constructor` is missing. */
export function fieldAt(path: string): (value: unknown) => unknown {
  const names = path.split('.');
  return (value) => names.reduce(ownField, value);
}

export function ownField(value: unknown, name: string): unknown {
  return isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
}
