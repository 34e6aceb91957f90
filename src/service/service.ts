import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { UnsafeOutput } from '../actuators/remote/remote-outputs.ts';
import { AlarmHistory } from '../alarms/history.ts';
import { InputError } from '../common/errors.ts';
import { type Log, safetyLog } from '../common/log.ts';
import { oneAtATime } from '../common/one-at-a-time.ts';
import { gatewayName } from '../config/site.ts';
import { readWrittenSiteOnThread } from '../config/site-thread.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { liveSource } from '../gateway/live-source.ts';
import { HistoryKeeper } from '../history/keeper.ts';
import { Hub } from '../hub/hub.ts';
import { savedSiteOf, saveSite } from '../reports/past-plans.ts';
import { acceptAlarmRequests } from '../rpc/alarm-requests.ts';
import { acceptHistoryRequests, acceptQueries } from '../rpc/queries.ts';
import { requestServer } from '../rpc/request-server.ts';
import { Requests } from '../rpc/requests.ts';
import { acceptServiceRequests } from '../rpc/service-requests.ts';
import { pinMapOf, remoteOutputsOf } from '../safe-state/site-pins.ts';
import type { SqliteStorage } from '../store/sqlite/sqlite-storage.ts';
import { SECOND_MS, waitAtMost } from '../time/clock.ts';
import { realClock as clock } from '../time/real-clock.ts';
import { ArchiveWatch } from './archive-watch.ts';
import { checkMemory } from './check-memory.ts';
import { ExtensionSet } from './extensions/extension-set.ts';
import { type LoadedSite, loadSite } from './load-site.ts';
import { openParts, type ServiceOptions, type ServiceParts } from './start-up.ts';

const CLOSE_TIMEOUT_MS = 10 * SECOND_MS;
/** A stalled disk holds a reload up no longer than twice this. */
const COPY_TIMEOUT_MS = 2 * SECOND_MS;
/** Every device is opened through these, so a change to one would touch them all. */
const KEYS_FIXED_AT_START = ['gateway', 'mqtt', 'gpioChip', 'gpioBackend', 'altitudeM'] as const;

/** A gateway on the real clock, disk, devices and broker. */
export class Service {
  readonly requests = new Requests();
  /** A close ends within this, with time to spare. */
  readonly closeTimeoutMs = 2 * CLOSE_TIMEOUT_MS;
  private readonly hub: Hub;
  private readonly history: HistoryKeeper;
  private readonly alarms: AlarmHistory;
  private readonly extensions: ExtensionSet;
  private readonly inTurn = oneAtATime();
  private copying: Promise<void> = Promise.resolve();

  static async start(options: ServiceOptions, storage: SqliteStorage, log: Log): Promise<Service> {
    let takeRequests: (requests: Requests) => void = () => {};
    storage.onConnection = requestServer(
      new Promise((resolve) => {
        takeRequests = resolve;
      }),
      clock,
    );
    const { parts, starting } = await openParts(options, storage, log);
    const service = new Service(parts, starting.needsRestart ?? false);
    void service.extensions.use(starting.extensions);
    service.gateway.start();
    if (starting.text !== undefined) void service.keepCopy(starting.text);
    takeRequests(service.requests);
    return service;
  }

