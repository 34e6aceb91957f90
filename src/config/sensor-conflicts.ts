import * as v from 'valibot';
import { type SensorOptions, sensorOptions } from '../drivers/options.ts';
import type { Quantity } from '../drivers/sample.ts';
import { isDeclared, mayGive } from '../drivers/sources.ts';
import { entriesOf, fieldsOf, type KeyPath, type Problem } from './problem.ts';

const OFFSET_QUANTITIES = {
  co2Ppm: 'co2',
  temperatureC: 'temperature',
  humidityPercent: 'humidity',
} as const;
const OF_ONE_ROOM: Quantity[] = ['windowOpen', 'button'];

export interface PlacedSensor {
  path: KeyPath;
  /** As it was written, with no defaults. */
  json: Record<string, unknown>;
  options: SensorOptions;
}

/** Only the valid ones: the schema complains of the rest. */
export function sensorsAt(sensors: unknown, parent: KeyPath): PlacedSensor[] {
  return entriesOf(sensors).flatMap(([name, json]) => {
    const { success, output } = v.safeParse(sensorOptions, json);
    return success ? [{ path: [...parent, name], json, options: output }] : [];
  });
}

/** Settings that would do nothing, while their user believes otherwise. */
export function sensorConflicts({ path, json, options }: PlacedSensor): Problem[] {
  const problems: Problem[] = Object.entries(OFFSET_QUANTITIES)
    .filter(([key, quantity]) => key in fieldsOf(options.offsets) && mayGive(options, quantity) === false)
    .map(([key, quantity]) => ({
      path: [...path, 'offsets', key],
      message: `would do nothing, as no ${quantity} is read from this sensor`,
    }));
  if (path[0] !== 'outdoor') return problems;
  for (const quantity of OF_ONE_ROOM) {
    if (isDeclared(options, quantity) || fieldsOf(json.fields)[quantity])
      problems.push({
        path,
        message: `gives ${quantity}, which belongs to a room. Move it to that room's sensors`,
      });
  }
  return problems;
}
