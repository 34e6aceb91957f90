import { textOf } from '../common/text-of.ts';
import { pinClaim, type ResourceClaim } from '../drivers/claims.ts';
import { gp8403Claims } from './gp8403/options.ts';
import type { DrivenWindowOptions, OutputOptions } from './options.ts';
import { remoteClaims } from './remote/options.ts';

const PIN_KEYS = ['open', 'close', 'pin', 'red', 'amber', 'green', 'blue'];

/** An output's pins by the key that gives each. It reads any object, so that a faulty one is checked too. */
export function pinsOf(options: object): Map<string, number> {
  const entries = Object.entries(options);
  const isOnGpio = entries.some(([key, value]) => key === 'driver' && /^gpio\b/.test(textOf(value)));
  return new Map(
    entries.filter(([key, pin]) => isOnGpio && PIN_KEYS.includes(key) && typeof pin === 'number'),
  );
}

export function pinClaims(options: object): ResourceClaim[] {
  return [...pinsOf(options)].map(([key, pin]) => pinClaim(pin, key));
}

export function outputClaims(options: OutputOptions): ResourceClaim[] {
  switch (options.driver) {
    case 'gpio':
    case 'gpio-single':
    case 'simulated':
      return pinClaims(options);
    case 'gp8403':
      return gp8403Claims(options);
    default:
      return remoteClaims(options);
  }
}

/** The same for one real window, whatever it is called and however it is tuned. */
export function motorOf(window: DrivenWindowOptions): string {
  const resources = outputClaims(window).map(({ resource }) => resource);
  return resources.sort().join();
}
