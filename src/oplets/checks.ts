function refuse(name: string, rule: string, value: unknown): never {
  throw new RangeError(`${name} must be ${rule}, not ${typeof value === 'string' ? 'text' : String(value)}`);
}

export function checkCount(name: string, value: number): number {
  return Number.isInteger(value) && value >= 1 ? value : refuse(name, 'a whole number, 1 or more', value);
}

export function checkPositive(name: string, value: number): number {
  return typeof value === 'number' && value > 0 ? value : refuse(name, 'a number above 0', value);
}

export function checkNotNegative(name: string, value: number): number {
  return typeof value === 'number' && value >= 0 ? value : refuse(name, 'a number, 0 or more', value);
}

export function checkFinite(name: string, value: number): number {
  return Number.isFinite(value) ? value : refuse(name, 'a finite number', value);
}

export type Measure<Tuple> = (tuple: Tuple) => number;

/** Says where a tuple's number is. A tuple that is itself a number needs no `value`. */
export type Measured<Tuple> = [Tuple] extends [number]
  ? { value?: Measure<Tuple> }
  : { value: Measure<Tuple> };

/** Refuses NaN before it can reach any state, where it would spoil more than its own tuple. */
export function measureOf<Tuple>({ value }: { value?: Measure<Tuple> }): Measure<Tuple> {
  return (tuple) => checkFinite("A tuple's value", value ? value(tuple) : (tuple as number));
}
