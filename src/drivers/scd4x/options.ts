import * as v from 'valibot';
import { described, flag, integerIn, numberIn, section } from '../../common/options.ts';
import { i2cClaims } from '../claims.ts';
import { sensorKind } from '../sensor-kind.ts';
import { sensorEntries } from '../sensor-options.ts';

/** Fixed in the chip, so each SCD4x needs a bus of its own. */
export const SCD4X_ADDRESS = 0x62;

export const scd4xOptions = section({
  driver: described('A Sensirion SCD40 or SCD41 on I2C: CO2, temperature and humidity.', v.literal('scd4x')),
  bus: v.optional(described('The N of /dev/i2c-N.', integerIn(0, 255)), 1),
  intervalSeconds: v.optional(
    described('Time between readings. The chip has a new one every 5 seconds.', numberIn(1, 3600)),
    5,
  ),
  selfCalibration: v.optional(
    described(
      "Let the chip take each week's lowest level for 400 ppm. Only for rooms that air out fully.",
      flag,
    ),
    false,
  ),
  ...sensorEntries({ staleSeconds: 120, medianOf: 3 }),
});

export type Scd4xOptions = v.InferOutput<typeof scd4xOptions>;

export const kind = sensorKind({
  options: scd4xOptions,
  claims: ({ bus }) => i2cClaims(bus, SCD4X_ADDRESS),
  load: () => import('./driver.ts'),
});
