import { once } from 'node:events';
import { join } from 'node:path';
import { DAY_MS, isoTime } from '../../src/time/clock.ts';
import { bookingsOf, calendarText, localAlerts, recordAlarms, zigbeeListText } from './busy-site.ts';
import { chainModel, cosimText, recordingText } from './command-inputs.ts';
import { recordPastDays } from './past-days.ts';
import type { Rig } from './rig.ts';
import { mqttSite, simulatedSite } from './sites.ts';
import { amount, plainRow, type Row } from './table.ts';
import { msToDecide } from './traffic.ts';

const HISTORY_DAYS = 7;
const MAX_ROOMS = 2000;
const DEVICE_LIST = 'zigbee2mqtt/bridge/devices';

/** Seconds, by command. */
type Times = Map<string, number>;

export function simulatedYearSeconds(rig: Rig): Promise<number> {
  return rig.command('simulate', '--config', rig.writeFile('year.json', simulatedSite(12)), '--days', '365');
}

/** Each command on a usual input, on one ten times its size, and a few on the largest site allowed. */
export async function commandRows(rig: Rig): Promise<Row[]> {
  const atScale = async (scale: number): Promise<Times> =>
    new Map([
      ...(await timeOnGateway(rig, scale)),
      ...(await timeBusySite(rig, scale)),
      ...(await timeAlone(rig, scale)),
    ]);
  const [usual, large, largest] = [await atScale(1), await atScale(10), await timeLargestSite(rig)];
  const shown = (seconds = Number.NaN): string => amount(seconds, 's');
  return [
    ...[...usual].map(([name, seconds]) =>
      plainRow(`\`${name}\`: usual input, ten times that`, `${shown(seconds)}, ${shown(large.get(name))}`),
    ),
    ...[...largest].map(([name, seconds]) => plainRow(`\`${name}\`: 2,000 rooms`, shown(seconds))),
  ];
}

async function timeOnGateway(rig: Rig, scale: number): Promise<Times> {
  const [name, roomCount] = [`commands${scale}`, 12 * scale];
  await recordPastDays(join(rig.folder, name), roomCount, HISTORY_DAYS);
  recordAlarms(join(rig.folder, name), name, roomCount);
  const lifecycles = { Chain: chainModel(6 * scale) };
  const site = rig.writeFile(
    'site.json',
    JSON.stringify({ ...mqttSite(name, rig.url, roomCount), lifecycles }),
  );
  const data = ['--data', join(rig.folder, name)];
  const both = ['--config', site, ...data];
  const backup = join(rig.folder, `${name}.db.gz`);
  const times: Times = new Map([
    ['run', await secondsToStart(rig, site, name)],
    ...(await timeEach(rig, {
      check: [site],
      'safe-state': both,
      doctor: both,
      status: data,
      set: ['r0', '--window', '1', ...data],
      lock: ['r1', ...data],
      jog: ['r1', 'heating', '--seconds', '0.1', ...data],
      unlock: ['r1', ...data],
      reload: data,
      'lifecycle publish': ['Chain', 'item', 't0', ...data],
      'lifecycle watch': ['--after', '0', '--count', '1', ...data],
      'lifecycle show': ['Chain', ...data],
      'lifecycle discard': ['Chain', 'item', ...data],
      why: ['r0', isoTime(Date.now() - 2 * DAY_MS), ...data],
      alarms: data,
      'alarms --history': data,
      'alarms ack': ['r0/frost', ...data],
      report: data,
      export: data,
      backup: [backup, ...both],
    })),
  ]);
  await rig.command('lock', 'r2', ...data);
  // Enter is pressed at once, at each of its six prompts.
  times.set('travel', await timeFed(rig, '\n'.repeat(6), 'travel', 'r2', ...data));
  times.set('edit-password', await timeFed(rig, 'benchmark, editing\n', 'edit-password', ...both));
  await rig.stopPrograms();
  return times.set('restore', await rig.command('restore', backup, ...both));
}

