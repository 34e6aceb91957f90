import { setImmediate } from 'node:timers/promises';
import type { Site } from '../config/site.ts';
import { type Chain, type Chains, loadChains } from '../room/chain.ts';
import { type LoadedExtensions, loadExtensions } from './extensions/extension-set.ts';

export interface LoadedSite {
  site: Site;
  chains: Chains;
  extensions: LoadedExtensions;
}

type OnFailure = (error: unknown) => void;

/** Loads and checks the files and modules that a site names. It starts nothing. With `onFailure`, a part that fails is left out. */
export async function loadSite(site: Site, siteFile: string, onFailure?: OnFailure): Promise<LoadedSite> {
  const chains = await loadChainsInTurns(site, onFailure);
  return { site, chains, extensions: await loadExtensions(site, siteFile, onFailure) };
}

/** Each room reads and runs its own modules, so control has a turn between two rooms. */
async function loadChainsInTurns({ rooms }: Site, onFailure: OnFailure | undefined): Promise<Chains> {
  const chains = new Map<string, Chain>();
  for (const [name, room] of Object.entries(rooms).filter(([, { chain }]) => chain)) {
    for (const entry of (await loadChains({ [name]: room }).catch(onFailure)) ?? []) chains.set(...entry);
    await setImmediate();
  }
  return chains;
}
