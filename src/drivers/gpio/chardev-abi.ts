// This is version 2 of the GPIO character device, from <linux/gpio.h>. Its layout is the same for 32 and 64 bits.
import type { LineSetup, PinLevel } from './line.ts';

export const GET_CHIP_INFO = 0x8044_b401;
export const GET_LINE = 0xc250_b407;
export const GET_VALUES = 0xc010_b40e;
export const SET_VALUES = 0xc010_b40f;

export const CHIP_INFO = { bytes: 68, label: 32, lines: 64 };
export const LINE_REQUEST = {
  bytes: 592,
  offsets: 0,
  consumer: 256,
  flags: 288,
  attributeCount: 296,
  attributeId: 320,
  attributeValues: 328,
  attributeMask: 336,
  lineCount: 560,
  eventBufferSize: 564,
  descriptor: 588,
};
export const LINE_VALUES = { bytes: 16, bits: 0, mask: 8 };
export const LINE_EVENT = { bytes: 48, timestampNs: 0, id: 8 };
export const RISING_EDGE_EVENT = 1;

const FLAGS = { input: 4, output: 8, rising: 16, falling: 32, up: 256, down: 512, none: 1024 };
const OUTPUT_VALUES_ATTRIBUTE = 2;
/** This is the kernel's limit. It holds some seconds of an anemometer's edges, should the event loop stall. */
const QUEUED_EVENTS = 1024;

export function lineRequest(pin: number, setup: LineSetup): Buffer {
  const request = Buffer.alloc(LINE_REQUEST.bytes);
  request.writeUInt32LE(pin, LINE_REQUEST.offsets);
  request.write('casement', LINE_REQUEST.consumer);
  request.writeUInt32LE(1, LINE_REQUEST.lineCount);
  if (setup.direction === 'in') {
    request.writeUInt32LE(FLAGS.input | FLAGS.rising | FLAGS.falling | FLAGS[setup.pull], LINE_REQUEST.flags);
    request.writeUInt32LE(QUEUED_EVENTS, LINE_REQUEST.eventBufferSize);
  } else {
    request.writeUInt32LE(FLAGS.output, LINE_REQUEST.flags);
    request.writeUInt32LE(1, LINE_REQUEST.attributeCount);
    request.writeUInt32LE(OUTPUT_VALUES_ATTRIBUTE, LINE_REQUEST.attributeId);
    request.writeUInt32LE(setup.offLevel, LINE_REQUEST.attributeValues);
    request.writeUInt32LE(1, LINE_REQUEST.attributeMask);
  }
  return request;
}

export function lineValues(level: PinLevel): Buffer {
  const values = Buffer.alloc(LINE_VALUES.bytes);
  values[LINE_VALUES.bits] = level;
  values[LINE_VALUES.mask] = 1;
  return values;
}
