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
  /** Gives freed memory back to the system, and limits what is kept from now on. Only glibc can. */
  trimMemory(maxKeptBytes: number): void;
  /** Makes the descriptor non-blocking, and calls `action` from the event loop whenever it can be read. */
  whenReadable(descriptor: number, action: () => void): { close(): void };
}

const M_TRIM_THRESHOLD = -1;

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
  let allocator: Record<'configure' | 'trim', ReturnType<typeof checked>> | undefined;
  return {
    ioctl: checked('ioctl', 'int, unsigned long, void *'),
    socket: checked('socket', 'int, int, int'),
    sendto: checked('sendto', 'int, void *, size_t, int, void *, unsigned int'),
    trimMemory(maxKeptBytes) {
      // These are bound only here, so that another C library still gives the rest.
      allocator ??= { configure: checked('mallopt', 'int, int'), trim: checked('malloc_trim', 'size_t') };
      allocator.configure(M_TRIM_THRESHOLD, maxKeptBytes);
      allocator.trim(0);
    },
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
