import * as v from 'valibot';
import { described, integerIn, numberIn, optional, text } from '../../common/options.ts';
import { type ResourceClaim, serialClaims } from '../claims.ts';

const DEFAULT_TCP_PORT = 502;

export function tcpAddressOf(line: string): { host: string; port: number } | undefined {
  const url = URL.parse(line);
  if (url?.protocol !== 'tcp:' || url.hostname === '') return undefined;
  return { host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port || DEFAULT_TCP_PORT) };
}

/** Describes how to reach one Modbus device, be it a sensor or an output. */
export const unitEntries = {
  line: described(
    'A serial port such as /dev/ttyUSB0, or tcp://host:502.',
    v.pipe(
      text,
      v.check(
        (line) => line.startsWith('/') || tcpAddressOf(line) !== undefined,
        'must be a serial port such as /dev/ttyUSB0, or look like tcp://host:502',
      ),
    ),
  ),
  unit: optional("The device's address on the line. Over TCP it may be 0.", integerIn(0, 255), 1),
  baudRate: v.optional(integerIn(1200, 230_400), 9600),
  parity: v.optional(v.picklist(['none', 'even', 'odd'], 'must be "none", "even" or "odd"'), 'none'),
  stopBits: v.optional(v.picklist([1, 2], 'must be 1 or 2'), 1),
  timeoutSeconds: optional('How long to wait for a reply.', numberIn(0.1, 3), 1),
};

export type UnitOptions = v.InferOutput<v.ObjectSchema<typeof unitEntries, undefined>>;

export const register = described(
  'The address as it is sent, counted from 0: what a manual calls 40001 or 30001 is 0.',
  integerIn(0, 65_535),
);

/** The name is the same for all devices that can share one connection. */
export function lineName({ line, baudRate, parity, stopBits }: UnitOptions): string {
  const tcp = tcpAddressOf(line);
  return tcp ? `${tcp.host}:${tcp.port}` : `${line} at ${baudRate} 8${parity[0]?.toUpperCase()}${stopBits}`;
}

export function unitConflict({ line, unit }: UnitOptions): { key: string; message: string } | undefined {
  if (unit !== 0 || tcpAddressOf(line)) return undefined;
  return {
    key: 'unit',
    message: 'must be from 1 to 255 on a serial line, where every device obeys 0 and none answers',
  };
}

/** Devices share a serial line only if they agree on its settings. */
export function lineClaims(options: UnitOptions): ResourceClaim[] {
  if (tcpAddressOf(options.line)) return [];
  const advice = 'Give all devices on a line the same baudRate, parity and stopBits';
  return serialClaims(options.line, `Modbus on ${lineName(options)}`, advice);
}
