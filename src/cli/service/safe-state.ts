import type { UnsafeOutput } from '../../actuators/remote/remote-outputs.ts';
import { heldMotorsIn } from '../../actuators/single-relay-window.ts';
import { InputError, messageOf } from '../../common/errors.ts';
import { silentLog } from '../../common/log.ts';
import type { Site } from '../../config/site.ts';
import { LineBusyError } from '../../drivers/gpio/line.ts';
import { hardwarePorts } from '../../drivers/hardware-ports.ts';
import type { Holders } from '../../room/service-locks.ts';
import { LockFile } from '../../safe-state/lock-file.ts';
import { joined, NO_PINS, type PinMap, readPinMap, switchOff, unheld } from '../../safe-state/pin-map.ts';
import { SECOND_MS } from '../../time/clock.ts';
import { realClock } from '../../time/real-clock.ts';

/** The service tries its remote outputs for less than this. */
const SERVICE_TIMEOUT_MS = 15 * SECOND_MS;

interface SafeStateOptions {
  config: string;
  data: string;
}

/** Either source of pins is enough, since this must work after a crash and with a broken site file. */
export async function safeState(options: SafeStateOptions): Promise<void> {
  const remembered = await orWarn(() => readPinMap(options.data));
  const notes = new LockFile(options.data, { ...silentLog, warn: console.error }).read();
  // This comes first, as a motor may be running and the site file is slow to read. What fails is tried again below.
  switchOff(unheld(remembered ?? NO_PINS, notes));
  const site = await orWarn(async () => (await import('../../config/read-site.ts')).readSite(options.config));
  const configured = site && (await import('../../safe-state/site-pins.ts')).pinMapOf(site);
  if (!configured && !remembered) {
    throw new InputError(
      `Nothing was switched off: the site file is unusable, and ${options.data} has no pin map.`,
    );
  }

  // An edit that no service has run on must not turn "off" into "on", with nothing left to switch it back.
  const known = joined(remembered ?? NO_PINS, configured ?? NO_PINS);
  const map = { ...known, outputs: unheld(known, notes) };
  for (const { pin, activeLow } of configured?.outputs ?? []) {
    if (map.outputs.some((output) => output.pin === pin && output.activeLow !== activeLow))
      console.error(
        `GPIO ${pin} keeps the "activeLow" that the service last ran with, until it starts or reloads.`,
      );
  }
  const failures = await switchPinsOff(map, options.data);
  const latches = await switchLatchesOff(map, failures);
  const hasRemote = configured?.hasRemote || remembered?.hasRemote;
  if (hasRemote) failures.push(...(await makeRemoteSafe(site, map, notes, options)));
  for (const motor of heldMotorsIn(notes))
    console.log(`Left on: ${motor}. Its window would shut under a service lock or the fire input.`);
  if (failures.length > 0) throw new Error(['These outputs may still be on:', ...failures].join('\n  '));
  const done = [
    ...(map.outputs.length > 0 ? [`GPIO ${map.outputs.map(({ pin }) => pin).join(', ')}`] : []),
    ...[...latches].map(([label, count]) => `${count} ${label} output(s)`),
  ];
  if (done.length > 0) console.log(`Switched off ${done.join(' and ')}.`);
  else if (known.outputs.length === 0) console.log('The site has no local outputs.');
  if (hasRemote) console.log('Every remote output has had a command that leaves it safe.');
}

/** A running service is asked first, since it holds the serial lines and may be the broker. */
async function makeRemoteSafe(
  site: Site | undefined,
  { lastStop }: PinMap,
  notes: Holders,
  { config, data }: SafeStateOptions,
): Promise<string[]> {
  const { callService } = await import('../../rpc/client.ts');
  let unsafe = await callService<UnsafeOutput[]>(
    data,
    { kind: 'remote-off' },
    { waitMs: SERVICE_TIMEOUT_MS },
  ).catch(() => undefined);
  const usableSite = unsafe ? undefined : (site ?? (await lastGoodSite({ config, data })));
  if (usableSite) {
    const { makeRemoteSafeAlone } = await import('../../service/remote-safe-state.ts');
    unsafe = await makeRemoteSafeAlone(usableSite, {
      siteFile: config,
      ports: hardwarePorts(realClock),
      lastStop,
      notes,
    });
  }
  if (unsafe) return unsafe.map(({ message }) => message);
  if (lastStop?.unsafeDevices.length === 0) return [];
  return ['Those on MQTT and Modbus, which cannot be reached without a usable site file.'];
}

async function lastGoodSite(options: SafeStateOptions): Promise<Site | undefined> {
  const { LastGoodSite } = await import('../../safe-state/last-good-site.ts');
  return new LastGoodSite(options, console).standIn()?.site;
}

/** A line of the character device answers only to its holder, so a running service is asked to do it. */
async function switchPinsOff({ outputs }: PinMap, dataFolder: string): Promise<string[]> {
  const failures = switchOff(outputs);
  let offByService: number[] = [];
  if (failures.some(({ error }) => error instanceof LineBusyError)) {
    const { callService } = await import('../../rpc/client.ts');
    offByService = await callService<number[]>(dataFolder, { kind: 'switch-off' }).catch(() => []);
  }
  return failures
    .filter(({ output }) => !offByService.includes(output.pin))
    .map(({ error }) => messageOf(error));
}

/** Counts those that are off by their label, and adds the rest to `failures`. */
async function switchLatchesOff({ channels }: PinMap, failures: string[]): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  if (channels.length === 0) return counts;
  const { switchLatchOff } = await import('../../actuators/open.ts');
  const ports = hardwarePorts(realClock);
  for (const result of await Promise.allSettled(channels.map((channel) => switchLatchOff(channel, ports)))) {
    if (result.status === 'rejected') failures.push(messageOf(result.reason));
    else counts.set(result.value, (counts.get(result.value) ?? 0) + 1);
  }
  return counts;
}

async function orWarn<Result>(read: () => Result | Promise<Result>): Promise<Result | undefined> {
  try {
    return await read();
  } catch (error) {
    console.error(messageOf(error));
    return undefined;
  }
}
