import { getSystemErrorName } from 'node:util';
import type { PromisifiedBus } from 'i2c-bus';
import { messageOf } from '../common/errors.ts';
import { missingPackage } from '../common/optional-package.ts';
import type { I2cBus } from './ports.ts';

/** Reaches `/dev/i2c-N` through the i2c-bus package. Transfers to one address must not overlap: see `lockedI2c`. */
export function hardwareI2c(busNumber: number): I2cBus {
  // Each address has its own handle, so that closing one after a failure cannot touch another chip's hung transfer.
  const opened = new Map<number, PromisifiedBus>();

  async function transfer<Result>(
    address: number,
    run: (bus: PromisifiedBus) => Promise<Result>,
  ): Promise<Result> {
    const bus = opened.get(address) ?? (await open(busNumber));
    opened.set(address, bus);
    try {
      return await run(bus);
    } catch (cause) {
      // The package would keep using a file whose adapter is gone, or whose address it failed to set.
      opened.delete(address);
      await Promise.allSettled([bus.close()]);
      throw new Error(explain(cause, busNumber, address), { cause });
    }
  }

  return {
    async write(address, bytes): Promise<void> {
      await transfer(address, (bus) => bus.i2cWrite(address, bytes.length, Buffer.from(bytes)));
    },
    async read(address, length): Promise<Uint8Array> {
      const { buffer } = await transfer(address, (bus) => bus.i2cRead(address, length, Buffer.alloc(length)));
      return buffer;
    },
  };
}

/** Succeeds even for a bus that does not exist: the package opens the file at the first transfer. */
async function open(busNumber: number): Promise<PromisifiedBus> {
  const { openPromisified } = await import('i2c-bus').catch((cause) => {
    throw missingPackage('i2c-bus', cause);
  });
  return openPromisified(busNumber);
}

function explain(error: unknown, busNumber: number, address: number): string {
  const file = `/dev/i2c-${busNumber}`;
  const place = `address 0x${address.toString(16)} on I2C bus ${busNumber}`;
  switch (systemErrorName(error)) {
    case 'ENOENT':
      return `There is no ${file}. Enable I2C with "sudo raspi-config nonint do_i2c 0", or check the bus number.`;
    case 'EACCES':
    case 'EPERM':
      return `No permission to use ${file}. Add the user that runs Casement to the "i2c" group.`;
    case 'EBUSY':
      return `A kernel driver has claimed ${place}. Remove its overlay from config.txt.`;
    // Adapters differ in how they report a missing acknowledgement.
    case 'EREMOTEIO':
    case 'ENXIO':
    case 'EIO':
      return `No answer at ${place}. Check the wiring and the power, with "i2cdetect -y ${busNumber}".`;
    default:
      return `A transfer to ${place} failed: ${messageOf(error)}`;
  }
}

/** Errors from the package's native half have no `code`, and an `errno` of the opposite sign to Node's. */
function systemErrorName(error: unknown): string | undefined {
  const { errno } = error as NodeJS.ErrnoException;
  return errno ? getSystemErrorName(-Math.abs(errno)) : undefined;
}
