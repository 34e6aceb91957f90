import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf } from '../common/errors.ts';
import { type Clock, SECOND_MS } from '../time/clock.ts';
import { BusLock, type SpareThread } from './bus-lock.ts';
import { hardwareI2c } from './hardware-i2c.ts';
import { openHardwareSerial } from './hardware-serial.ts';
import type { I2cBus, OneWireBus, Ports } from './ports.ts';

/** A healthy transfer takes about a millisecond, and the kernel gives most bad ones up after a second. */
const TRANSFER_TIMEOUT_MS = 2 * SECOND_MS;

/** A conversion takes 750 ms, and the kernel may try it more than once. */
const READ_TIMEOUT_MS = 5 * SECOND_MS;

/** Opens the machine's own buses. Call it once in a process, so that all users of a bus share its queue. */
export function hardwarePorts(clock: Clock): Ports {
  const buses = new Map<number, I2cBus>();
  const spare = { isTaken: false };
  return {
    i2c(busNumber): I2cBus {
      const bus = buses.get(busNumber) ?? lockedI2c(hardwareI2c(busNumber), busNumber, clock, spare);
      buses.set(busNumber, bus);
      return bus;
    },
    serial: openHardwareSerial,
    oneWire: hardwareOneWire(clock, spare),
  };
}

/** Lets one transfer at a time onto `bus`. */
export function lockedI2c(
  bus: I2cBus,
  busNumber: number,
  clock: Clock,
  spare: SpareThread = { isTaken: false },
): I2cBus {
  const lock = new BusLock({
    busName: `I2C bus ${busNumber}`,
    callTimeoutMs: TRANSFER_TIMEOUT_MS,
    clock,
    spare,
  });
  const named = (address: number): string => `address 0x${address.toString(16)}`;
  return {
    write: (address, bytes) => lock.take(named(address), () => bus.write(address, bytes)),
    read: (address, length) => lock.take(named(address), () => bus.read(address, length)),
  };
}

/** Reads the kernel's 1-Wire files. Reading one holds a thread for a whole conversion, so they take turns. */
export function hardwareOneWire(
  clock: Clock,
  spare: SpareThread,
  folder = '/sys/bus/w1/devices',
): OneWireBus {
  const lock = new BusLock({ busName: 'the 1-Wire bus', callTimeoutMs: READ_TIMEOUT_MS, clock, spare });
  return {
    list: () => readdir(folder),
    read: (id) =>
      lock.take(id, () =>
        readFile(join(folder, id, 'w1_slave'), 'ascii').catch((cause) => {
          throw new Error(explain(cause, id, folder), { cause });
        }),
      ),
  };
}

function explain(error: unknown, id: string, folder: string): string {
  return codeOf(error) === 'ENOENT'
    ? `There is no ${id} in ${folder}. Check the id and the wiring, and enable 1-Wire with "sudo raspi-config nonint do_onewire 0".`
    : `Cannot read the 1-Wire device ${id}: ${messageOf(error)}`;
}
