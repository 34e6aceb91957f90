import * as v from 'valibot';
import { described, flag, numberIn, optional, section } from '../../common/options.ts';
import type { ResourceClaim } from '../../drivers/claims.ts';
import {
  lineClaims,
  lineName,
  register,
  unitConflict,
  unitEntries,
} from '../../drivers/modbus/line-options.ts';
import { choice } from '../../drivers/units.ts';
import { actuatorKind } from '../actuator-kind.ts';
import {
  coverEntries,
  type OptionsOf,
  offTimer,
  relayEntries,
  shadeCoverEntries,
  speedEntries,
  valveEntries,
  word,
} from '../remote/entries.ts';
import { asCover, asFan, asValve, relayPolicy, valvePolicy } from '../remote/policy.ts';
import { airEntries, airUnitSpeedEntries, relayRoles } from '../role-entries.ts';

const registerWrite = section({ register, value: described('The value to write.', word) });

const modbusEntries = {
  ...unitEntries,
  register,
  writeMultiple: optional(
    'True for a device that ignores functions 5 and 6, and takes only 15 and 16.',
    flag,
    false,
  ),
  watchdog: optional(
    "A holding register to write with each command, to arm the device's timeout.",
    registerWrite,
  ),
};

export const modbusRelayEntries = {
  driver: described('A relay on Modbus.', v.literal('modbus')),
  ...modbusEntries,
  table: v.optional(choice(['coil', 'holding']), 'coil'),
  onValue: v.optional(word, 1),
  offValue: v.optional(word, 0),
  offTimer,
  ...relayEntries,
};

const modbusCoverEntries = {
  driver: described('A window or shade on Modbus that takes a position.', v.literal('modbus-cover')),
  ...modbusEntries,
  stop: described('The holding "register" and the "value" that stop the motor.', registerWrite),
};

const modbusFanEntries = {
  driver: described('A fan or air unit on Modbus that takes a speed.', v.literal('modbus-fan')),
  ...modbusEntries,
  ...speedEntries,
};

export const modbusValveEntries = {
  driver: described('A radiator valve or thermostat on Modbus.', v.literal('modbus-valve')),
  ...modbusEntries,
  scale: optional('Degrees for each count of a set-point.', numberIn(0.01, 1), 0.1),
  ...valveEntries,
};

export type ModbusOutputOptions =
  | OptionsOf<typeof modbusRelayEntries>
  | OptionsOf<typeof modbusCoverEntries>
  | OptionsOf<typeof modbusFanEntries>
  | OptionsOf<typeof modbusValveEntries>;

function claims(options: ModbusOutputOptions): ResourceClaim[] {
  const kind = options.driver === 'modbus' && options.table === 'coil' ? 'coil' : 'register';
  const resource = `${kind} ${options.register} of Modbus unit ${options.unit} on ${lineName(options)}`;
  return [{ resource, key: 'register' }, ...lineClaims(options)];
}

const onModbus = {
  claims,
  safeState: { via: 'remote', needsBroker: false },
  load: () => import('./driver.ts'),
} as const;

export const kinds = {
  modbus: actuatorKind({
    ...onModbus,
    options: relayRoles(modbusRelayEntries),
    capability: 'switch',
    policy: relayPolicy,
    conflict(options) {
      const { table, onValue, offValue } = options;
      const sent = table === 'coil' ? Math.sign : Number;
      if (sent(onValue) !== sent(offValue)) return unitConflict(options);
      return {
        key: 'offValue',
        message: 'must differ from onValue, which for a coil means that one of them is 0',
      };
    },
    listOrder: 4,
  }),
  'modbus-cover': actuatorKind({
    ...onModbus,
    ...asCover,
    conflict: (options) => asCover.conflict(options) ?? unitConflict(options),
    options: {
      window: section({ ...modbusCoverEntries, ...coverEntries }),
      shade: section({ ...modbusCoverEntries, ...shadeCoverEntries }),
    },
    listOrder: 6,
  }),
  'modbus-valve': actuatorKind({
    ...onModbus,
    ...asValve,
    conflict: (options) => asValve.conflict(options) ?? unitConflict(options),
    options: { heating: section(modbusValveEntries) },
    // A wired valve may keep each write in EEPROM.
    policy: (options) => ({ ...valvePolicy(options), isWornByRepeats: true }),
    listOrder: 8,
  }),
  'modbus-fan': actuatorKind({
    ...onModbus,
    ...asFan,
    conflict: (options) => asFan.conflict(options) ?? unitConflict(options),
    options: {
      fan: section({ ...modbusFanEntries, ...airEntries }),
      airUnit: section({ ...modbusFanEntries, ...airUnitSpeedEntries }),
    },
    // A unit may keep each write in EEPROM, but a watchdog needs the repeats.
    policy: (options) => ({ ...asFan.policy(options), isWornByRepeats: options.watchdog === undefined }),
    listOrder: 11,
  }),
};
