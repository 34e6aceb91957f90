import { isIPv4 } from 'node:net';
import * as v from 'valibot';
import { described, flag, integerIn, optional, section, text } from '../common/options.ts';

/** In a request, this instance stands for whichever device hears it. */
export const ANY_DEVICE_INSTANCE = 4_194_303;
const MAX_CLIENTS = 64;

const address = v.pipe(text, v.check(isIPv4, 'must be an IPv4 address, such as "192.168.1.20"'));

export const bacnetOptions = described(
  'Makes the gateway a BACnet/IP device, for a building management system.',
  section({
    deviceInstance: described(
      'No other BACnet device in the building may have this number.',
      integerIn(0, ANY_DEVICE_INSTANCE - 1),
    ),
    host: optional('The address to listen on, or "0.0.0.0" for every one.', address, '127.0.0.1'),
    port: optional('The UDP port.', integerIn(1, 65_535), 47_808),
    writable: optional('Takes commands. BACnet has no passwords, so also set "clients".', flag, false),
    clients: optional(
      'Only these addresses are answered. Absent: all are.',
      v.pipe(
        v.array(address, 'must be a list of addresses in [ ]'),
        v.minLength(1, 'needs at least one address'),
        v.maxLength(MAX_CLIENTS, `may have ${MAX_CLIENTS} addresses at most`),
      ),
    ),
  }),
);

export type BacnetOptions = v.InferOutput<typeof bacnetOptions>;
