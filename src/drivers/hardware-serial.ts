import { existsSync, realpathSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import type { SerialPort } from 'serialport';
import { messageOf } from '../common/errors.ts';
import { missingPackage } from '../common/optional-package.ts';
import { serialDevice } from './header-port.ts';
import type { SerialFraming, SerialLink } from './ports.ts';

/** Only the newest input is kept, so that a chattering line cannot fill the memory. */
const MAX_INPUT_BYTES = 1024;

/** Makes a new port object each time: a reopened one sends what was written while it was unplugged. */
export async function openHardwareSerial(
  name: string,
  baudRate: number,
  framing?: SerialFraming,
): Promise<SerialLink> {
  const serialport = await import('serialport').catch((cause) => {
    throw missingPackage('serialport', cause);
  });
  const path = serialDevice(name, (link) => (existsSync(link) ? realpathSync(link) : undefined));
  const port = new serialport.SerialPort({ path, baudRate, ...framing, autoOpen: false });
  try {
    await promisify(port.open).call(port);
  } catch (cause) {
    throw new Error(explain(messageOf(cause), path), { cause });
  }
  return linkOver(port);
}

/** Gathers what a port or a socket receives. The function that it returns hands that over. */
export function bufferInput(stream: Readable): () => Buffer {
  let input = Buffer.alloc(0);
  stream.on('data', (chunk: Buffer) => {
    input = Buffer.concat([input, chunk]).subarray(-MAX_INPUT_BYTES);
  });
  return () => {
    const taken = input;
    input = Buffer.alloc(0);
    return taken;
  };
}

function linkOver(port: SerialPort): SerialLink {
  const takeBuffered = bufferInput(port);
  let failed = false;
  port.on('error', () => {
    failed = true;
  });

  return {
    write(bytes): void {
      port.write(Buffer.from(bytes));
    },
    takeInput(): Uint8Array {
      if (failed || !port.isOpen) throw new Error(`Lost the serial port ${port.path}. Was it unplugged?`);
      return takeBuffered();
    },
    // An unplugged port may raise no event and spin instead, so drivers close it after any silence.
    close(): void {
      if (port.isOpen) port.close();
    },
  };
}

/** The package's errors carry no code, only the system's wording. */
function explain(reason: string, path: string): string {
  if (reason.includes('No such file')) {
    return `There is no serial port ${path}. Plug the adapter in, or enable the port with "sudo raspi-config".`;
  }
  if (reason.includes('Permission denied')) {
    return `No permission to use ${path}. Add the user that runs Casement to the "dialout" group.`;
  }
  if (/Cannot lock|busy/.test(reason)) return `Another program, or another sensor's entry, is using ${path}.`;
  return `Cannot open the serial port ${path}: ${reason}`;
}
