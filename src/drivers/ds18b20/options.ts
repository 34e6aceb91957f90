import * as v from 'valibot';
import { described, section, text } from '../../common/options.ts';
import { sensorKind } from '../sensor-kind.ts';
import { intervalOption, sensorEntries } from '../sensor-options.ts';

/** 28 is the chip's family. The id becomes part of a path, so nothing else may pass. */
export const DS18B20_ID = /^28-[0-9a-f]{12}$/;

export const ds18b20Options = section({
  driver: described('A DS18B20 probe on 1-Wire: temperature.', v.literal('ds18b20')),
  id: described(
    "The probe's name under /sys/bus/w1/devices, such as 28-0316a2795aff.",
    v.pipe(text, v.regex(DS18B20_ID, 'must be as /sys/bus/w1/devices lists it, such as 28-0316a2795aff')),
  ),
  intervalSeconds: intervalOption(30),
  ...sensorEntries({ staleSeconds: 180, medianOf: 3 }),
});

export type Ds18b20Options = v.InferOutput<typeof ds18b20Options>;

export const kind = sensorKind({
  options: ds18b20Options,
  gives: () => ['temperature'],
  claims: ({ id }) => [{ resource: `1-Wire probe ${id}`, key: 'id' }],
  load: () => import('./driver.ts'),
});
