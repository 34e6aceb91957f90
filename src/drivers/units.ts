import * as v from 'valibot';
import { optional } from '../common/options.ts';
import type { Sample } from './sample.ts';

export function choice<const Words extends readonly string[]>(words: Words): v.GenericSchema<Words[number]> {
  return v.picklist(words, `must be one of: ${words.join(', ')}`);
}

export const temperatureUnit = optional("The device's unit.", choice(['C', 'F']), 'C');
export const windUnit = optional("The device's unit.", choice(['m/s', 'km/h', 'mph']), 'm/s');
export const sunUnit = optional("The device's unit.", choice(['W/m2', 'lux']), 'W/m2');

/** This is the luminous efficacy of sunlight outdoors, as measured by Michael, Johnston and Moreno (2020). */
export const LUX_PER_WATT_PER_M2 = 122;
const METRES_PER_SECOND = { 'm/s': 1, 'km/h': 1 / 3.6, mph: 0.447_04 };

export interface Units {
  temperatureUnit: 'C' | 'F';
  windUnit: keyof typeof METRES_PER_SECOND;
  sunUnit: 'W/m2' | 'lux';
}

export function areOurUnits({ temperatureUnit, windUnit, sunUnit }: Units): boolean {
  return temperatureUnit === 'C' && windUnit === 'm/s' && sunUnit === 'W/m2';
}

/** Converts `sample` in place. */
export function toOurUnits(sample: Sample, units: Units): Sample {
  const { temperature, wind, sun } = sample;
  if (temperature !== undefined && units.temperatureUnit === 'F') sample.temperature = celsiusOf(temperature);
  if (wind !== undefined) sample.wind = wind * METRES_PER_SECOND[units.windUnit];
  if (sun !== undefined && units.sunUnit === 'lux') sample.sun = sun / LUX_PER_WATT_PER_M2;
  return sample;
}

/** Air pressure varies so little that its size tells kPa and Pa from hPa, whatever unit a device claims. */
export function hectopascalsOf(pressure: number): number {
  if (pressure >= 60 && pressure <= 110) return pressure * 10;
  return pressure >= 60_000 ? pressure / 100 : pressure;
}

export function celsiusOf(fahrenheit: number): number {
  return (fahrenheit - 32) / 1.8;
}

export function fahrenheitOf(celsius: number): number {
  return celsius * 1.8 + 32;
}
