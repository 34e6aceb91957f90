import * as v from 'valibot';
import { mhz19Options } from './mhz19/options.ts';
import { mqttSensorOptions } from './mqtt/options.ts';
import { scd4xOptions } from './scd4x/options.ts';
import { simulatedSensorOptions } from './simulated/options.ts';

export const sensorOptions = v.variant('driver', [
  scd4xOptions,
  mhz19Options,
  mqttSensorOptions,
  simulatedSensorOptions,
]);

export type SensorOptions = v.InferOutput<typeof sensorOptions>;
