import { userInfo } from 'node:os';
import { dirname } from 'node:path';
import { DateTime } from 'luxon';
import { acknowledge, alarmBoard } from '../../alarms/board.ts';
import { InputError } from '../../common/errors.ts';
import { silentLog } from '../../common/log.ts';
import { readSite } from '../../config/read-site.ts';
import { fetchAlarms, type ListedAlarm } from '../../postgres/alarms.ts';
import { openFleetSession } from '../../postgres/link.ts';
import { resolveAddress } from '../../store/postgres/address.ts';
import type { PostgresSession } from '../../store/postgres/session.ts';
import { SharedPopulation } from '../../store/postgres/shared-population.ts';
import { realClock as clock } from '../../time/real-clock.ts';
import { printJson } from '../terminal.ts';

interface Options {
  config: string;
  json?: boolean;
  by?: string;
}

export function listAlarms(options: Options): Promise<void> {
  return withSession(options, async ({ database }, zone) => {
    const alarms = await fetchAlarms(database);
    if (options.json) printJson({ alarms });
    else console.log(alarms.map((alarm) => describe(alarm, zone)).join('\n') || 'No alarms.');
  });
}

export async function acknowledgeAlarm(id: string, options: Options): Promise<void> {
  const by = options.by ?? process.env.SUDO_USER ?? userInfo().username;
  if (!/^(?!\s)\P{Cc}{1,64}$/u.test(by)) throw new InputError('--by needs a name of up to 64 characters.');
  await withSession(options, async (session, zone) => {
    const [alarm] = await fetchAlarms(session.database, id);
    const board = alarm && (await new SharedPopulation(session, alarmBoard).get(alarm.gateway));
    const acknowledged = board
      ? await acknowledge(board, alarm, { by, wallMs: clock.wallMs() })
      : 'not-found';
    if (!alarm || acknowledged === 'not-found')
      throw new InputError(`There is no alarm ${id}. "casement alarms" lists them.`);
    if (acknowledged === 'raised-anew')
      throw new Error(`Alarm ${id} has just been raised anew. Look at it again.`);
    const result = { ...alarm, acknowledgedBy: acknowledged.by, acknowledged: new Date(acknowledged.wallMs) };
    if (options.json) printJson(result);
    else console.log(describe(result, zone));
  });
}

async function withSession(
  { config }: Options,
  work: (session: PostgresSession, zone: string | undefined) => Promise<void>,
): Promise<void> {
  const { postgres, timezone } = readSite(config);
  if (!postgres)
    throw new InputError(
      `${config} has no "postgres". For this gateway's own alarms, use "casement status".`,
    );
  const session = openFleetSession(
    await resolveAddress(postgres, dirname(config), process.env),
    clock,
    silentLog,
  );
  try {
    await work(session, timezone);
  } finally {
    await session.close();
  }
}

function describe(alarm: ListedAlarm, zone: string | undefined): string {
  const time = (date: Date): string => DateTime.fromJSDate(date, { zone }).toFormat('yyyy-MM-dd HH:mm');
  const facts = [
    `raised ${time(alarm.raised)}`,
    alarm.cleared ? `cleared ${time(alarm.cleared)}` : 'still on',
    alarm.acknowledged
      ? `acknowledged by ${alarm.acknowledgedBy} ${time(alarm.acknowledged)}`
      : 'NOT ACKNOWLEDGED',
  ];
  // Other machines wrote this text, and it must not drive the terminal.
  return [`${alarm.id}: ${facts.join(', ')}`, `  ${alarm.message}`]
    .map((line) => line.replace(/\p{Cc}/gu, ' '))
    .join('\n');
}