  private constructor(
    private readonly parts: ServiceParts,
    private readonly needsRestart: boolean,
  ) {
    const { options, gateway, devices, keeper, link, log, run } = parts;
    devices.bank.rememberIn(gateway.store);
    this.hub = new Hub({ ...link, gateway, clock, log });
    gateway.onSiteChange(() => {
      keeper.adopt(pinMapOf(gateway.site));
      saveSite(gateway.store, savedSiteOf(gateway.site), clock.wallMs());
    });
    const saved = savedSiteOf(gateway.site);
    saveSite(gateway.store, saved, clock.wallMs());
    const source = liveSource(gateway, clock, saved);
    acceptQueries(this.requests, source);
    acceptHistoryRequests(this.requests, source.history, parts.upkeep, clock);
    this.history = keepHistory(parts);
    this.alarms = new AlarmHistory(gateway, gatewayName(gateway.site), clock);
    acceptAlarmRequests(this.requests, this.alarms);
    this.extensions = new ExtensionSet({
      ...link,
      gateway,
      source,
      alarms: this.alarms,
      clock,
      log,
      run,
      builtInNets: () => [this.history.registry],
      requests: this.requests,
      checkReload: (siteText) => loadNextSite(parts, siteText),
      reload: async (siteText) => void (await this.reload(siteText)),
      onSiteFileKept: (siteText) => this.keepCopy(siteText),
      siteFile: options.config,
      dataFolder: options.data,
    });
    this.requests.accept('switch-off', {}, () => keeper.switchAllOff(parts.lockFile.read()));
    this.requests.accept('remote-off', {}, async () =>
      (await import('./remote-safe-state.ts')).makeRemoteSafe(
        remoteOutputsOf(gateway.site, parts.lockFile.read()),
        devices.context,
        false,
      ),
    );
    acceptServiceRequests(this.requests, {
      gateway,
      clock,
      confirmStill: async (room) =>
        this.warnOf(await devices.remote.confirmStill(room, gateway.room(room).outputs.plant.airUnit?.name)),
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

  /**
   * Rejects with nothing changed if the site is wrong. Otherwise it resolves with a sentence for each remote output
   * that has left the site and could not be made safe. `siteText` stands in for the file's. Reloads take turns.
   */
  reload(siteText?: string): Promise<string[]> {
    return this.inTurn(async () => {
      const { site, chains, extensions, text } = await loadNextSite(this.parts, siteText);
      await this.parts.devices.prepare(site);
      await this.gateway.reload(site, chains);
      void this.extensions.use(extensions);
      if (siteText === undefined) {
        this.endSiteWarning();
        await this.keepCopy(text);
      }
      return this.confirmRemovals();
    });
  }

  /** Remote devices are told first, while there is still a broker to tell them through. It resolves as `reload` does. */
  async close(): Promise<string[]> {
    const { gateway, devices, keeper, lockFile, link } = this.parts;
    this.alarms.close();
    const closings = [
      this.extensions.close(),
      this.history.close(),
      gateway.close(),
      this.copying,
      lockFile.written,
    ];
    await waitAtMost(clock, CLOSE_TIMEOUT_MS, Promise.all(closings));
    const unsafe = await devices.remote.confirmClosed();
    keeper.noteStop({ wallMs: clock.wallMs(), unsafeDevices: unsafe.map(({ device }) => device) });
    await this.hub.close();
    await waitAtMost(clock, SECOND_MS, link.close());
    return this.warnOf(unsafe);
  }

  /** What renamed rooms were handed is saved first, since a start can tell a rename only from the old copy. */
  private keepCopy(siteText: string): Promise<void> {
    const { gateway, lastGood } = this.parts;
    if (!lastGood.holds(siteText))
      this.copying = waitAtMost(clock, COPY_TIMEOUT_MS, gateway.store.commit()).then(() =>
        lastGood.save(siteText),
      );
    return waitAtMost(clock, 2 * COPY_TIMEOUT_MS, this.copying);
  }

  private endSiteWarning(): void {
    const { gateway } = this;
    if (!gateway.building.siteWarning || this.needsRestart) return;
    gateway.building.siteWarning = undefined;
    for (const room of gateway.roomNames) gateway.room(room).decideNow();
  }

  /** A window that has left the site is still being tried, which a fire input must end as it ends every move. */
  private async confirmRemovals(): Promise<string[]> {
    const { gateway, devices } = this.parts;
    if (!devices.remote.isClosing) return [];
    const stopListening = gateway.onState((_, { alarms }) => {
      if (!devices.remote.isClosing) stopListening();
      else if (alarms.some(({ code }) => code === 'fire')) devices.remote.abandonWindows();
    });
    return this.warnOf(await devices.remote.confirmClosed());
  }

  private warnOf(unsafe: UnsafeOutput[]): string[] {
    const messages = unsafe.map(({ message }) => message);
    for (const message of messages) safetyLog(this.parts.log).warn(message);
    return messages;
  }
}

/** Rejects a site that a running service cannot change to. `siteText` stands in for the file's. */
async function loadNextSite(
  { gateway, options }: ServiceParts,
  siteText?: string,
): Promise<LoadedSite & { text: string }> {
  const { site, text } = await readWrittenSiteOnThread(options.config, siteText);
  const changed = KEYS_FIXED_AT_START.filter((key) => !isDeepStrictEqual(gateway.site[key], site[key]));
  if (changed.length > 0) {
    throw new InputError(
      `A change to "${changed.join('" or "')}" needs a restart: sudo systemctl restart casement.`,
    );
  }
  checkMemory(gateway.site, site);
  // Inputs that came while the site was being copied from its thread are heard before it is applied.
  await setImmediate();
  return { ...(await loadSite(site, options.config)), text };
}

/** Starts history's upkeep, which follows reloads and tells the rooms of its troubles. */
function keepHistory({ gateway, upkeep, options, log }: ServiceParts): HistoryKeeper {
  const { store, building } = gateway;
  const history = new HistoryKeeper(gateway.site, { dataFolder: options.data, store, upkeep, clock, log });
  const archive = new ArchiveWatch(options.data, log);
  const warn = (): void => {
    building.historyWarning = history.warning ?? archive.warning ?? building.backupWarning;
  };
  const look = (): void => void archive.look(gateway.site).then(warn);
  look();
  gateway.onSiteChange(() => {
    history.reconfigure(gateway.site);
    look();
  });
  gateway.onRound(look);
  return history;
}
