import { closeSync, openSync, readdirSync, readSync } from 'node:fs';
import { codeOf } from '../../common/errors.ts';
import { libc } from '../../common/libc.ts';
import * as abi from './chardev-abi.ts';
import type { Chip, GpioLine, InputSetup, LineSetup } from './line.ts';
import { unexport } from './sysfs.ts';

const EVENTS_PER_READ = 64;

export function chardevChips(): Chip[] {
  return readdirSync('/dev')
    .filter((name) => /^gpiochip\d+$/.test(name))
    .map((name) => chipAt(`/dev/${name}`));
}

function chipAt(path: string): Chip {
  const info = askChip(path, abi.GET_CHIP_INFO, Buffer.alloc(abi.CHIP_INFO.bytes));
  const label = info.toString('utf8', abi.CHIP_INFO.label, info.indexOf(0, abi.CHIP_INFO.label));
  const lineCount = info.readUInt32LE(abi.CHIP_INFO.lines);
  return {
    label,
    open(pin, setup): GpioLine {
      if (pin >= lineCount) throw new Error(`${label} has only ${lineCount} lines`);
      try {
        return requestLine(path, pin, setup);
      } catch (error) {
        if (codeOf(error) === 'EBUSY' && unexport(label, pin)) return requestLine(path, pin, setup);
        throw error;
      }
    },
  };
}

function askChip(path: string, request: number, argument: Buffer): Buffer {
  const descriptor = openSync(path, 'r+');
  try {
    libc().ioctl(descriptor, request, argument);
    return argument;
  } finally {
    closeSync(descriptor);
  }
}

/** The line is this process's alone for as long as the descriptor is open. */
function requestLine(path: string, pin: number, setup: LineSetup): GpioLine {
  const granted = askChip(path, abi.GET_LINE, abi.lineRequest(pin, setup));
  const descriptor = granted.readInt32LE(abi.LINE_REQUEST.descriptor);
  const edges = setup.direction === 'in' ? watchEdges(descriptor, setup) : undefined;
  return {
    read() {
      const values = abi.lineValues(0);
      libc().ioctl(descriptor, abi.GET_VALUES, values);
      return values[abi.LINE_VALUES.bits] === 1 ? 1 : 0;
    },
    write: (level) => libc().ioctl(descriptor, abi.SET_VALUES, abi.lineValues(level)),
    close() {
      edges?.close();
      closeSync(descriptor);
    },
  };
}

function watchEdges(descriptor: number, { onEdge }: InputSetup): { close(): void } {
  const { bytes, id, timestampNs } = abi.LINE_EVENT;
  const events = Buffer.alloc(EVENTS_PER_READ * bytes);
  const takeEvents = (): number => {
    try {
      return readSync(descriptor, events);
    } catch (error) {
      // A lost line is readable for ever. The next `read` reports it.
      if (codeOf(error) !== 'EAGAIN') watch.close();
      return 0;
    }
  };
  const watch = libc().whenReadable(descriptor, () => {
    for (let at = 0, end = takeEvents(); at < end; at += bytes) {
      const level = events.readUInt32LE(at + id) === abi.RISING_EDGE_EVENT ? 1 : 0;
      onEdge(level, Number(events.readBigUInt64LE(at + timestampNs)) / 1e6);
    }
  });
  return watch;
}
