import { InputError } from '../../common/errors.ts';
import { isObject } from '../../common/is-object.ts';
import { frozen } from '../frozen.ts';
import { ownField } from './conditions.ts';
import { compileQuery, type Parameters } from './query.ts';

export type Template<Value> = Value extends readonly unknown[]
  ? Value
  : Value extends object
    ? { [Name in keyof Value]?: Template<Value[Name]> }
    : Value;

/** An entry must pass both the template and the query. With neither, every entry does. */
export interface Selector<Value> {
  /** Fields that must be equal. An object inside it is a template too. */
  template?: Template<Value> | undefined;
  /** Such as `co2 > ? AND room LIKE 'b%'`. */
  where?: string | undefined;
  /** A list for `?`, or an object for `:name`. */
  parameters?: Parameters | undefined;
}

export type Matcher = (value: unknown) => boolean;

export function matcherFor<Value>(selector: Selector<Value>): Matcher {
  // A mistake here must not select everything.
  if (!isObject(selector as unknown))
    throw new InputError('A selector is an object, such as { template: {…} }.');
  const { template = {}, where, parameters, ...others } = selector;
  const [unknownKey] = Object.keys(others);
  if (unknownKey !== undefined)
    throw new InputError(`"${unknownKey}" is not a known option. Fields to match go inside "template".`);
  if (!isObject(template)) throw new InputError('A template is an object.');
  frozen(template);
  const query = where === undefined ? undefined : compileQuery(where, parameters);
  return (value) => fits(template, value) && (!query || query(value) === true);
}

function fits(template: unknown, value: unknown): boolean {
  if (Array.isArray(template)) {
    if (!Array.isArray(value) || value.length !== template.length) return false;
    return template.every((part, index) => fits(part, value[index]));
  }
  if (!isObject(template)) return value !== undefined && template === value;
  return (
    isObject(value) && Object.keys(template).every((name) => fits(template[name], ownField(value, name)))
  );
}
