import * as v from 'valibot';
import { described, flag, numberIn, optional, section } from '../../common/options.ts';
import { QUANTITIES } from '../sample.ts';
import { sensorKind } from '../sensor-kind.ts';
import { intervalOption, sensorEntries, warmUpOption } from '../sensor-options.ts';
import { choice, sunUnit, temperatureUnit, windUnit } from '../units.ts';
import { lineClaims, register, unitConflict, unitEntries } from './line-options.ts';

const numberEntry = section({
  register,
  table: described('"input" (function 4) or "holding" (function 3).', choice(['input', 'holding'])),
  // The default is signed, so that a frost does not read as thousands of degrees.
  type: v.optional(choice(['int16', 'uint16', 'int32', 'uint32', 'float32']), 'int16'),
  wordOrder: v.optional(choice(['high-first', 'low-first']), 'high-first'),
  scale: optional('What one count is worth, such as 0.1.', numberIn(0.000_001, 1000), 1),
});

const stateEntry = section({
  register,
  table: described(
    '"coil" (function 1), "discrete" (2), "holding" (3) or "input" (4).',
    choice(['coil', 'discrete', 'holding', 'input']),
  ),
  invert: optional('True if 0 means yes.', flag, false),
});

export const modbusSensorOptions = section({
  driver: described('Any Modbus RTU or TCP sensor, by its register map.', v.literal('modbus')),
  ...unitEntries,
  registers: described(
    'Where the device keeps each quantity.',
    v.pipe(
      section({
        co2: v.optional(numberEntry),
        temperature: v.optional(numberEntry),
        humidity: v.optional(numberEntry),
        pm25: v.optional(numberEntry),
        wind: v.optional(numberEntry),
        windDirection: v.optional(numberEntry),
        sun: v.optional(numberEntry),
        pressure: v.optional(numberEntry),
        rain: v.optional(stateEntry),
        windAlarm: v.optional(stateEntry),
        windowOpen: v.optional(stateEntry),
        fire: v.optional(stateEntry),
        armed: v.optional(stateEntry),
      }),
      v.check((registers) => Object.keys(registers).length > 0, 'must hold a quantity, such as "co2"'),
    ),
  ),
  temperatureUnit,
  windUnit,
  sunUnit,
  intervalSeconds: intervalOption(5),
  warmUpSeconds: warmUpOption(0),
  ...sensorEntries({ staleSeconds: 120, medianOf: 3 }),
});

export type ModbusSensorOptions = v.InferOutput<typeof modbusSensorOptions>;
export type NumberEntry = v.InferOutput<typeof numberEntry>;
export type StateEntry = v.InferOutput<typeof stateEntry>;

export const kind = sensorKind({
  options: modbusSensorOptions,
  gives: ({ registers }) => QUANTITIES.filter((quantity) => quantity in registers),
  claims: lineClaims,
  conflict: unitConflict,
  load: () => import('./driver.ts'),
});
