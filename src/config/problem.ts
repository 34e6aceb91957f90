export type KeyPath = (string | number)[];

/** Something wrong in a site file. The message follows the key: "volumeM3 must be a number". */
export interface Problem {
  path: KeyPath;
  message: string;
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
