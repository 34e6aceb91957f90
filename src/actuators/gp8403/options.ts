import * as v from 'valibot';
import { described, integerIn, numberIn } from '../../common/options.ts';
import { i2cClaims, type ResourceClaim } from '../../drivers/claims.ts';

export const gp8403Entries = {
  driver: described('One 0–10 V output of a GP8403 on I2C.', v.literal('gp8403')),
  bus: v.optional(described('The N of /dev/i2c-N.', integerIn(0, 255)), 1),
  address: v.optional(described('88 to 95, which is 0x58 to 0x5F.', integerIn(0x58, 0x5f)), 0x58),
  channel: v.optional(v.picklist([0, 1], 'must be 0 or 1'), 0),
  minVolts: v.optional(described('The least voltage at which the fan runs.', numberIn(0, 9)), 2),
};

export type Gp8403Options = v.InferOutput<v.ObjectSchema<typeof gp8403Entries, undefined>>;

export type Gp8403Channel = Pick<Gp8403Options, 'bus' | 'address' | 'channel'>;

export function gp8403Claims({ bus, address, channel }: Gp8403Channel): ResourceClaim[] {
  return [
    { resource: `channel ${channel} of the GP8403 at 0x${address.toString(16)} on I2C bus ${bus}` },
    ...i2cClaims(bus, address, 'GP8403'),
  ];
}
