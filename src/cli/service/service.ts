import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../common/errors.ts';
import type { Log } from '../../common/log.ts';
import { parseSite, readSite } from '../../config/read-site.ts';
import type { Site } from '../../config/site.ts';
import { hardwarePorts } from '../../drivers/hardware-ports.ts';
import { Gateway } from '../../gateway/gateway.ts';
import { acceptHistoryRequests } from '../../gateway/history/history-requests.ts';
import { HistoryKeeper } from '../../gateway/history/keeper.ts';
import { LockFile } from '../../gateway/lock-file.ts';
import { switchOff } from '../../gateway/pin-map.ts';
import { acceptQueries } from '../../gateway/queries.ts';
import { liveSource, SITE_KEY } from '../../gateway/query-source.ts';
import { requestServer } from '../../gateway/request-server.ts';
import { Requests } from '../../gateway/requests.ts';
import { acceptServiceRequests } from '../../gateway/service-requests.ts';
import { pinMapOf } from '../../gateway/site-pins.ts';
import { Hub } from '../../hub/hub.ts';
import { plansOf } from '../../reports/room-plan.ts';
import { loadChains } from '../../room/chain.ts';
import type { Upkeep } from '../../store/segments/segment.ts';
import type { SqliteStorage } from '../../store/sqlite/sqlite-storage.ts';
import { SECOND_MS, waitAtMost } from '../../time/clock.ts';
import { realClock as clock } from '../../time/real-clock.ts';
import { ExtensionSet, type Loaded, loadExtensions } from '../extensions/extension-set.ts';
import type { ReportedSite } from '../reports/history.ts';
import { systemZone } from '../system-zone.ts';
import { type Link, openLink } from './link.ts';
import { OutputKeeper } from './output-keeper.ts';
import { SiteDevices } from './site-devices.ts';

const LONGEST_CLOSE_MS = 10 * SECOND_MS;
/** Every device is opened through these, so a change to one would touch them all. */
const KEYS_FIXED_AT_START = ['gateway', 'mqtt', 'gpioChip', 'gpioBackend', 'altitudeM'] as const;

export interface ServiceOptions {
  config: string;
  data: string;
}

interface ServiceParts {
  options: ServiceOptions;
  gateway: Gateway;
  upkeep: Upkeep;
  devices: SiteDevices;
  keeper: OutputKeeper;
  link: Link;
  log: Log;
  run: string;
}

/** A gateway on the real clock, disk, devices and broker. */
export class Service {
  readonly requests = new Requests();
  /** With time to spare. */
  readonly longestCloseMs = 2 * LONGEST_CLOSE_MS;
  private readonly hub: Hub;
  private readonly history: HistoryKeeper;
  private readonly extensions: ExtensionSet;
  private lastReload = Promise.resolve();

  static async start(options: ServiceOptions, storage: SqliteStorage, log: Log): Promise<Service> {
    const site = readSite(options.config);
    const siteFolder = dirname(options.config);
    let takeRequests: (requests: Requests) => void = () => {};
    storage.onConnection = requestServer(
      new Promise((resolve) => {
        takeRequests = resolve;
      }),
      clock,
    );
    // First, so that a second service is refused before it touches a pin, a port or the broker.
    await storage.prepare();
    // Next, since a crash may have left a motor running, and what follows can be slow or can fail.
    const pinMap = pinMapOf(site);
    switchOff(pinMap.outputs);
    const ports = hardwarePorts(clock);
    const keeper = new OutputKeeper(options.data, ports, log);
    keeper.adopt(pinMap);

    const extensions = await loadExtensions(site, options.config);
    const link = await openLink(site, siteFolder, log);
    const lockFile = new LockFile(options.data, log);
    const devices = new SiteDevices(site, { clock, ports, broker: link.broker, siteFolder }, lockFile);
    await devices.prepare(site);
    const run = newRunId();
    const gateway = await Gateway.open({ site, clock, storage, devices, log, run });
    // A pin keeps its level after the process ends, even by an uncaught error.
    process.once('exit', () => gateway.halt());
    const service = new Service({
      options,
      gateway,
      upkeep: storage.upkeep,
      devices,
      keeper,
      link,
      log,
      run,
    });
    void service.extensions.use(extensions);
    gateway.start();
    takeRequests(service.requests);
    return service;
  }

