export type KeyPath = (string | number)[];

/** A search for problems ends once it has this many. */
export const MAX_PROBLEMS = 100;

/** Something wrong in a site file. The message follows the key: "volumeM3 must be a number". */
export interface Problem {
  path: KeyPath;
  message: string;
  /** The listing says which of the `known` words was meant, or else lists them. */
  choice?: { typed: string; known: readonly string[] };
  /** Where in the text, when the path alone does not say. */
  offset?: number;
}

/** Reads parsed JSON of any shape, for checks that must run even when the schema fails. */
export function entriesOf(value: unknown): [string, Record<string, unknown>][] {
  return Object.entries(fieldsOf(value)).map(([name, member]) => [name, fieldsOf(member)]);
}

export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}

/** A path as it is shown, such as `rooms.b12.schedule[0]`. */
export function keyName(path: KeyPath): string {
  const parts = path.map((key) => {
    if (typeof key === 'number') return `[${key}]`;
    return /^[\p{L}\d_$-]{1,64}$/u.test(key) ? `.${key}` : `.${JSON.stringify(key.slice(0, 64))}`;
  });
  return parts.join('').replace(/^\./, '');
}
