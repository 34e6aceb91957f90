import { dirname } from 'node:path';
import type { Log } from '../common/log.ts';
import { readWrittenSite } from '../config/read-site.ts';
import { hardwarePorts } from '../drivers/hardware-ports.ts';
import { Gateway } from '../gateway/gateway.ts';
import { LastGoodSite } from '../safe-state/last-good-site.ts';
import { LockFile } from '../safe-state/lock-file.ts';
import { OutputKeeper } from '../safe-state/output-keeper.ts';
import { NO_PINS, switchOff, unheld } from '../safe-state/pin-map.ts';
import { pinMapOf } from '../safe-state/site-pins.ts';
import type { Upkeep } from '../store/segments/segment.ts';
import type { SqliteStorage } from '../store/sqlite/sqlite-storage.ts';
import { realClock as clock } from '../time/real-clock.ts';
import type { Link } from './link.ts';
import { SiteDevices } from './site-devices.ts';
import {
  loadLastGoodSite,
  loadWrittenSite,
  refuseToDropHeldWindows,
  type StartingSite,
} from './starting-site.ts';

export interface ServiceOptions {
  config: string;
  data: string;
}

export interface ServiceParts {
  options: ServiceOptions;
  gateway: Gateway;
  upkeep: Upkeep;
  devices: SiteDevices;
  keeper: OutputKeeper;
  lockFile: LockFile;
  lastGood: LastGoodSite;
  link: Link;
  log: Log;
  run: string;
}

/** Opens the disk, the pins, the broker and the gateway, in the order that is safe. No room runs yet. */
export async function openParts(
  options: ServiceOptions,
  storage: SqliteStorage,
  log: Log,
): Promise<{ parts: ServiceParts; starting: StartingSite }> {
  const siteFile = options.config;
  const lastGood = new LastGoodSite(options, log);
  const reading = Promise.resolve(siteFile).then(readWrittenSite);
  // With nothing to run on, no data folder is made.
  const written = await reading.catch((error: unknown) => {
    if (!lastGood.standIn()) throw error;
  });
  // First, so that a second service is refused before it touches a pin, a port or the broker.
  await storage.prepare();
  const ports = hardwarePorts(clock);
  const lockFile = new LockFile(options.data, log);
  const keeper = new OutputKeeper(options.data, ports, log);
  // Next, since a crash may have left a motor running, and what follows can be slow or can fail.
  const notes = lockFile.read();
  switchOff(unheld(keeper.known === NO_PINS && written ? pinMapOf(written.site) : keeper.known, notes));

  const starting = await reading
    .then((read) => {
      refuseToDropHeldWindows(read.site, notes, lastGood);
      return loadWrittenSite(read, siteFile, log);
    })
    .catch((error: unknown) => loadLastGoodSite(error, { siteFile, lastGood, pinMap: keeper.known, log }));
  const { site, chains, link, text } = starting;
  const pinMap = pinMapOf(site);
  switchOff(unheld(pinMap, notes));
  keeper.adopt(pinMap);

  const siteFolder = dirname(siteFile);
  lockFile.prepare();
  const devices = new SiteDevices(site, { clock, ports, broker: link.broker, siteFolder }, lockFile);
  await devices.prepare(site);
  // The id does not come from the date, which on a Pi may be the same at two starts.
  const run = Math.floor(Math.random() * 2 ** 52).toString(36);
  const siteBefore = text === undefined ? undefined : lastGood.siteBefore(text);
  const gateway = await Gateway.open({ site, chains, siteBefore, clock, storage, devices, log, run });
  gateway.building.siteWarning = starting.warning;
  gateway.store.onCommit(() => lockFile.prepare());
  // A pin keeps its level after the process ends, even by an uncaught error.
  process.once('exit', () => gateway.halt());
  const { upkeep } = storage;
  return {
    parts: { options, gateway, upkeep, devices, keeper, lockFile, lastGood, link, log, run },
    starting,
  };
}
