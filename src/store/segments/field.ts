import type { PackedColumn, ShapeColumns, ValueShape } from './columns.ts';
import type { ValuePool } from './value-pool.ts';

/** It has a value for each record, or may have just one if that never changes. */
export type Compact<Value> = Value[];
type Values = Compact<unknown>;

const ABSENT = constant(undefined);
/** A shape whose value is its one part. */
const WHOLE: ValueShape = { isNumber: true };

/** One field of many records. */
export interface Field {
  /** This is the number of records. */
  readonly count: number;
  /** Gives `value[key]` of each object or list, and otherwise `undefined`. */
  get(key: string | number): Field;
  /** Gives each text, perhaps without its numbers, and otherwise `undefined`. */
  wording(): Field;
  compact<Value>(pool?: ValuePool): Compact<Value>;
}

/** A field of records that are whole already. */
export class PlainField implements Field {
  constructor(private readonly all: unknown[]) {}

  get count(): number {
    return this.all.length;
  }

  get(key: string | number): Field {
    const partOf = (value: unknown): unknown =>
      typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined;
    return new PlainField(this.all.map(partOf));
  }

  wording(): Field {
    return new PlainField(this.all.map((value) => (typeof value === 'string' ? value : undefined)));
  }

  compact<Value>(): Compact<Value> {
    return this.all as Value[];
  }
}

/** A field of a pack. Only what is asked for is built, so a few fields cost far less than whole records. */
export class PackedField implements Field {
  constructor(
    private readonly column: PackedColumn,
    readonly count: number,
  ) {}

  get(key: string | number): Field {
    return this.derive((shape, parts) => {
      if ('keys' in shape) return parts[shape.keys.indexOf(key as string)];
      if ('length' in shape) return key === 'length' ? constant(shape.length) : parts[key as number];
      return undefined;
    });
  }

  /** The numbers are left out, as they take most of the time to write. */
  wording(): Field {
    return this.derive((shape) => ('between' in shape ? constant(shape.between.join('')) : undefined));
  }

  /** What never changes is built once, and shared by the values that hold it. With a pool, so is all that repeats. */
  compact<Value>(pool?: ValuePool): Compact<Value> {
    return valuesOf(this.column, this.count, pool) as Compact<Value>;
  }

  private derive(partOf: PartOf): Field {
    return new PackedField(derived(this.column, partOf), this.count);
  }
}

export function pick<Value>(values: Compact<Value>, index: number): Value {
  return values[values.length === 1 ? 0 : index] as Value;
}

export function expand<Value>(values: Compact<Value>, count: number): Value[] {
  if (values.length === count) return values;
  // A loop is several times as quick as `fill`, for an hour's few records.
  const same: Value[] = Array(count);
  for (let index = 0; index < count; index++) same[index] = values[0] as Value;
  return same;
}

type PartOf = (shape: ValueShape, parts: PackedColumn[]) => PackedColumn | undefined;

// The functions below loop where they could `map`. Its lists change their layout once V8 has optimised the caller,
// and each change has all that reads them compiled again.

function derived(column: PackedColumn, partOf: PartOf): PackedColumn {
  if ('steps' in column) return ABSENT;
  const { shapes, order } = column;
  if (!order) return shapes[0] ? partIn(shapes[0], partOf) : ABSENT;
  const found: ShapeColumns[] = [];
  for (const shape of shapes) found.push({ shape: WHOLE, parts: [partIn(shape, partOf)] });
  // A field that no shape has is one value, and not one for each record.
  return found.every(({ parts }) => parts[0] === ABSENT) ? ABSENT : { shapes: found, order };
}

function partIn({ shape, parts }: ShapeColumns, partOf: PartOf): PackedColumn {
  return 'isNumber' in shape ? derived(parts[0] as PackedColumn, partOf) : (partOf(shape, parts) ?? ABSENT);
}

function constant(literal: unknown): PackedColumn {
  return { shapes: [{ shape: { literal }, parts: [] }] };
}

function valuesOf(column: PackedColumn, count: number, pool: ValuePool | undefined): Values {
  if ('steps' in column) return numbersOf(column.steps, column.scale);
  const { shapes, order } = column;
  if (!order) return shapes[0] ? build(shapes[0], count, pool) : [];
  const counts = new Int32Array(shapes.length);
  for (const index of order) (counts[index] as number)++;
  const byShape: Values[] = [];
  for (const shape of shapes) byShape.push(build(shape, counts[byShape.length] as number, pool));
  return interleaved(byShape, order);
}

function interleaved(byShape: Values[], order: number[]): Values {
  const taken = new Int32Array(byShape.length);
  const values: Values = [];
  for (const index of order) values.push(pick(byShape[index] as Values, (taken[index] as number)++));
  return values;
}

function numbersOf(steps: number[], scale: number): Values {
  let lastChange = steps.length - 1;
  while (lastChange > 0 && steps[lastChange] === 0) lastChange--;
  const numbers: number[] = Array(lastChange > 0 ? steps.length : 1);
  for (let index = 0, whole = 0; index < numbers.length; index++) {
    whole += steps[index] ?? 0;
    numbers[index] = whole / scale;
  }
  return numbers;
}

function build({ shape, parts: columns }: ShapeColumns, count: number, pool: ValuePool | undefined): Values {
  if ('literal' in shape) return [shape.literal];
  const parts: Values[] = [];
  for (const column of columns) parts.push(valuesOf(column, count, pool));
  if ('isNumber' in shape) return parts[0] as Values;
  const length = parts.some(varies) ? count : 1;
  if (pool) return pool.valuesOf(shape, parts, length, (index) => valueAt(shape, parts, index));
  if ('keys' in shape) return objectsOf(shape.keys, parts, length);
  const values: Values = [];
  for (let index = 0; index < length; index++) values.push(valueAt(shape, parts, index));
  return values;
}

function valueAt(shape: ValueShape, parts: Values[], index: number): unknown {
  if ('between' in shape) return textAt(shape.between, parts, index);
  const values: Values = [];
  for (const part of parts) values.push(pick(part, index));
  return 'keys' in shape ? Object.fromEntries(shape.keys.map((key, field) => [key, values[field]])) : values;
}

function varies(values: Values): boolean {
  return values.length > 1;
}

function textAt(between: string[], numbers: Values[], index: number): string {
  return between.reduce((text, piece, part) => `${text}${pick(numbers[part - 1] as Values, index)}${piece}`);
}

function objectsOf(keys: string[], fields: Values[], count: number): Values {
  // Copying the first is quick, and keeps a key named "__proto__" an ordinary one.
  const first = Object.fromEntries(keys.map((key, field) => [key, fields[field]?.[0]]));
  const objects = [first];
  while (objects.length < count) objects.push({ ...first });
  keys.forEach((key, field) => {
    const values = fields[field] as Values;
    for (let index = 1; index < values.length; index++) (objects[index] as typeof first)[key] = values[index];
  });
  return objects;
}
