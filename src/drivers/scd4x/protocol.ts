import { clamp } from '../../common/numbers.ts';
import type { Air } from '../emulation.ts';
import type { Sample } from '../sample.ts';
import {
  CELSIUS,
  command,
  encodeWords,
  FULL_SCALE,
  PERCENT,
  WORD_BYTES,
  wordAt,
} from '../sensirion-words.ts';

// Codes, times and conversions are those of Sensirion's SCD4x datasheet, version 1.7.
export const WAKE = command(0x36f6, 30);
export const STOP = command(0x3f86, 500);
export const REINIT = command(0x3646, 30);
export const GET_SELF_CALIBRATION = command(0x2313, 1);
export const SET_SELF_CALIBRATION = command(0x2416, 1);
export const SET_PRESSURE = command(0xe000, 1);
export const CALIBRATE = command(0x362f, 400);
export const START = command(0x21b1, 0);
export const GET_STATUS = command(0xe4b8, 1);
export const GET_MEASUREMENT = command(0xec05, 1);

export const MEASUREMENT_BYTES = 3 * WORD_BYTES;
export const MEASUREMENT_PERIOD_MS = 5000;
export const CALIBRATION_FAILED = 0xffff;
export const NO_CORRECTION = 0x8000;

const READY_BITS = 0x07ff;

export function isReady(status: number): boolean {
  return (status & READY_BITS) !== 0;
}

export function decodeMeasurement(bytes: Uint8Array): Sample {
  return {
    co2: wordAt(bytes, 0),
    temperature: CELSIUS.valueOfWord(wordAt(bytes, 1)),
    humidity: PERCENT.valueOfWord(wordAt(bytes, 2)),
  };
}

export function encodeMeasurement(air: Air, driftPpm: number): Uint8Array {
  return encodeWords([
    clamp(Math.round(air.co2Ppm + driftPpm), 0, FULL_SCALE),
    CELSIUS.wordFor(air.temperatureC),
    PERCENT.wordFor(air.humidityPercent),
  ]);
}
