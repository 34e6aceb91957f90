import * as v from 'valibot';
import { described, integerIn, numberIn } from '../common/options.ts';

interface SensorDefaults {
  staleSeconds: number;
  medianOf: number;
}

type DefaultedNumber = v.OptionalSchema<v.GenericSchema<number>, number>;

/** The options that every sensor has. Each driver spreads them into its own schema, with its own defaults. */
export function sensorEntries(defaults: SensorDefaults): Record<keyof SensorDefaults, DefaultedNumber> {
  return {
    staleSeconds: v.optional(
      described('A value older than this counts as missing.', numberIn(1, 172_800)),
      defaults.staleSeconds,
    ),
    medianOf: v.optional(
      described('Use the median of this many CO2 and temperature samples, to drop spikes.', integerIn(1, 15)),
      defaults.medianOf,
    ),
  };
}
