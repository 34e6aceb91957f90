import * as v from 'valibot';
import { SENSOR_KINDS } from './catalogue.ts';
import type { SensorKind } from './sensor-kind.ts';

export const sensorOptions = v.variant(
  'driver',
  Object.values(SENSOR_KINDS).map(({ options }) => options),
);

export type SensorOptions = v.InferOutput<typeof sensorOptions>;

export function kindOf({ driver }: SensorOptions): SensorKind<v.GenericSchema<unknown, SensorOptions>> {
  return SENSOR_KINDS[driver];
}