  private constructor(private readonly parts: ServiceParts) {
    const { options, gateway, devices, keeper, link, log, run } = parts;
    this.hub = new Hub({ ...link, gateway, clock, log });
    gateway.onSiteChange(() => {
      keeper.adopt(pinMapOf(gateway.site));
      gateway.store.cell(SITE_KEY).set(savedSiteOf(gateway.site));
    });
    const source = liveSource(gateway, clock, savedSiteOf(gateway.site));
    acceptQueries(this.requests, source);
    acceptHistoryRequests(this.requests, source.history, parts.upkeep, clock);
    this.history = keepHistory(parts);
    this.extensions = new ExtensionSet({
      ...link,
      gateway,
      source,
      clock,
      log,
      run,
      builtInNets: () => [this.history.registry],
      requests: this.requests,
      checkReload: (siteText) => this.checkReload(siteText),
      reload: (siteText) => this.reload(siteText),
      siteFile: options.config,
      dataFolder: options.data,
    });
    this.requests.accept('switch-off', {}, () => keeper.switchAllOff());
    acceptServiceRequests(this.requests, {
      gateway,
      clock,
      isBrokerConnected: () => link.broker.isConnected,
      calibrate: (sensor, referencePpm) => devices.bank.calibrate(sensor, referencePpm),
    });
  }

  get gateway(): Gateway {
    return this.parts.gateway;
  }

  get summary(): string {
    return `Running ${this.gateway.roomNames.length} room(s). Topics are under ${this.parts.link.topics.root}/.`;
  }

  /** Rejects with nothing changed if the site is wrong. `siteText` stands in for the file's. Reloads take turns. */
  reload(siteText?: string): Promise<void> {
    const apply = (): Promise<void> => this.applySite(siteText);
    this.lastReload = this.lastReload.then(apply, apply);
    return this.lastReload;
  }

  private async checkReload(siteText?: string): Promise<{ site: Site; extensions: Loaded }> {
    const { config } = this.parts.options;
    const site = siteText === undefined ? readSite(config) : parseSite(siteText, config);
    checkReloadable(this.gateway.site, site);
    await loadChains(site.rooms);
    return { site, extensions: await loadExtensions(site, config) };
  }

  private async applySite(siteText?: string): Promise<void> {
    const { gateway, devices } = this.parts;
    const { site, extensions } = await this.checkReload(siteText);
    await devices.prepare(site);
    await gateway.reload(site);
    void this.extensions.use(extensions);
  }

  /** Remote devices are told first, while there is still a broker to tell them through. */
  async close(): Promise<void> {
    const { gateway, link } = this.parts;
    const closings = [this.extensions.close(), this.history.close(), gateway.close()];
    await waitAtMost(clock, LONGEST_CLOSE_MS, Promise.all(closings));
    await this.hub.close();
    await waitAtMost(clock, SECOND_MS, link.close());
  }
}

function keepHistory({ gateway, upkeep, options, log }: ServiceParts): HistoryKeeper {
  const { store, building } = gateway;
  const history = new HistoryKeeper(gateway.site, { dataFolder: options.data, store, upkeep, clock, log });
  gateway.onSiteChange(() => history.reconfigure(gateway.site));
  gateway.onRound(() => {
    building.historyWarning = history.warning;
  });
  return history;
}

function savedSiteOf(site: Site): ReportedSite {
  const { timezone = systemZone(), cycleSeconds, rooms } = site;
  return { timezone, cycleMs: cycleSeconds * SECOND_MS, rooms: Object.keys(rooms), plans: plansOf(site) };
}

function checkReloadable(before: Site, site: Site): void {
  const changed = KEYS_FIXED_AT_START.filter((key) => !isDeepStrictEqual(before[key], site[key]));
  if (changed.length === 0) return;
  throw new InputError(
    `A change to "${changed.join('" or "')}" needs a restart: sudo systemctl restart casement.`,
  );
}

/** Not from the date, which on a Pi may be the same at two starts. */
function newRunId(): string {
  return Math.floor(Math.random() * 2 ** 52).toString(36);
}
