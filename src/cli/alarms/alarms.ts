import { userInfo } from 'node:os';
import { dirname } from 'node:path';
import { DateTime } from 'luxon';
import { InputError } from '../../common/errors.ts';
import { silentLog } from '../../common/log.ts';
import { readSite } from '../../config/read-site.ts';
import { alarmBoard, keyOf, type PostedAlarm } from '../../postgres/alarm-board.ts';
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

interface ListedAlarm {
  id: string;
  gateway: string;
  room: string;
  code: string;
  message: string;
  raised: Date;
  cleared: Date | null;
  acknowledgedBy: string | null;
  acknowledged: Date | null;
}

const SELECT = `
  SELECT id, gateway, room, code, message, raised_at AS raised, cleared_at AS cleared,
         acknowledged_by AS "acknowledgedBy", acknowledged_at AS acknowledged
  FROM casement.alarms`;

export function listAlarms(options: Options): Promise<void> {
  return withSession(options, async ({ database }, zone) => {
    const alarms = await database.query<ListedAlarm>(
      `${SELECT} ORDER BY cleared_at IS NOT NULL, acknowledged_at IS NOT NULL, raised_at DESC, id`,
    );
    if (options.json) printJson({ alarms });
    else console.log(alarms.map((alarm) => describe(alarm, zone)).join('\n') || 'No alarms.');
  });
}

export async function acknowledgeAlarm(id: string, options: Options): Promise<void> {
  const by = options.by ?? process.env.SUDO_USER ?? userInfo().username;
  if (!/^(?!\s)\P{Cc}{1,64}$/u.test(by)) throw new InputError('--by needs a name of up to 64 characters.');
  await withSession(options, async (session, zone) => {
    const [alarm] = await session.database.query<ListedAlarm>(`${SELECT} WHERE id = $1`, [id]);
    const board = alarm && (await new SharedPopulation(session, alarmBoard).get(alarm.gateway));
    const find = (): PostedAlarm | undefined =>
      board?.state.find((each) => alarm && keyOf(each) === keyOf(alarm));
    const spell = find();
    if (!alarm || !board || !spell)
      throw new InputError(`There is no alarm ${id}. "casement alarms" lists them.`);
    const { room, code, raisedMs } = spell;
    const wallMs = clock.wallMs();
    await board.send({ type: 'acknowledge', room, code, raisedMs, by, wallMs });
    // One that had cleared is now off the board. Somebody else may have been first.
    const posted = find();
    const acknowledged = posted ? posted.acknowledged : { by, wallMs };
    if (!acknowledged) throw new Error(`Alarm ${id} has just been raised anew. Look at it again.`);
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
