/** This is stricter than `Number`, which makes 0 of "" and of null. */
const DECIMAL = /^-?\d+(\.\d+)?$/;
const FLAG_WORDS = new Map([
  ['true', 1],
  ['on', 1],
  ['open', 1],
  ['false', 0],
  ['off', 0],
  ['close', 0],
  ['closed', 0],
]);

export function asNumber(value: unknown): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'string' && DECIMAL.test(value) ? Number(value) : undefined;
}

export function asFlag(value: unknown): number | undefined {
  if (typeof value === 'boolean') return Number(value);
  // A rain gauge gives a rate, and any rate is rain.
  const rate = asNumber(value);
  if (rate !== undefined) return rate >= 0 ? Math.sign(rate) : undefined;
  return typeof value === 'string' ? FLAG_WORDS.get(value.toLowerCase()) : undefined;
}
