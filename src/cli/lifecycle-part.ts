import * as v from 'valibot';
import { type LifeCycleSite, usesLifeCycles } from '../config/lifecycle-options.ts';
import type { LifeCycleParts, LifeCycleService } from '../gateway/lifecycle-service.ts';
import type { Requests } from '../gateway/requests.ts';
import type { LifeCycleLink } from '../hub/lifecycle-topics.ts';
import { SECOND_MS } from '../time/clock.ts';

/** Under the time that a command waits for its answer. */
const LONG_POLL_MS = 10 * SECOND_MS;

const requestEntries = {
  action: v.picklist(['publish', 'discard', 'show', 'watch']),
  name: v.string(),
  request: v.unknown(),
};

/** Returns a function that closes what it started. */
export type StartLifeCycles = (parts: LifeCycleParts & LifeCycleLink & { requests: Requests }) => () => void;

/**
 * Reads and checks a site's life cycles, and throws before anything has started. For a site with none, their
 * code is loaded only if somebody asks to see the built-in nets.
 */
export async function prepareLifeCycles(site: LifeCycleSite, siteFolder: string): Promise<StartLifeCycles> {
  const load = async (): Promise<(parts: LifeCycleParts) => LifeCycleService> => {
    const plan = (await import('../gateway/lifecycle-plan.ts')).planLifeCycles(site, siteFolder);
    const { LifeCycleService } = await import('../gateway/lifecycle-service.ts');
    return (parts) => new LifeCycleService(plan, parts);
  };
  const inUse = usesLifeCycles(site) && {
    open: await load(),
    ...(await import('../hub/lifecycle-topics.ts')),
  };

  return (parts) => {
    let service = inUse ? inUse.open(parts) : undefined;
    const unlink = inUse && service ? inUse.linkLifeCycles(service, parts) : undefined;
    const withdraw = parts.requests.accept('lifecycle', requestEntries, async (fields, hungUp) => {
      if (!service) {
        const open = await load();
        service ??= open(parts);
      }
      return service.answer(fields.action, fields.request, {
        name: fields.name,
        waitMs: LONG_POLL_MS,
        hungUp,
      });
    });
    return () => {
      withdraw();
      unlink?.();
      service?.close();
    };
  };
}
