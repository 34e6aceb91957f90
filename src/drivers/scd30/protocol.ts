import type { Sample } from '../sample.ts';
import { command, encodeWords, WORD_BYTES, wordAt } from '../sensirion-words.ts';

/** The chip needs over 3 ms before a read, and its maker's driver allows this. */
const BUSY_MS = 10;

// Codes are those of Sensirion's SCD30 interface description, version 1.0.
/** Takes the pressure in hPa, or 0 for none. */
export const START = command(0x0010, BUSY_MS);
export const GET_READY = command(0x0202, BUSY_MS);
export const GET_MEASUREMENT = command(0x0300, BUSY_MS);
export const GET_FIRMWARE = command(0xd100, BUSY_MS);
// The chip stores these. Without an argument, each reads its setting back.
export const PERIOD = command(0x4600, BUSY_MS);
export const SELF_CALIBRATION = command(0x5306, BUSY_MS);
export const CALIBRATION = command(0x5204, BUSY_MS);

/** This is the only period at which the chip may be calibrated. */
export const PERIOD_SECONDS = 2;
export const MEASUREMENT_BYTES = 6 * WORD_BYTES;

export function decodeMeasurement(bytes: Uint8Array): Sample {
  return { co2: floatAt(bytes, 0), temperature: floatAt(bytes, 1), humidity: floatAt(bytes, 2) };
}

export function encodeFloats(values: number[]): Uint8Array {
  const float = Buffer.alloc(4);
  return encodeWords(
    values.flatMap((value) => {
      float.writeFloatBE(value);
      return [float.readUInt16BE(0), float.readUInt16BE(2)];
    }),
  );
}

/** A failing chip sends NaN with a good CRC. */
function floatAt(bytes: Uint8Array, index: number): number | undefined {
  const float = Buffer.alloc(4);
  float.writeUInt16BE(wordAt(bytes, 2 * index), 0);
  float.writeUInt16BE(wordAt(bytes, 2 * index + 1), 2);
  const value = float.readFloatBE();
  return Number.isFinite(value) ? value : undefined;
}
