import * as v from 'valibot';
import { described, section } from '../../common/options.ts';
import { i2cClaims } from '../claims.ts';
import { sensorKind } from '../sensor-kind.ts';
import { i2cAddressOption, i2cBusOption, intervalOption, sensorEntries } from '../sensor-options.ts';

export const BME280_ADDRESSES = [0x76, 0x77] as const;

const bme280Options = section({
  driver: described(
    'A Bosch BME280 on I2C: pressure, temperature and humidity. A BMP280 lacks the last.',
    v.literal('bme280'),
  ),
  bus: i2cBusOption,
  address: i2cAddressOption(BME280_ADDRESSES),
  intervalSeconds: intervalOption(10),
  ...sensorEntries({ staleSeconds: 120, medianOf: 3 }),
});

export type Bme280Options = v.InferOutput<typeof bme280Options>;

export const kind = sensorKind({
  options: bme280Options,
  gives: () => ['pressure', 'temperature', 'humidity'],
  claims: ({ bus, address }) => i2cClaims(bus, address),
  load: () => import('./driver.ts'),
});
