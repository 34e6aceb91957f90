import { messageOf } from '../../common/errors.ts';
import { type Log, safetyLog } from '../../common/log.ts';
import { keepMemoryLean } from '../../service/lean-memory.ts';
import type { Service } from '../../service/service.ts';
import type { ServiceOptions } from '../../service/start-up.ts';
import { writeLogLine } from '../../service/systemd-journal.ts';
import * as systemd from '../../service/systemd-notify.ts';
import { throttledLog } from '../../service/throttled-log.ts';
import { SqliteStorage } from '../../store/sqlite/sqlite-storage.ts';
import { waitAtMost } from '../../time/clock.ts';
import { realClock as clock } from '../../time/real-clock.ts';
import { exitWithError, stopRequested } from '../terminal.ts';

/** The service is bundled apart from the command line, which would not recognise its classes of error. */
export function run(options: ServiceOptions): Promise<void> {
  return runUntilStopped(options).catch(exitWithError);
}

/** Runs the service's life under signals and systemd. */
async function runUntilStopped(options: ServiceOptions): Promise<void> {
  const stopping = stopRequested();
  const log = throttledLog(clock, writeLogLine);
  const starting = startService(options, log);
  const reload = async (): Promise<string[]> => reloadService(await starting, log);
  // A terminal that closes sends the same signal, and then nobody is left to stop the service.
  process.on('SIGHUP', () =>
    process.stderr.isTTY ? process.emit('SIGTERM') : void reload().catch(() => {}),
  );

  const service = await starting;
  keepMemoryLean(clock);
  service.requests.accept('reload', {}, reload);
  service.gateway.onRound(systemd.feedWatchdog);
  announce(service, log);

  await stopping;
  systemd.stopping();
  await shutWindows(service, log);
  const unsafe = await service.close();
  if (unsafe.length === 0) safetyLog(log).info('Stopped.');
  else safetyLog(log).warn(`Stopped, but ${unsafe.length} remote output(s) could not be left safe.`);
  process.exit(unsafe.length === 0 ? undefined : 1);
}

/** The storage thread takes as long to load as the rest of the service, so they load side by side. */
async function startService(options: ServiceOptions, log: Log): Promise<Service> {
  const storage = new SqliteStorage(options.data, log, '#history-worker');
  storage.startThread();
  return (await import('../../service/service.ts')).Service.start(options, storage, log);
}

function announce({ summary }: Service, log: Log): void {
  log.info(summary);
  systemd.status(summary);
  systemd.ready();
}

async function reloadService(service: Service, log: Log): Promise<string[]> {
  systemd.reloading();
  try {
    const unsafe = await service.reload();
    log.info('The site file is reloaded.');
    announce(service, log);
    return unsafe;
  } catch (error) {
    log.warn(`The site file was not reloaded, and the old one stays in force. ${messageOf(error)}`);
    systemd.ready();
    throw error;
  }
}

/** A second signal leaves them where they are. */
async function shutWindows({ gateway, closeTimeoutMs }: Service, log: Log): Promise<void> {
  const outputs = gateway.roomNames.map((name) => gateway.room(name).outputs);
  const timeoutMs = Math.max(
    ...outputs.map(({ windows, shades }) => Math.max(windows.shutTimeoutMs(), shades.shutTimeoutMs())),
  );
  systemd.extendTimeout(timeoutMs + closeTimeoutMs);
  log.info('Stopping, once the windows are shut.');
  await waitAtMost(clock, timeoutMs, Promise.race([gateway.shutWindows(), stopRequested()]));
}
