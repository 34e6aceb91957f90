import * as v from 'valibot';
import { described } from '../common/options.ts';

export function choice<const Words extends readonly string[]>(words: Words): v.GenericSchema<Words[number]> {
  return v.picklist(words, `must be one of: ${words.join(', ')}`);
}

export const temperatureUnit = v.optional(described("The device's unit.", choice(['C', 'F'])), 'C');
export const windUnit = v.optional(described("The device's unit.", choice(['m/s', 'km/h', 'mph'])), 'm/s');

export const METRES_PER_SECOND = { 'm/s': 1, 'km/h': 1 / 3.6, mph: 0.447_04 };

export function celsiusOf(fahrenheit: number): number {
  return (fahrenheit - 32) / 1.8;
}

export function fahrenheitOf(celsius: number): number {
  return celsius * 1.8 + 32;
}
