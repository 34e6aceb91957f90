import * as v from 'valibot';
import type { LifeCycleParts, LifeCycleService } from '../../automation/service.ts';
import { usesLifeCycles } from '../../config/lifecycle-options.ts';
import { SECOND_MS } from '../../time/clock.ts';
import type { Extension, ExtensionHost } from './extension.ts';

/** This is under the time that a command waits for its answer. */
const LONG_POLL_MS = 10 * SECOND_MS;

const requestEntries = {
  action: v.picklist(['publish', 'discard', 'show', 'watch']),
  name: v.string(),
  request: v.unknown(),
};

let starts = 0;

/** For a site with none of its own, the code is loaded only if somebody asks to see the built-in nets. */
export const lifeCycles: Extension = {
  // The part is never the same, since a model's file or a handler's program may have changed.
  partOf: () => Symbol(),
  async load(site, siteFolder) {
    const load = async (): Promise<(parts: LifeCycleParts) => LifeCycleService> => {
      const plan = (await import('../../automation/plan.ts')).planLifeCycles(site, siteFolder);
      const { LifeCycleService } = await import('../../automation/service.ts');
      return (parts) => new LifeCycleService(plan, parts);
    };
    const inUse = usesLifeCycles(site) && {
      open: await load(),
      ...(await import('../../hub/lifecycle-topics.ts')),
    };

    return (host) => {
      const parts = partsFrom(host);
      let service = inUse ? inUse.open(parts) : undefined;
      const unlink = inUse && service ? inUse.linkLifeCycles(service, parts) : undefined;
      let isClosed = false;
      // It is never withdrawn: a watch would take an unknown kind for its own mistake, and give up.
      host.requests.accept('lifecycle', requestEntries, async ({ action, name, request }, hungUp) => {
        const open = inUse ? inUse.open : await load();
        if (isClosed) throw new Error('The service is stopping.');
        service ??= open(parts);
        return service.answer(action, request, { name, waitMs: LONG_POLL_MS, hungUp });
      });
      return () => {
        isClosed = true;
        unlink?.();
        service?.close();
      };
    };
  },
};

function partsFrom(host: ExtensionHost): ExtensionHost & LifeCycleParts {
  const { gateway } = host;
  starts += 1;
  return {
    ...host,
    store: gateway.store,
    run: `${host.run}.${starts}`,
    builtIn: host.builtInNets,
    onDecision: (room, listener) => gateway.room(room).onDecision(listener),
  };
}
