import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Site } from '../../config/site.ts';
import { resolveAddress } from '../../store/postgres/address.ts';
import { alerts } from './alerts.ts';
import { bacnet } from './bacnet.ts';
import { calendars } from './calendars.ts';
import type { Close, Extension, ExtensionHost, Start } from './extension.ts';
import { forecast } from './forecast.ts';
import { homeAssistant } from './home-assistant.ts';
import { lifeCycles } from './lifecycles.ts';
import { web } from './web.ts';

const containers: Extension = {
  partOf: (site) => site.containers,
  async load({ containers: options = {} }) {
    const { checkContainers, startContainers } = await import('../../hub/containers.ts');
    checkContainers(options);
    return (host) => startContainers(options, { ...host, store: host.gateway.store });
  },
};

const postgres: Extension = {
  partOf: (site) => site.postgres,
  async load(site, siteFolder) {
    const address = await resolveAddress(site.postgres ?? { url: '' }, siteFolder, process.env);
    const { startPostgres } = await import('../../postgres/link.ts');
    return (host) => startPostgres(address, host);
  },
};

const backups: Extension = {
  partOf: ({ history }) => history.backups && history,
  load: async () => (await import('../../backups/schedule.ts')).scheduleBackups,
};

const fleet: Extension = {
  partOf: (site) => site.fleet,
  load: async () => (await import('../fleet/member.ts')).startMember,
};

const EXTENSIONS: Extension[] = [
  alerts,
  lifeCycles,
  containers,
  web,
  homeAssistant,
  postgres,
  fleet,
  backups,
  forecast,
  bacnet,
  calendars,
];

export type LoadedExtensions = Map<Extension, { part: unknown; start: Start }>;

/** Loads and checks those that a site uses. With `onFailure`, one that fails is left out. */
export async function loadExtensions(
  site: Site,
  siteFile: string,
  onFailure?: (error: unknown) => void,
): Promise<LoadedExtensions> {
  const loaded: LoadedExtensions = new Map();
  for (const extension of EXTENSIONS) {
    const load = async (): Promise<void> => {
      const part = extension.partOf(site, dirname(siteFile));
      if (part !== undefined)
        loaded.set(extension, { part, start: await extension.load(site, dirname(siteFile)) });
    };
    await load().catch(onFailure);
  }
  return loaded;
}

/** The extensions that are running. */
export class ExtensionSet {
  private readonly running = new Map<Extension, { part: unknown; close: Close }>();

  constructor(private readonly host: ExtensionHost) {}

  /** Leaves alone those whose part of the site file is as it was. Resolves when the others have closed. */
  use(loaded: LoadedExtensions): Promise<unknown> {
    const closings = [...this.running].map(([extension, { part, close }]) => {
      if (isDeepStrictEqual(part, loaded.get(extension)?.part)) return undefined;
      this.running.delete(extension);
      return close();
    });
    for (const [extension, { part, start }] of loaded) {
      if (!this.running.has(extension)) this.running.set(extension, { part, close: start(this.host) });
    }
    return Promise.allSettled(closings);
  }

  close(): Promise<unknown> {
    return this.use(new Map());
  }
}
