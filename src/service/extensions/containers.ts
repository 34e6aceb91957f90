import type { Extension } from './extension.ts';

export const containers: Extension = {
  partOf: (site) => site.containers,
  async load({ containers: options = {} }) {
    const { checkContainers, startContainers } = await import('../../hub/containers.ts');
    checkContainers(options);
    return (host) => startContainers(options, { ...host, store: host.gateway.store });
  },
};
