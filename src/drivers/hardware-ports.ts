import type { Clock } from '../time/clock.ts';
import { hardwareI2c } from './hardware-i2c.ts';
import { hardwareOneWire } from './hardware-one-wire.ts';
import { openHardwareSerial } from './hardware-serial.ts';
import { lockedI2c } from './i2c-lock.ts';
import type { I2cBus, Ports } from './ports.ts';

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
