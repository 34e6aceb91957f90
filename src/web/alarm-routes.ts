import { Hono } from 'hono';
import { checkedName, type ListedAlarm } from '../alarms/board.ts';
import { listCurrent, listHistory } from '../alarms/history.ts';
import { InputError } from '../common/errors.ts';
import type { Access } from './access.ts';
import { readJson, type WebContext, type WebEnv } from './http.ts';
import type { WebParts } from './listener.ts';

/** One cause can fill both lists with every room of a large site. */
const MAX_LISTED = 200;

export interface AlarmsAnswer {
  current: ListedAlarm[];
  history: ListedAlarm[];
  /** How many of both lists were left out. */
  leftOut: number;
  labels: Record<string, string | undefined>;
  /** Only the names, since all else about a channel may be secret. */
  channels: string[];
}

export function alarmRoutes({ gateway, alarms, requests }: WebParts, access: Access): Hono<WebEnv> {
  function list(c: WebContext): Response {
    const { rooms, alerts = {} } = gateway.site;
    const all = [listCurrent(alarms.saved), listHistory(alarms.saved).filter(({ cleared }) => cleared)];
    const [current = [], history = []] = all.map((each) => each.slice(0, MAX_LISTED));
    return c.json({
      current,
      history,
      leftOut: all.flat().length - current.length - history.length,
      labels: Object.fromEntries([...current, ...history].map(({ room }) => [room, rooms[room]?.label])),
      channels: Object.keys(alerts),
    } satisfies AlarmsAnswer);
  }

  async function acknowledge(c: WebContext): Promise<Response> {
    const { id, by = 'the web page' } = Object(await readJson(c));
    if (typeof id !== 'string') throw new InputError('Send {"id":"east-wing/b12/frost"}.');
    return c.json(await alarms.acknowledge(id, checkedName(by, '"by"')));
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
