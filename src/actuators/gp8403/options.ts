import * as v from 'valibot';
import { described, integerIn, numberIn, optional, section } from '../../common/options.ts';
import { i2cClaims } from '../../drivers/claims.ts';
import { i2cBusOption } from '../../drivers/sensor-options.ts';
import { actuatorKind } from '../actuator-kind.ts';
import { relayPolicy } from '../remote/policy.ts';
import { airEntries, airUnitSpeedEntries } from '../role-entries.ts';
import { codeFor } from './protocol.ts';

export const gp8403Entries = {
  driver: described('One 0–10 V output of a GP8403 on I2C.', v.literal('gp8403')),
  bus: i2cBusOption,
  address: optional('88 to 95, which is 0x58 to 0x5F.', integerIn(0x58, 0x5f), 0x58),
  channel: v.optional(v.picklist([0, 1], 'must be 0 or 1'), 0),
  minVolts: optional('The least voltage at which the fan runs.', numberIn(0, 9), 2),
};

export const kinds = {
  gp8403: actuatorKind({
    options: {
      fan: section({ ...gp8403Entries, ...airEntries }),
      airUnit: section({ ...gp8403Entries, ...airUnitSpeedEntries }),
    },
    capability: 'level',
    claims: ({ bus, address, channel }) => [
      { resource: `channel ${channel} of the GP8403 at 0x${address.toString(16)} on I2C bus ${bus}` },
      ...i2cClaims(bus, address, 'GP8403'),
    ],
    safeState: { via: 'latch', label: '0–10 V', addressKeys: ['bus', 'address', 'channel'] },
    policy: ({ minVolts }) => ({
      ...relayPolicy({ resendSeconds: 60 }),
      valueFor: (level) => codeFor(level, minVolts),
    }),
    load: () => import('./driver.ts'),
    listOrder: 9,
  }),
};
