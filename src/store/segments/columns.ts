/** Numbers as whole steps of `1 / scale` from the one before. */
interface Steps {
  scale: number;
  steps: number[];
}

/** What values have in common. The parts that differ are held in columns of their own. */
export type ValueShape =
  | { keys: string[] }
  | { length: number }
  /** Text, cut where its numbers were. */
  | { between: string[] }
  | { isNumber: true }
  | { literal: unknown };

/** The values that have one shape. */
export interface ShapeColumns {
  shape: ValueShape;
  parts: PackedColumn[];
}

interface Shapes {
  shapes: ShapeColumns[];
  /** This gives each value's shape. It is absent if there is only one. */
  order?: number[] | undefined;
}

/** JSON values turned on their side, so that each field's history lies together. Itself plain JSON. */
export type PackedColumn = Steps | Shapes;

/** The values of one shape, part by part. */
type Group = { index: number; shape: ValueShape; parts: unknown[][] };
type Placed = { value: unknown; parts: unknown[]; group: Group };

/** Readings have two decimals at most. Finer numbers are kept whole, as literals. */
const SCALES = [1, 10, 100];
const MAX_STEPPED = 2 ** 45;
const DEFAULT_LEVELS = 12;
/** This matches only the spellings that `String(number)` gives back. */
const NUMBER_IN_TEXT = /((?:0|[1-9]\d{0,8})(?:\.\d?[1-9])?)/;

/**
 * It knows no field by name, so it is lossless for whatever a record comes to hold. What is nested more than
 * `levels` deep is kept whole.
 */
export function toColumn(values: unknown[], levels = DEFAULT_LEVELS): PackedColumn {
  const scale = SCALES.find((candidate) => values.every((value) => fits(value, candidate)));
  if (scale !== undefined) {
    const wholes = values.map((value) => Math.round((value as number) * scale));
    return { scale, steps: wholes.map((whole, index) => whole - (wholes[index - 1] ?? 0)) };
  }
  const groups = new Map<string, Group>();
  const place = (value: unknown): Placed => {
    const [shape, parts] = levels > 0 ? takeApart(value) : [{ literal: value }, []];
    const key = JSON.stringify(shape);
    const group = groups.get(key) ?? { index: groups.size, shape, parts: parts.map((): unknown[] => []) };
    groups.set(key, group);
    return { value, parts, group };
  };
  let last: Placed | undefined;
  const order = values.map((value) => {
    // Most fields repeat from one record to the next.
    if (!last || last.value !== value) last = place(value);
    const { parts, group } = last;
    for (let index = 0; index < parts.length; index += 1) group.parts[index]?.push(parts[index]);
    return group.index;
  });
  const shapes = [...groups.values()].map(({ shape, parts }) => {
    return { shape, parts: parts.map((part) => toColumn(part, levels - 1)) };
  });
  return shapes.length === 1 ? { shapes } : { shapes, order };
}

function fits(value: unknown, scale: number): boolean {
  return (
    typeof value === 'number' && Math.abs(value) < MAX_STEPPED && Math.round(value * scale) / scale === value
  );
}

function takeApart(value: unknown): [ValueShape, unknown[]] {
  if (Array.isArray(value)) return [{ length: value.length }, value];
  if (typeof value === 'object' && value !== null)
    return [{ keys: Object.keys(value) }, Object.values(value)];
  if (fits(value, 100)) return [{ isNumber: true }, [value]];
  if (typeof value !== 'string') return [{ literal: value }, []];
  const pieces = value.split(NUMBER_IN_TEXT);
  const numbers = pieces.filter((_, index) => index % 2 === 1).map(Number);
  return [{ between: pieces.filter((_, index) => index % 2 === 0) }, numbers];
}
