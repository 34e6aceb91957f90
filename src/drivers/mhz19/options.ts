import * as v from 'valibot';
import { described, section } from '../../common/options.ts';
import { serialClaims } from '../claims.ts';
import { sensorKind } from '../sensor-kind.ts';
import { co2ChipEntries, serialPathOption } from '../sensor-options.ts';

export const mhz19Options = section({
  driver: described('A Winsen MH-Z19, MH-Z19B or MH-Z19C on a serial port: CO2.', v.literal('mhz19')),
  path: serialPathOption,
  ...co2ChipEntries(180),
});

export type Mhz19Options = v.InferOutput<typeof mhz19Options>;

export const kind = sensorKind({
  options: mhz19Options,
  gives: () => ['co2'],
  claims: ({ path }) => serialClaims(path),
  needsPressureCorrection: true,
  load: () => import('./driver.ts'),
});
