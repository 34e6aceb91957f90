import type { Sample } from '../sample.ts';
import type { MqttSensorOptions } from './options.ts';

/** Stricter than `Number`, which makes 0 of "" and of null. */
const DECIMAL = /^-?\d+(\.\d+)?$/;
const FLAG_WORDS = new Map([
  ['true', 1],
  ['on', 1],
  ['false', 0],
  ['off', 0],
]);

const SAFETY_INPUTS = ['wind', 'rain', 'fire', 'armed'] as const;

export type Fields = MqttSensorOptions['fields'];

/** Takes a sample from parsed JSON. What is not clearly a value is left out. */
export function sampleFrom(json: unknown, fields: Fields): Sample {
  const at = (key: string | null): unknown => valueAt(json, key);
  return {
    co2: asNumber(at(fields.co2)),
    temperature: asNumber(at(fields.temperature)),
    humidity: asNumber(at(fields.humidity)),
    pm25: asNumber(at(fields.pm25)),
    wind: asNumber(at(fields.wind)),
    rain: asFlag(at(fields.rain)),
    fire: asFlag(at(fields.fire)),
    armed: asFlag(at(fields.armed)),
  };
}

/** Says which safety input was sent but not understood: its user believes in a protection that is not there. */
export function safetyInputFault(json: unknown, fields: Fields, sample: Sample): string | undefined {
  const misread = SAFETY_INPUTS.find(
    (input) => sample[input] === undefined && (valueAt(json, fields[input]) ?? null) !== null,
  );
  if (misread === undefined) return undefined;
  const expected = misread === 'wind' ? 'a number' : 'true, false, ON, OFF or a number';
  return `its "${fields[misread]}" is ignored, because it is not ${expected}`;
}

function valueAt(json: unknown, key: string | null): unknown {
  return key === null ? undefined : (json as Record<string, unknown> | null)?.[key];
}

function asNumber(value: unknown): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'string' && DECIMAL.test(value) ? Number(value) : undefined;
}

function asFlag(value: unknown): number | undefined {
  if (typeof value === 'boolean') return Number(value);
  // A rain gauge gives a rate, and any rate is rain.
  const rate = asNumber(value);
  if (rate !== undefined) return rate >= 0 ? Math.sign(rate) : undefined;
  return typeof value === 'string' ? FLAG_WORDS.get(value.toLowerCase()) : undefined;
}
