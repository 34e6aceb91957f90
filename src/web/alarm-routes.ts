import { Hono } from 'hono';
import * as v from 'valibot';
import { checkedName, type ListedAlarm } from '../alarms/board.ts';
import { listCurrent, listHistory } from '../alarms/history.ts';
import { InputError } from '../common/errors.ts';
import { shortText } from '../rpc/requests.ts';
import type { Access } from './access.ts';
import { readJson, type WebContext, type WebEnv } from './http.ts';
import type { WebParts } from './listener.ts';
import { takeTurn } from './pace.ts';

/** One cause can fill both lists with every room of a large site. */
const MAX_LISTED = 200;
const MAX_ACKNOWLEDGE_BYTES = 64 * 1024;
/** Each takes a look through the whole history, on control's thread. */
const ACKNOWLEDGED_AT_ONCE = 10;

const alarmIds = v.pipe(v.array(shortText), v.maxLength(MAX_LISTED));

export interface AlarmsAnswer {
  current: ListedAlarm[];
  history: ListedAlarm[];
  /** This is how many did not fit in each list. */
  leftOut: { current: number; history: number };
  labels: Record<string, string | undefined>;
  /** Only the names, since all else about a channel may be secret. */
  channels: string[];
}

export function alarmRoutes({ gateway, alarms, requests }: WebParts, access: Access): Hono<WebEnv> {
  function list(c: WebContext): Response {
    const { rooms, alerts = {} } = gateway.site;
    const { saved } = alarms;
    const pressing = listCurrent(saved);
    const current = pressing.slice(0, MAX_LISTED);
    const past = saved.episodes.filter(({ clearedMs }) => clearedMs !== null);
    const history = listHistory({ ...saved, episodes: past.slice(-MAX_LISTED) });
    return c.json({
      current,
      history,
      leftOut: { current: pressing.length - current.length, history: past.length - history.length },
      labels: Object.fromEntries([...current, ...history].map(({ room }) => [room, rooms[room]?.label])),
      channels: Object.keys(alerts),
    } satisfies AlarmsAnswer);
  }

  async function acknowledge(c: WebContext): Promise<Response> {
    const { id, ids, by = 'the web page' } = Object(await readJson(c, MAX_ACKNOWLEDGE_BYTES));
    const name = checkedName(by, '"by"');
    if (v.is(shortText, id)) return c.json(await alarms.acknowledge(id, name));
    if (v.is(alarmIds, ids)) return c.json({ alarms: await acknowledgeEach(ids, name) });
    throw new InputError(`Send {"id":"east-wing/b12/frost"}, or a list of up to ${MAX_LISTED} "ids".`);
  }

  /** Each commit writes the whole history, so several share one. An alarm that has gone meanwhile is passed over. */
  async function acknowledgeEach(ids: string[], by: string): Promise<ListedAlarm[]> {
    const acknowledged: ListedAlarm[] = [];
    for (let start = 0; start < ids.length; start += ACKNOWLEDGED_AT_ONCE) {
      const some = ids.slice(start, start + ACKNOWLEDGED_AT_ONCE);
      for (const result of await Promise.allSettled(some.map((id) => alarms.acknowledge(id, by)))) {
        if (result.status === 'fulfilled') acknowledged.push(result.value);
        else if (!(result.reason instanceof InputError)) throw result.reason;
      }
      await takeTurn();
    }
    return acknowledged;
  }

  async function test(c: WebContext): Promise<Response> {
    const { channel } = Object(await readJson(c));
    return c.json({ channels: await requests.answer({ kind: 'test-alerts', channel }) });
  }

  return new Hono<WebEnv>()
    .get('/api/alarms', access.require('view'), list)
    .post('/api/acknowledge', access.require('control'), acknowledge)
    .post('/api/test-alerts', access.require('control'), test);
}
