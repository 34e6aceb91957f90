/** Turns parsed JSON into text. `String` throws on `{"toString":1}` and on a deep list, and makes a word of `["on"]`. */
export function textOf(json: unknown): string {
  return typeof json === 'object' ? '' : String(json ?? '');
}
