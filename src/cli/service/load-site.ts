import type { Site } from '../../config/site.ts';
import { type Chains, loadChains } from '../../room/chain.ts';
import { type Loaded, loadExtensions } from '../extensions/extension-set.ts';

export interface LoadedSite {
  site: Site;
  chains: Chains;
  extensions: Loaded;
}

/** Loads and checks the files and modules that a site names. It starts nothing. */
export async function loadSite(site: Site, siteFile: string): Promise<LoadedSite> {
  return { site, chains: await loadChains(site.rooms), extensions: await loadExtensions(site, siteFile) };
}
