import type { Quantity, Sample } from '../sample.ts';

/** Stricter than `Number`, which makes 0 of "" and of null. */
const DECIMAL = /^-?\d+(\.\d+)?$/;
const FLAG_WORDS = new Map([
  ['true', 1],
  ['on', 1],
  ['1', 1],
  ['false', 0],
  ['off', 0],
  ['0', 0],
]);

export type Fields = Record<Quantity, string | null>;

/** Takes a sample from parsed JSON. What is not clearly a value is left out. */
export function sampleFrom(json: unknown, fields: Fields): Sample {
  if (typeof json !== 'object' || json === null) return {};
  const at = (key: string | null): unknown =>
    key === null ? undefined : (json as Record<string, unknown>)[key];
  return {
    co2: asNumber(at(fields.co2)),
    temperature: asNumber(at(fields.temperature)),
    humidity: asNumber(at(fields.humidity)),
    wind: asNumber(at(fields.wind)),
    rain: asFlag(at(fields.rain)),
    fire: asFlag(at(fields.fire)),
    armed: asFlag(at(fields.armed)),
  };
}

function asNumber(value: unknown): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'string' && DECIMAL.test(value) ? Number(value) : undefined;
}

function asFlag(value: unknown): number | undefined {
  if (typeof value === 'string') return FLAG_WORDS.get(value.toLowerCase());
  if (typeof value === 'boolean') return Number(value);
  // A rain gauge gives a rate, and any rate is rain.
  return typeof value === 'number' && value >= 0 ? Math.sign(value) : undefined;
}
