import { MINUTE_MS } from '../../time/clock.ts';
import { callService } from '../ask-gateway.ts';

/** A reload waits for the windows that it drops to shut. */
const LONGEST_RELOAD_MS = 15 * MINUTE_MS;

export async function reload({ data }: { data: string }): Promise<void> {
  await callService(data, { kind: 'reload' }, { waitMs: LONGEST_RELOAD_MS });
  console.log('The site file is reloaded.');
}
