import { dirname } from 'node:path';
import { messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { readSite } from '../config/read-site.ts';
import type { Site } from '../config/site.ts';
import { Gateway } from '../gateway/gateway.ts';
import { outputsBeyond, outputsOf, readPinMap, savePinMap, switchOff } from '../gateway/pin-map.ts';
import { acceptQueries } from '../gateway/queries.ts';
import { liveSource } from '../gateway/query-source.ts';
import { requestServer } from '../gateway/request-server.ts';
import { Requests } from '../gateway/requests.ts';
import { Hub } from '../hub/hub.ts';
import { SqliteStorage } from '../store/sqlite/sqlite-storage.ts';
import { SECOND_MS, waitAtMost } from '../time/clock.ts';
import { realClock as clock } from '../time/real-clock.ts';
import { openLink } from './link.ts';
import { siteDevices } from './site-devices.ts';
import { systemZone } from './system-zone.ts';
import { stopRequested } from './terminal.ts';
import { throttledLog } from './throttled-log.ts';

const LONGEST_CLOSE_MS = 10 * SECOND_MS;

export async function run(options: { config: string; data: string }): Promise<void> {
  const stopping = stopRequested();
  const site = readSite(options.config);
  const log = throttledLog(clock, (level, message) => {
    process.stderr.write(`${level === 'warn' ? 'Warning: ' : ''}${message}\n`);
  });

  // First, so that a second service is refused before it touches a pin, a port or the broker.
  const storage = new SqliteStorage(options.data, log);
  await storage.prepare();
  // Next, since a crash may have left a motor running, and what follows can be slow or can fail.
  takeOverOutputs(site, options.data, log);

  const link = await openLink(site, dirname(options.config), log);
  const devices = await siteDevices(site, link.broker, clock);
  const gateway = await Gateway.open({ site, clock, storage, devices, log, run: newRunId() });
  // A pin keeps its level after the process ends, even by an uncaught error.
  process.once('exit', () => gateway.halt());
  const hub = new Hub({ ...link, gateway, clock, log });
  const timezone = site.timezone ?? systemZone();
  const requests = new Requests();
  acceptQueries(requests, liveSource(gateway, clock, { timezone, cycleMs: site.cycleSeconds * SECOND_MS }));
  storage.onConnection = requestServer(Promise.resolve(requests), clock);
  gateway.start();
  log.info(`Running ${gateway.roomNames.length} room(s). Topics are under ${link.topics.root}/.`);

  await stopping;
  gateway.halt();
  await hub.close();
  await waitAtMost(clock, LONGEST_CLOSE_MS, Promise.all([gateway.close(), link.close()]));
  log.info('Stopped.');
  process.exit();
}

/** Not from the date, which on a Pi may be the same at two starts. */
function newRunId(): string {
  return Math.floor(Math.random() * 2 ** 52).toString(36);
}

/** Switches off this site file's pins and the last one's, and remembers all that may yet be on. */
function takeOverOutputs(site: Site, dataFolder: string, log: Log): void {
  const attempt = <Result>(work: () => Result): Result | undefined => {
    try {
      return work();
    } catch (error) {
      log.warn(`Could not keep the pin map for safe-state: ${messageOf(error)}.`);
      return undefined;
    }
  };
  const outputs = outputsOf(site);
  // Failures among these become their rooms' alarms.
  switchOff(outputs);
  const remembered = attempt(() => readPinMap(dataFolder));
  const failures = switchOff(outputsBeyond(remembered ?? [], outputs));
  for (const { message } of failures) log.warn(`A pin that left the site file may still be on. ${message}.`);
  attempt(() => savePinMap(dataFolder, [...outputs, ...failures.map(({ output }) => output)]));
}
