import { resolveAddress } from '../../store/postgres/address.ts';
import type { Extension } from './extension.ts';

export const postgres: Extension = {
  partOf: (site) => site.postgres,
  async load(site, siteFolder) {
    const address = await resolveAddress(site.postgres ?? { url: '' }, siteFolder, process.env);
    const { startPostgres } = await import('../../postgres/link.ts');
    return (host) => startPostgres(address, host);
  },
};
