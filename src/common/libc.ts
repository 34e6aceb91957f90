import { createRequire } from 'node:module';
import { getSystemErrorName } from 'node:util';
import { missingPackage } from './optional-package.ts';

/** The few system calls that Node lacks. Each throws an error with a `code`, as `node:fs` does. */
export interface Libc {
  ioctl(descriptor: number, request: number, argument: Buffer): number;
  socket(family: number, type: number, protocol: number): number;
  sendto(
    descriptor: number,
    bytes: Buffer,
    length: number,
    flags: number,
    address: Buffer,
    addressLength: number,
  ): number;
  /** Makes the descriptor non-blocking, and calls `action` from the event loop whenever it can be read. */
  whenReadable(descriptor: number, action: () => void): { close(): void };
}

let loaded: Libc | undefined;

export function libc(): Libc {
  loaded ??= bind(loadKoffi());
  return loaded;
}

function bind(koffi: typeof import('koffi')): Libc {
  const library = koffi.load(null);
  const checked = (name: string, parameters: string): ((...values: unknown[]) => number) => {
    const call = library.func(`int ${name}(${parameters})`);
    return (...values) => {
      const result: number = call(...values);
      if (result >= 0) return result;
      const code = getSystemErrorName(-koffi.errno());
      throw Object.assign(new Error(`${code} from ${name}`), { code });
    };
  };
  return {
    ioctl: checked('ioctl', 'int, unsigned long, void *'),
    socket: checked('socket', 'int, int, int'),
    sendto: checked('sendto', 'int, void *, size_t, int, void *, unsigned int'),
    whenReadable: (descriptor, action) => koffi.node.poll(descriptor, action),
  };
}

function loadKoffi(): typeof import('koffi') {
  try {
    return createRequire(import.meta.url)('koffi');
  } catch (error) {
    throw missingPackage('koffi', error);
  }
}
