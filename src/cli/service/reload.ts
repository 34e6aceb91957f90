import { callService } from '../../rpc/client.ts';
import { MINUTE_MS } from '../../time/clock.ts';

/** A reload waits for the windows that it drops to shut. */
const RELOAD_TIMEOUT_MS = 15 * MINUTE_MS;

export async function reload({ data }: { data: string }): Promise<void> {
  const unsafe = await callService<string[]>(data, { kind: 'reload' }, { waitMs: RELOAD_TIMEOUT_MS });
  if (unsafe.length > 0) {
    const heading =
      'The site file is reloaded, but these have left it and could not be made safe. Go and check them:';
    throw new Error([heading, ...unsafe].join('\n  '));
  }
  console.log('The site file is reloaded.');
}
