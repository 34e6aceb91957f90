import * as v from 'valibot';
import { described, flag, numberIn, section, text } from '../../common/options.ts';
import { serialClaims } from '../claims.ts';
import { sensorKind } from '../sensor-kind.ts';
import { sensorEntries } from '../sensor-options.ts';

export const mhz19Options = section({
  driver: described('A Winsen MH-Z19, MH-Z19B or MH-Z19C on a serial port: CO2.', v.literal('mhz19')),
  path: described('The serial port, such as /dev/serial0 or a name under /dev/serial/by-id.', text),
  warmUpSeconds: v.optional(
    described('Ignore readings for this long after the sensor may have been switched on.', numberIn(0, 3600)),
    180,
  ),
  intervalSeconds: v.optional(described('Time between readings.', numberIn(1, 3600)), 5),
  selfCalibration: v.optional(
    described(
      "Let the sensor take each day's lowest level for 400 ppm. Only for rooms that air out fully.",
      flag,
    ),
    false,
  ),
  ...sensorEntries({ staleSeconds: 120, medianOf: 3 }),
});

export type Mhz19Options = v.InferOutput<typeof mhz19Options>;

export const kind = sensorKind({
  options: mhz19Options,
  claims: ({ path }) => serialClaims(path),
  load: () => import('./driver.ts'),
});
