import type { SensorOptions } from '../drivers/options.ts';
import type { Quantity } from '../drivers/sample.ts';
import { isDeclared, mayGive } from '../drivers/sources.ts';
import { fieldsOf, type KeyPath, type Problem } from './problem.ts';

const OFFSET_QUANTITIES = {
  co2Ppm: 'co2',
  temperatureC: 'temperature',
  humidityPercent: 'humidity',
} as const;
const OF_ONE_ROOM: Quantity[] = ['windowOpen', 'button'];

/** Settings that would do nothing, while their user believes otherwise. */
export function sensorConflicts(
  options: SensorOptions,
  written: Record<string, unknown>,
  path: KeyPath,
): Problem[] {
  const problems: Problem[] = Object.entries(OFFSET_QUANTITIES)
    .filter(([key, quantity]) => key in fieldsOf(options.offsets) && mayGive(options, quantity) === false)
    .map(([key, quantity]) => ({
      path: [...path, 'offsets', key],
      message: `would do nothing, as no ${quantity} is read from this sensor`,
    }));
  if (path[0] !== 'outdoor') return problems;
  for (const quantity of OF_ONE_ROOM) {
    if (isDeclared(options, quantity) || fieldsOf(written.fields)[quantity])
      problems.push({
        path,
        message: `gives ${quantity}, which belongs to a room. Move it to that room's sensors`,
      });
  }
  return problems;
}
