import * as v from 'valibot';
import { described, optional, section, text } from '../../common/options.ts';
import { sensorKind } from '../sensor-kind.ts';
import { intervalOption, sensorEntries, warmUpOption } from '../sensor-options.ts';

const moduleOptions = section({
  driver: described('A driver of your own, in a JavaScript file.', v.literal('module')),
  file: described("The driver's file, from the site file's folder.", text),
  options: optional('Handed to the driver as they are.', v.record(v.string(), v.unknown()), {}),
  intervalSeconds: intervalOption(10),
  warmUpSeconds: warmUpOption(0),
  ...sensorEntries({ staleSeconds: 120, medianOf: 1 }),
});

export type ModuleOptions = v.InferOutput<typeof moduleOptions>;

export const kind = sensorKind({
  options: moduleOptions,
  claims: () => [],
  load: () => import('./driver.ts'),
});
