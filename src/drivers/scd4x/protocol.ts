import { clamp } from '../../common/numbers.ts';
import type { Air } from '../emulation.ts';
import type { Sample } from '../sample.ts';
import { encodeCommand, encodeWords, WORD_BYTES, wordAt } from '../sensirion-words.ts';

export interface Command {
  code: number;
  bytes: Uint8Array;
  /** The chip acknowledges nothing for this long afterwards. */
  busyMs: number;
}

function command(code: number, busyMs: number, ...words: number[]): Command {
  return { code, busyMs, bytes: encodeCommand(code, ...words) };
}

// Codes, times and conversions are those of Sensirion's SCD4x datasheet, version 1.7.
export const WAKE = command(0x36f6, 30);
export const STOP = command(0x3f86, 500);
export const REINIT = command(0x3646, 30);
export const SELF_CALIBRATION_OFF = command(0x2416, 1, 0);
export const SELF_CALIBRATION_ON = command(0x2416, 1, 1);
export const START = command(0x21b1, 0);
export const GET_STATUS = command(0xe4b8, 1);
export const GET_MEASUREMENT = command(0xec05, 1);

export const STATUS_BYTES = WORD_BYTES;
export const MEASUREMENT_BYTES = 3 * WORD_BYTES;
export const MEASUREMENT_PERIOD_MS = 5000;

const READY_BITS = 0x07ff;
const FULL_SCALE = 0xffff;
const LOWEST_C = -45;
const SPAN_C = 175;

export function isReady(status: Uint8Array): boolean {
  return (wordAt(status, 0) & READY_BITS) !== 0;
}

export function decodeMeasurement(bytes: Uint8Array): Sample {
  return {
    co2: wordAt(bytes, 0),
    temperature: LOWEST_C + (SPAN_C * wordAt(bytes, 1)) / FULL_SCALE,
    humidity: (100 * wordAt(bytes, 2)) / FULL_SCALE,
  };
}

export function encodeMeasurement(air: Air): Uint8Array {
  return encodeWords([
    toWord(air.co2Ppm),
    toWord(((air.temperatureC - LOWEST_C) * FULL_SCALE) / SPAN_C),
    toWord((air.humidityPercent * FULL_SCALE) / 100),
  ]);
}

function toWord(value: number): number {
  return clamp(Math.round(value), 0, FULL_SCALE);
}
