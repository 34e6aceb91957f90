import type { Extension } from './extension.ts';

export const fleet: Extension = {
  partOf: (site) => site.fleet,
  load: async () => (await import('../fleet/member.ts')).startMember,
};
