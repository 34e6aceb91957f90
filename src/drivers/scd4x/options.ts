import * as v from 'valibot';
import { described, section } from '../../common/options.ts';
import { i2cClaims } from '../claims.ts';
import { sensorKind } from '../sensor-kind.ts';
import { co2ChipEntries, i2cBusOption } from '../sensor-options.ts';

/** The address is fixed in the chip, so each SCD4x needs a bus of its own. */
export const SCD4X_ADDRESS = 0x62;

export const scd4xOptions = section({
  driver: described('A Sensirion SCD40 or SCD41 on I2C: CO2, temperature and humidity.', v.literal('scd4x')),
  bus: i2cBusOption,
  ...co2ChipEntries(0),
});

export type Scd4xOptions = v.InferOutput<typeof scd4xOptions>;

export const kind = sensorKind({
  options: scd4xOptions,
  gives: () => ['co2', 'temperature', 'humidity'],
  claims: ({ bus }) => i2cClaims(bus, SCD4X_ADDRESS),
  load: () => import('./driver.ts'),
});
