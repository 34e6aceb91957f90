import * as v from 'valibot';
import { described, section } from '../../common/options.ts';
import { i2cClaims } from '../claims.ts';
import { sensorKind } from '../sensor-kind.ts';
import { co2ChipEntries, i2cBusOption } from '../sensor-options.ts';

/** The address is fixed in the chip, so each SCD30 needs a bus of its own. */
export const SCD30_ADDRESS = 0x61;

const scd30Options = section({
  driver: described('A Sensirion SCD30 on I2C: CO2, temperature and humidity.', v.literal('scd30')),
  bus: i2cBusOption,
  ...co2ChipEntries(0),
});

export type Scd30Options = v.InferOutput<typeof scd30Options>;

export const kind = sensorKind({
  options: scd30Options,
  gives: () => ['co2', 'temperature', 'humidity'],
  claims: ({ bus }) => i2cClaims(bus, SCD30_ADDRESS),
  load: () => import('./driver.ts'),
});
