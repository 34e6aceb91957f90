import { dirname } from 'node:path';
import type { Log } from '../common/log.ts';
import { readSite } from '../config/read-site.ts';
import { hardwarePorts } from '../drivers/hardware-ports.ts';
import { Gateway } from '../gateway/gateway.ts';
import { LockFile } from '../safe-state/lock-file.ts';
import { OutputKeeper } from '../safe-state/output-keeper.ts';
import { switchOff } from '../safe-state/pin-map.ts';
import { pinMapOf } from '../safe-state/site-pins.ts';
import type { Upkeep } from '../store/segments/segment.ts';
import type { SqliteStorage } from '../store/sqlite/sqlite-storage.ts';
import { realClock as clock } from '../time/real-clock.ts';
import { type LoadedExtensions, loadExtensions } from './extensions/extension-set.ts';
import { type Link, openLink } from './link.ts';
import { SiteDevices } from './site-devices.ts';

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
  link: Link;
  log: Log;
  run: string;
}

/** Opens the disk, the pins, the broker and the gateway, in the order that is safe. No room runs yet. */
export async function openParts(
  options: ServiceOptions,
  storage: SqliteStorage,
  log: Log,
): Promise<{ parts: ServiceParts; extensions: LoadedExtensions }> {
  const site = readSite(options.config);
  const siteFolder = dirname(options.config);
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
  lockFile.prepare();
  const devices = new SiteDevices(site, { clock, ports, broker: link.broker, siteFolder }, lockFile);
  await devices.prepare(site);
  // The id does not come from the date, which on a Pi may be the same at two starts.
  const run = Math.floor(Math.random() * 2 ** 52).toString(36);
  const gateway = await Gateway.open({ site, clock, storage, devices, log, run });
  gateway.store.onCommit(() => lockFile.prepare());
  // A pin keeps its level after the process ends, even by an uncaught error.
  process.once('exit', () => gateway.halt());
  return { parts: { options, gateway, upkeep: storage.upkeep, devices, keeper, link, log, run }, extensions };
}
