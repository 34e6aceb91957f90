import type { Ports } from '../../drivers/ports.ts';
import { type Clock, MINUTE_MS } from '../../time/clock.ts';
import { SWITCH_POLICY } from '../remote/policy.ts';
import { ResendingOutput } from '../remote/resending-output.ts';
import type { Gp8403Options } from './options.ts';
import { FULL_SCALE_CODE, FULL_SCALE_VOLTS, selectTenVolts, writeCode } from './protocol.ts';

/** Level 0 is 0 V. Any other lies between the fan's least running voltage and 10 V. */
export function openGp8403(options: Gp8403Options, ports: Ports, clock: Clock): ResendingOutput {
  const minShare = options.minVolts / FULL_SCALE_VOLTS;
  const valueFor = (level: number): number =>
    level === 0 ? 0 : Math.round((minShare + level * (1 - minShare)) * FULL_SCALE_CODE);
  return new ResendingOutput({ ...SWITCH_POLICY, resendMs: MINUTE_MS, valueFor }, clock, () => ({
    reports: 'never',
    async send(code, signal) {
      // The chip cannot be read, and a dip in its supply loses the range unseen. So the range goes with every value.
      await selectTenVolts(options, ports);
      if (!signal.aborted) await writeCode(options, ports, code);
    },
  }));
}
