import { kindOf, type SensorOptions } from './options.ts';
import type { Quantity } from './sample.ts';

/** Says whether the site file says outright that the sensor gives a quantity. An MQTT sensor gives whatever comes. */
export function isDeclared(options: SensorOptions, quantity: Quantity): boolean {
  return options.driver !== 'mqtt' && mayGive(options, quantity) === true;
}

/** The answer is unknown for a sensor that only its own code describes. */
export function mayGive(options: SensorOptions, quantity: Quantity): boolean | undefined {
  if (options.ignore?.includes(quantity)) return false;
  if (options.driver === 'mqtt') return options.fields[quantity] !== null;
  if (options.driver === 'gpio') return options.input === quantity;
  return kindOf(options).gives?.(options).includes(quantity);
}

/** Says whether a quantity is missed even if it has never come, because the site file names it. */
export function isExpected(options: SensorOptions, quantity: Quantity): boolean {
  if (options.driver === 'mqtt' && !options.named.includes(quantity)) return false;
  return mayGive(options, quantity) === true;
}

/** Says whether the site file says outright that a quantity is not wanted. */
export function isIgnored(options: SensorOptions, quantity: Quantity): boolean {
  if (options.ignore?.includes(quantity)) return true;
  return options.driver === 'mqtt' && options.fields[quantity] === null && options.named.includes(quantity);
}

/** Names where a quantity comes from. The name is the same for one input under any key and in any room. */
export function sourceOf(options: SensorOptions, quantity: Quantity): string {
  if (isIgnored(options, quantity)) return 'ignored';
  if (options.driver === 'mqtt') return `${options.topic} ${options.fields[quantity]}`;
  if (options.driver === 'module') return `module ${options.file}`;
  if (!isDeclared(options, quantity)) return options.driver;
  if (options.driver === 'gpio') return `gpio ${options.pin} ${quantity}`;
  if (options.driver === 'modbus') return `modbus ${options.line} ${options.unit} ${quantity}`;
  return `${options.driver} ${quantity}`;
}
