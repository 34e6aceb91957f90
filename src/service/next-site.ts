import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../common/errors.ts';
import { readSiteOnThread } from '../config/site-thread.ts';
import { checkMemory } from './check-memory.ts';
import { type LoadedSite, loadSite } from './load-site.ts';
import type { ServiceParts } from './start-up.ts';

/** Every device is opened through these, so a change to one would touch them all. */
const KEYS_FIXED_AT_START = ['gateway', 'mqtt', 'gpioChip', 'gpioBackend', 'altitudeM'] as const;

/** Rejects a site that a running service cannot change to. `siteText` stands in for the file's. */
export async function loadNextSite(
  { gateway, options }: ServiceParts,
  siteText?: string,
): Promise<LoadedSite> {
  const site = await readSiteOnThread(options.config, siteText);
  const changed = KEYS_FIXED_AT_START.filter((key) => !isDeepStrictEqual(gateway.site[key], site[key]));
  if (changed.length > 0) {
    throw new InputError(
      `A change to "${changed.join('" or "')}" needs a restart: sudo systemctl restart casement.`,
    );
  }
  checkMemory(gateway.site, site);
  // Inputs that came while the site was being copied from its thread are heard before it is applied.
  await setImmediate();
  return loadSite(site, options.config);
}
