import * as v from 'valibot';
import { SENSOR_KINDS } from './catalogue.ts';
import type { ResourceClaim } from './claims.ts';
import type { SensorKind } from './sensor-kind.ts';

export const sensorOptions = v.variant(
  'driver',
  Object.values(SENSOR_KINDS).map(({ options }) => options),
);

export type SensorOptions = v.InferOutput<typeof sensorOptions>;

export function kindOf({ driver }: SensorOptions): SensorKind<v.GenericSchema<unknown, SensorOptions>> {
  return SENSOR_KINDS[driver];
}

export function sensorClaims(options: SensorOptions): ResourceClaim[] {
  return kindOf(options).claims(options);
}

export function warmUpSecondsOf(options: SensorOptions): number {
  return 'warmUpSeconds' in options ? (options.warmUpSeconds ?? 0) : 0;
}
