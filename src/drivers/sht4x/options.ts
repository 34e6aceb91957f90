import * as v from 'valibot';
import { described, section } from '../../common/options.ts';
import { i2cClaims } from '../claims.ts';
import { sensorKind } from '../sensor-kind.ts';
import { i2cAddressOption, i2cBusOption, intervalOption, sensorEntries } from '../sensor-options.ts';

export const SHT4X_ADDRESSES = [0x44, 0x45, 0x46] as const;

const sht4xOptions = section({
  driver: described(
    'A Sensirion SHT40, SHT41 or SHT45 on I2C: temperature and humidity.',
    v.literal('sht4x'),
  ),
  bus: i2cBusOption,
  address: i2cAddressOption(SHT4X_ADDRESSES),
  intervalSeconds: intervalOption(10),
  ...sensorEntries({ staleSeconds: 120, medianOf: 3 }),
});

export type Sht4xOptions = v.InferOutput<typeof sht4xOptions>;

export const kind = sensorKind({
  options: sht4xOptions,
  gives: () => ['temperature', 'humidity'],
  claims: ({ bus, address }) => i2cClaims(bus, address),
  load: () => import('./driver.ts'),
});