/** Commands on a site with bookings, a calendar, alerts and BACnet, and with four Zigbee devices for each room. */
async function timeBusySite(rig: Rig, scale: number): Promise<Times> {
  const [name, roomCount] = [`busy${scale}`, 12 * scale];
  const site = rig.writeFile(
    'busy.json',
    JSON.stringify({
      ...mqttSite(name, rig.url, roomCount),
      bookings: bookingsOf(roomCount),
      calendars: { lettings: { file: rig.writeFile('lettings.ics', calendarText(roomCount)), means: 'use' } },
      alerts: await localAlerts(),
      bacnet: { deviceInstance: 1201 },
    }),
  );
  const data = ['--data', join(rig.folder, name)];
  await rig.client.publishAsync(DEVICE_LIST, zigbeeListText(roomCount), { retain: true, qos: 1 });
  await secondsToStart(rig, site, name);
  const withCalendar = await timeEach(rig, { check: [site], doctor: ['--config', site, ...data] });
  const times = await timeEach(rig, {
    'bacnet-points': ['--config', site, ...data],
    'alarms test': data,
    'init --list': ['--broker', rig.url],
  });
  for (const [command, seconds] of withCalendar) times.set(`${command}, with a calendar`, seconds);
  await rig.client.publishAsync(DEVICE_LIST, '', { retain: true, qos: 1 });
  await rig.stopPrograms();
  return times;
}

/** Commands that need no service. */
async function timeAlone(rig: Rig, scale: number): Promise<Times> {
  const site = ['--config', rig.writeFile('simulated.json', simulatedSite(12 * scale))];
  const model = rig.writeFile('model.json', JSON.stringify({ name: 'Chain', ...chainModel(6 * scale) }));
  const times = await timeEach(rig, {
    init: ['--config', join(rig.folder, `starter${scale}.json`), '--data', join(rig.folder, 'none')],
    'lifecycle check': [model],
    'lifecycle export': [model],
    replay: [rig.writeFile('recording.csv', recordingText(10_000 * scale))],
    simulate: [...site, '--days', '2'],
    demo: ['--minutes', String(480 * scale), '--speed', '100000', '--port', '0'],
  });
  return times.set('cosim', await timeFed(rig, cosimText(12 * scale, 1440), 'cosim', ...site));
}

async function timeLargestSite(rig: Rig): Promise<Times> {
  const name = 'largest';
  const site = rig.writeFile('site.json', JSON.stringify(mqttSite(name, rig.url, MAX_ROOMS)));
  const data = ['--data', join(rig.folder, name)];
  const times: Times = new Map([
    ['run', await secondsToStart(rig, site, name)],
    ...(await timeEach(rig, {
      check: [site],
      doctor: ['--config', site, ...data],
      status: data,
      reload: data,
    })),
  ]);
  await rig.stopPrograms();
  return times;
}

async function secondsToStart(rig: Rig, site: string, name: string): Promise<number> {
  return (await msToDecide(rig, `casement/${name}/rooms/r0/state`, 800, () => rig.run(site, name))) / 1000;
}

async function timeEach(rig: Rig, commands: Record<string, string[]>): Promise<Times> {
  const times: Times = new Map();
  for (const [name, args] of Object.entries(commands))
    times.set(name, await rig.command(...name.split(' '), ...args));
  return times;
}

/** For a command that reads its standard input. */
async function timeFed(rig: Rig, input: string, ...args: string[]): Promise<number> {
  const redirect = ['sh', '-c', 'exec "$@" < "$0"', rig.writeFile('input.txt', input)];
  const startMs = performance.now();
  const [status] = await once(
    rig.spawn([...redirect, process.execPath, 'dist/casement.js', ...args]),
    'exit',
  );
  if (status !== 0) throw new Error(`"casement ${args.join(' ')}" ended with status ${status}`);
  return (performance.now() - startMs) / 1000;
}
