import type { ChainedRooms } from '../config/chain-options.ts';
import type { Chain } from './chain-steps.ts';

export type { Chain };

/** The key is a room's name. A room with no chain of its own is absent. */
export type Chains = ReadonlyMap<string, Chain>;

/** Throws an `InputError` for a module that cannot be used. A site with no chain loads nothing. */
export async function loadChains(rooms: ChainedRooms): Promise<Chains> {
  const chains = new Map<string, Chain>();
  for (const [name, { chain }] of Object.entries(rooms)) {
    if (chain) chains.set(name, await (await import('./chain-steps.ts')).loadChain(name, chain));
  }
  return chains;
}
