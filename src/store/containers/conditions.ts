import { isObject } from '../../common/is-object.ts';
/** As in SQL, `undefined` is unknown: it does not match, and neither does its negation. */
export type Truth = boolean | undefined;
export type Condition = (value: unknown) => Truth;
export type Operand = (value: unknown) => unknown;
type Comparable = string | number | boolean;
type Relation = (a: Comparable, b: Comparable) => boolean;

export const RELATIONS = new Map<string, Relation>([
  ['=', (a, b) => a === b],
  ['<>', (a, b) => a !== b],
  ['!=', (a, b) => a !== b],
  ['<', (a, b) => a < b],
  ['<=', (a, b) => a <= b],
  ['>', (a, b) => a > b],
  ['>=', (a, b) => a >= b],
]);

/** Nothing is converted: only two strings, two numbers or two booleans can be compared. */
export function compare(left: Operand, sign: string, right: Operand): Condition {
  const relation = RELATIONS.get(sign);
  return (value) => {
    const a = left(value);
    const b = right(value);
    if (a === undefined || typeof a === 'object' || typeof a !== typeof b) return undefined;
    return relation?.(a as Comparable, b as Comparable);
  };
}

export function not(condition: Condition): Condition {
  return (value) => {
    const truth = condition(value);
    return truth === undefined ? undefined : !truth;
  };
}

export function anyOf(conditions: Condition[]): Condition {
  return (value) => {
    let whole: Truth = false;
    for (const condition of conditions) {
      const truth = condition(value);
      if (truth) return true;
      if (truth === undefined) whole = undefined;
    }
    return whole;
  };
}

export function allOf(conditions: Condition[]): Condition {
  return not(anyOf(conditions.map(not)));
}

export function isNull(operand: Operand): Condition {
  return (value) => {
    const field = operand(value);
    return field === undefined ? undefined : field === null;
  };
}

/** Finds each part between two `%` in turn. One expression for the whole pattern could backtrack for ever. */
export function like(operand: Operand, pattern: string): Condition {
  const parts = pattern.split('%').map((part, index, all) => {
    const source = part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('_', '.');
    return new RegExp(`${index === 0 ? '^' : ''}${source}${index === all.length - 1 ? '$' : ''}`, 'gsu');
  });
  return (value) => {
    const text = operand(value);
    if (typeof text !== 'string') return undefined;
    let from = 0;
    return parts.every((part) => {
      part.lastIndex = from;
      const isFound = part.test(text);
      from = part.lastIndex;
      return isFound;
    });
  };
}

/** Reads a dotted path such as `room.floor`. Only the data's own fields count, so `constructor` is missing. */
export function fieldAt(path: string): (value: unknown) => unknown {
  const names = path.split('.');
  return (value) => names.reduce(ownField, value);
}

export function ownField(value: unknown, name: string): unknown {
  return isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
}
