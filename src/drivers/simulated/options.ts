import * as v from 'valibot';
import { section } from '../../common/options.ts';
import { sensorKind } from '../sensor-kind.ts';
import { sensorEntries } from '../sensor-options.ts';

const simulatedSensorOptions = section({
  driver: v.literal('simulated'),
  ...sensorEntries({ staleSeconds: 300, medianOf: 1 }),
});

export const kind = sensorKind({
  options: simulatedSensorOptions,
  claims: () => [],
});
