import { type Clock, SECOND_MS } from '../time/clock.ts';
import { BusLock, type SpareThread } from './bus-lock.ts';
import type { I2cBus } from './ports.ts';

/** A healthy transfer takes about a millisecond, and the kernel gives most bad ones up after a second. */
const TRANSFER_TIMEOUT_MS = 2 * SECOND_MS;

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
