import { kindOf, type SensorOptions } from './options.ts';
import type { Quantity } from './sample.ts';

/** Whether the site file says outright that the sensor gives a quantity. An MQTT sensor gives whatever comes. */
export function isDeclared(options: SensorOptions, quantity: Quantity): boolean {
  return options.driver !== 'mqtt' && mayGive(options, quantity) === true;
}

/** Unknown for a sensor that only its own code describes. */
export function mayGive(options: SensorOptions, quantity: Quantity): boolean | undefined {
  if (options.ignore?.includes(quantity)) return false;
  if (options.driver === 'mqtt') return options.fields[quantity] !== null;
  if (options.driver === 'gpio') return options.input === quantity;
  return kindOf(options).gives?.(options).includes(quantity);
}

/** Differs whenever a change to the site file makes a quantity come from somewhere else, or from nowhere. */
export function sourceOf(options: SensorOptions, quantity: Quantity): string {
  if (options.ignore?.includes(quantity)) return 'ignored';
  if (options.driver === 'mqtt') return `${options.topic} ${options.fields[quantity]}`;
  return isDeclared(options, quantity) ? `${options.driver} ${quantity}` : options.driver;
}
