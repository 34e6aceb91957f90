import { userInfo } from 'node:os';
import { dirname } from 'node:path';
import { DateTime } from 'luxon';
import { acknowledge, alarmBoard, checkedName, type ListedAlarm } from '../../alarms/board.ts';
import { ALARM_HISTORY_KEY, listCurrent, listHistory, type SavedAlarms } from '../../alarms/history.ts';
import { InputError } from '../../common/errors.ts';
import { silentLog } from '../../common/log.ts';
import { INSTALLED_DATA } from '../../common/service-account.ts';
import { readSite } from '../../config/read-site.ts';
import type { Site } from '../../config/site.ts';
import { type SavedSite, SITE_KEY } from '../../history/query-source.ts';
import { speak } from '../../language/spoken.ts';
import { printable } from '../../recordings/notes.ts';
import type { TestResult } from '../../rpc/alarm-requests.ts';
import { askGateway, callService } from '../../rpc/client.ts';
import { SECOND_MS } from '../../time/clock.ts';
import { realClock as clock } from '../../time/real-clock.ts';
import { printJson } from '../terminal.ts';

/** This is longer than a channel is given to answer. */
const TEST_WAIT_MS = 30 * SECOND_MS;

interface Options {
  config: string;
  data?: string;
  json?: boolean;
  by?: string;
  history?: boolean;
}

/** Where alarms are kept: in PostgreSQL for every gateway, or in one gateway's own database. */
interface Keeper {
  zone: string | undefined;
  list(): Promise<ListedAlarm[]>;
  acknowledge(id: string, by: string): Promise<ListedAlarm>;
  close?(): Promise<unknown>;
}

export function listAlarms(options: Options): Promise<void> {
  return withKeeper(options, async ({ list, zone }) => {
    const alarms = await list();
    if (options.json) printJson({ alarms });
    else console.log(alarms.map((alarm) => describe(alarm, zone)).join('\n') || 'No alarms.');
  });
}

export function acknowledgeAlarm(id: string, options: Options): Promise<void> {
  const by = checkedName(options.by ?? process.env.SUDO_USER ?? userInfo().username, '--by');
  return withKeeper(options, async (keeper) => {
    const alarm = await keeper.acknowledge(id, by);
    if (options.json) printJson(alarm);
    else console.log(describe(alarm, keeper.zone));
  });
}

export async function testAlerts(
  channel: string | undefined,
  options: { data: string; json?: boolean },
): Promise<void> {
  const channels = await callService<TestResult[]>(
    options.data,
    { kind: 'test-alerts', channel },
    { waitMs: TEST_WAIT_MS },
  );
  if (options.json) printJson({ channels });
  else
    for (const { name, error } of channels)
      console.log(`${name}: ${error === null ? 'sent.' : `FAILED. ${error}`}`);
  if (channels.some(({ error }) => error !== null)) process.exitCode = 1;
}

async function withKeeper(options: Options, work: (keeper: Keeper) => Promise<void>): Promise<void> {
  const { config, data, history = false } = options;
  const site = data === undefined && !history ? readSite(config) : undefined;
  const keeper = site?.postgres
    ? await sharedKeeper(site.postgres, dirname(config), site.timezone)
    : await localKeeper(data ?? INSTALLED_DATA, history);
  try {
    await work(keeper);
  } finally {
    await keeper.close?.();
  }
}

async function localKeeper(folder: string, isHistory: boolean): Promise<Keeper> {
  const site = (await askGateway(folder, { kind: 'saved', key: SITE_KEY })) as SavedSite | null;
  await speak(site?.language);
  return {
    zone: site?.timezone,
    async list() {
      const saved = (await askGateway(folder, {
        kind: 'saved',
        key: ALARM_HISTORY_KEY,
      })) as SavedAlarms | null;
      return saved ? (isHistory ? listHistory : listCurrent)(saved) : [];
    },
    acknowledge: (id, by) => callService(folder, { kind: 'acknowledge', id, by }),
  };
}

async function sharedKeeper(
  postgres: NonNullable<Site['postgres']>,
  siteFolder: string,
  zone: string | undefined,
): Promise<Keeper> {
  const { fetchAlarms } = await import('../../postgres/alarms.ts');
  const { openFleetSession } = await import('../../postgres/link.ts');
  const { resolveAddress } = await import('../../store/postgres/address.ts');
  const { SharedPopulation } = await import('../../store/postgres/shared-population.ts');
  const session = openFleetSession(await resolveAddress(postgres, siteFolder, process.env), clock, silentLog);
  return {
    zone,
    list: () => fetchAlarms(session.database),
    async acknowledge(id, by) {
      const [alarm] = await fetchAlarms(session.database, id);
      const board = alarm && (await new SharedPopulation(session, alarmBoard).get(alarm.gateway));
      const acknowledged = board
        ? await acknowledge(board, alarm, { by, wallMs: clock.wallMs() })
        : 'not-found';
      if (!alarm || acknowledged === 'not-found')
        throw new InputError(`There is no alarm ${id}. "casement alarms" lists them.`);
      if (acknowledged === 'raised-anew')
        throw new Error(`Alarm ${id} has just been raised anew. Look at it again.`);
      return { ...alarm, acknowledgedBy: acknowledged.by, acknowledged: new Date(acknowledged.wallMs) };
    },
    close: () => session.close(),
  };
}

function describe(alarm: ListedAlarm, zone: string | undefined): string {
  // A date that has crossed the socket of the service is text.
  const time = (date: Date): string =>
    DateTime.fromJSDate(new Date(date), { zone }).toFormat('yyyy-MM-dd HH:mm');
  const facts = [
    `raised ${time(alarm.raised)}`,
    alarm.cleared ? `cleared ${time(alarm.cleared)}` : 'still on',
    alarm.acknowledged
      ? `acknowledged by ${alarm.acknowledgedBy} ${time(alarm.acknowledged)}`
      : 'NOT ACKNOWLEDGED',
  ];
  // Other machines wrote this text, and it must not drive the terminal.
  return [`${alarm.id}: ${facts.join(', ')}`, `  ${alarm.message}`].map(printable).join('\n');
}
