import type { SensorOptions } from './options.ts';
import type { Quantity } from './sample.ts';

/** Whether the site file says outright that the sensor gives a quantity. An MQTT sensor gives whatever comes. */
export function isDeclared(options: SensorOptions, quantity: Quantity): boolean {
  if (options.ignore?.includes(quantity)) return false;
  if (options.driver === 'gpio') return options.input === quantity;
  return options.driver === 'modbus' && quantity in options.registers;
}

/** Differs whenever a change to the site file makes a quantity come from somewhere else, or from nowhere. */
export function sourceOf(options: SensorOptions, quantity: Quantity): string {
  if (options.ignore?.includes(quantity)) return 'ignored';
  if (options.driver === 'mqtt') return `${options.topic} ${options.fields[quantity]}`;
  return isDeclared(options, quantity) ? `${options.driver} ${quantity}` : options.driver;
}
