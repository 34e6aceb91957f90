import * as v from 'valibot';
import { described, flag, integerIn, numberIn, optional, section, text } from '../common/options.ts';
import { QUANTITIES } from './sample.ts';
import { choice } from './units.ts';

interface SensorDefaults {
  staleSeconds: number;
  medianOf: number;
}

type Defaulted<Value> = v.OptionalSchema<v.GenericSchema<Value>, Value>;

const adjustments = section({
  offsets: optional(
    'Added to each reading, to match a reference instrument.',
    section({
      co2Ppm: v.optional(numberIn(-1000, 1000)),
      temperatureC: v.optional(numberIn(-15, 15)),
      humidityPercent: v.optional(numberIn(-30, 30)),
    }),
  ),
  ignore: optional(
    'Quantities to drop, such as the temperature of a chip that warms itself.',
    v.array(choice(QUANTITIES)),
  ),
});

export type Adjustments = v.InferOutput<typeof adjustments>;

/**
 * Describes the options that every sensor has. Each driver spreads them into its own schema, with its own defaults,
 * and need not act on any of them.
 */
export function sensorEntries(
  defaults: SensorDefaults,
): Record<keyof SensorDefaults, Defaulted<number>> & typeof adjustments.entries {
  return {
    staleSeconds: optional(
      'A value older than this counts as missing.',
      numberIn(1, 172_800),
      defaults.staleSeconds,
    ),
    medianOf: optional(
      'Use the median of this many CO2 and temperature samples, to drop spikes.',
      integerIn(1, 15),
      defaults.medianOf,
    ),
    ...adjustments.entries,
  };
}

/** Describes a `warmUpSeconds` key, which `SensorBank` applies: the driver emits whatever the chip says. */
export function warmUpOption(defaultSeconds: number): Defaulted<number> {
  return optional(
    'Ignore readings for this long after the sensor may have been switched on.',
    numberIn(0, 3600),
    defaultSeconds,
  );
}

export function intervalOption(defaultSeconds: number): Defaulted<number> {
  return optional('Time between readings.', numberIn(1, 3600), defaultSeconds);
}

type Co2ChipEntries = ReturnType<typeof sensorEntries> &
  Record<'intervalSeconds' | 'warmUpSeconds', Defaulted<number>> & { selfCalibration: Defaulted<boolean> };

/** Describes what the CO2 chips share, with `sensorEntries` among it. */
export function co2ChipEntries(warmUpSeconds: number): Co2ChipEntries {
  return {
    intervalSeconds: intervalOption(5),
    warmUpSeconds: warmUpOption(warmUpSeconds),
    // It is off by default: a room that never airs out would come to read low, and be under-ventilated.
    selfCalibration: optional(
      'Let the sensor take the lowest level that it sees for 400 ppm. Only for rooms that air out fully.',
      flag,
      false,
    ),
    ...sensorEntries({ staleSeconds: 120, medianOf: 3 }),
  };
}

export const serialPathOption = described(
  'The serial port, such as /dev/serial0 or a name under /dev/serial/by-id.',
  text,
);

export const i2cBusOption: Defaulted<number> = optional('The N of /dev/i2c-N.', integerIn(0, 255), 1);

/** JSON has no hexadecimal numbers, so the message gives both forms. The first address is the default. */
export function i2cAddressOption(addresses: readonly [number, ...number[]]): Defaulted<number> {
  const choices = addresses.map((address) => `${address} (0x${address.toString(16)})`).join(' or ');
  return optional(`The I2C address: ${choices}.`, v.picklist(addresses, `must be ${choices}`), addresses[0]);
}
