import * as v from 'valibot';
import { described, section, text } from '../../common/options.ts';
import { topic } from '../../mqtt/options.ts';
import { sensorKind } from '../sensor-kind.ts';
import { sensorEntries } from '../sensor-options.ts';

/** A minute over the slowest common reporting period. */
export const REMOTE_STALE_SECONDS = 960;

function field(usual: string | null): v.OptionalSchema<v.GenericSchema<string | null>, string | null> {
  return v.optional(v.nullable(text), usual);
}

export const mqttSensorOptions = section({
  driver: v.literal('mqtt'),
  topic: described('The topic on which the sensor publishes a JSON object.', topic),
  fields: v.optional(
    described(
      'The key in that object for each quantity, or null to ignore it.',
      section({
        co2: field('co2'),
        temperature: field('temperature'),
        humidity: field('humidity'),
        pm25: field('pm25'),
        wind: field('wind'),
        rain: field('rain'),
        fire: field(null),
        armed: field(null),
      }),
    ),
    {},
  ),
  // Such sensors smooth their own values, and report too seldom for a second opinion to be worth the wait.
  ...sensorEntries({ staleSeconds: REMOTE_STALE_SECONDS, medianOf: 1 }),
});

export type MqttSensorOptions = v.InferOutput<typeof mqttSensorOptions>;

export const kind = sensorKind({
  options: mqttSensorOptions,
  claims: () => [],
  load: () => import('./driver.ts'),
});
