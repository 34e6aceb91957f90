import * as v from 'valibot';
import { described, section } from '../../common/options.ts';
import { i2cClaims } from '../claims.ts';
import { sensorKind } from '../sensor-kind.ts';
import { i2cAddressOption, i2cBusOption, intervalOption, sensorEntries } from '../sensor-options.ts';

export const SHT3X_ADDRESSES = [0x44, 0x45] as const;

const sht3xOptions = section({
  driver: described(
    'A Sensirion SHT30, SHT31 or SHT35 on I2C: temperature and humidity.',
    v.literal('sht3x'),
  ),
  bus: i2cBusOption,
  address: i2cAddressOption(SHT3X_ADDRESSES),
  intervalSeconds: intervalOption(10),
  ...sensorEntries({ staleSeconds: 120, medianOf: 3 }),
});

export type Sht3xOptions = v.InferOutput<typeof sht3xOptions>;

export const kind = sensorKind({
  options: sht3xOptions,
  gives: () => ['temperature', 'humidity'],
  claims: ({ bus, address }) => i2cClaims(bus, address),
  load: () => import('./driver.ts'),
});
