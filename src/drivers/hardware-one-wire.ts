import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf } from '../common/errors.ts';
import { type Clock, SECOND_MS } from '../time/clock.ts';
import { BusLock, type SpareThread } from './bus-lock.ts';
import type { OneWireBus } from './ports.ts';

/** A conversion takes 750 ms, and the kernel may try it more than once. */
const READ_TIMEOUT_MS = 5 * SECOND_MS;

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
