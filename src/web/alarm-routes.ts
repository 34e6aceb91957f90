import type { IncomingMessage } from 'node:http';
import { checkedName, type ListedAlarm } from '../alarms/board.ts';
import { listCurrent, listHistory } from '../alarms/history.ts';
import { InputError } from '../common/errors.ts';
import type { Access } from './access.ts';
import { HttpError, type HttpReply, json, readJson } from './http.ts';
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

type Answer = (request: IncomingMessage) => Promise<HttpReply>;

export function alarmRoutes(
  { gateway, alarms, requests }: WebParts,
  access: Access,
): [string, { method: 'GET' | 'POST'; answer: Answer }][] {
  async function list(request: IncomingMessage): Promise<HttpReply> {
    access.rightOf(request);
    const { rooms, alerts = {} } = gateway.site;
    const all = [listCurrent(alarms.saved), listHistory(alarms.saved).filter(({ cleared }) => cleared)];
    const [current = [], history = []] = all.map((each) => each.slice(0, MAX_LISTED));
    return json({
      current,
      history,
      leftOut: all.flat().length - current.length - history.length,
      labels: Object.fromEntries([...current, ...history].map(({ room }) => [room, rooms[room]?.label])),
      channels: Object.keys(alerts),
    } satisfies AlarmsAnswer);
  }

  async function bodyOf(request: IncomingMessage): Promise<Record<string, unknown>> {
    if (access.rightOf(request) === 'view') throw new HttpError(403, 'This needs the control password.');
    return Object(await readJson(request));
  }

  async function acknowledge(request: IncomingMessage): Promise<HttpReply> {
    const { id, by = 'the web page' } = await bodyOf(request);
    if (typeof id !== 'string') throw new InputError('Send {"id":"east-wing/b12/frost"}.');
    return json(await alarms.acknowledge(id, checkedName(by, '"by"')));
  }

  async function test(request: IncomingMessage): Promise<HttpReply> {
    const { channel } = await bodyOf(request);
    return json({ channels: await requests.answer({ kind: 'test-alerts', channel }) });
  }

  return [
    ['/api/alarms', { method: 'GET', answer: list }],
    ['/api/acknowledge', { method: 'POST', answer: acknowledge }],
    ['/api/test-alerts', { method: 'POST', answer: test }],
  ];
}
