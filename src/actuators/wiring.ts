import type { ResourceClaim } from '../drivers/claims.ts';
import { type DrivenWindowOptions, kindOf, type OutputOptions } from './options.ts';

export function outputClaims(options: OutputOptions): ResourceClaim[] {
  return kindOf(options).claims(options);
}

/** This is the same for one real window, whatever it is called and however it is tuned. */
export function motorOf(window: DrivenWindowOptions): string {
  const resources = outputClaims(window).map(({ resource }) => resource);
  return resources.sort().join();
}
