import type { IncomingMessage } from 'node:http';
import { InputError, messageOf } from '../common/errors.ts';
import { suggest } from '../common/options.ts';
import { calendarOf, type RoomOptions } from '../config/site.ts';
import { logRefusal } from '../room/command-log.ts';
import { SECOND_MS } from '../time/clock.ts';
import type { Access } from './access.ts';
import { alarmRoutes } from './alarm-routes.ts';
import type { DetailsAnswer } from './answers.ts';
import type { ChartThread } from './chart-thread.ts';
import { engines } from './engines.ts';
import { HttpError, type HttpReply, JSON_TYPE, json, readJson } from './http.ts';
import type { LastActivity, WebParts } from './listener.ts';
import { metrics } from './metrics.ts';
import { historyQueue } from './pace.ts';
import { LiveRooms, STALE_MS } from './rooms.ts';
import type { AccessLevel } from './settings.ts';
import { SPANS, type Span } from './spans.ts';

const ISO_TIME = /^2\d{3}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

export interface ApiRoute {
  method: 'GET' | 'POST';
  answer(request: IncomingMessage, query: URLSearchParams): HttpReply | Promise<HttpReply>;
}

type View = (query: URLSearchParams, right: AccessLevel) => HttpReply | Promise<HttpReply>;

/** Lists all that can be asked, by path. Locks, jogs and calibration are left out: they need someone on the spot. */
export function routesOf(
  parts: WebParts,
  activity: LastActivity,
  access: Access,
  charts: ChartThread,
): Map<string, ApiRoute> {
  const { gateway, source } = parts;
  const rooms = new LiveRooms(parts);
  const inTurn = historyQueue();
  const isControlling = (): boolean => source.clock.monotonicMs() - activity.roundAtMs < STALE_MS;
  /** Only a client that may look gets an answer. */
  const view = (answer: View): ApiRoute => ({
    method: 'GET',
    answer: (request, query) => answer(query, access.rightOf(request)),
  });

  /** The room is named in the query, since a browser would fold a room named ".." out of a path. */
  function roomIn(query: URLSearchParams): string {
    const name = query.get('room');
    if (name === null) throw new InputError('Name the room, as in ?room=b12.');
    try {
      gateway.room(name);
      return name;
    } catch (error) {
      throw new HttpError(404, messageOf(error));
    }
  }

  function health(): HttpReply {
    const checks = { control: isControlling(), storage: gateway.store.fault === undefined };
    const ok = checks.control && checks.storage;
    return json({ ok, ...checks }, ok ? 200 : 503);
  }

  async function signIn(request: IncomingMessage): Promise<HttpReply> {
    const password = ((await readJson(request)) as { password?: unknown } | null)?.password;
    if (typeof password !== 'string') throw new InputError('Send {"password":"…"}.');
    return json(access.signIn(request, password));
  }

  async function listRooms(query: URLSearchParams, right: AccessLevel): Promise<HttpReply> {
    const names = query.has('room') ? [roomIn(query)] : gateway.roomNames;
    return { type: JSON_TYPE, body: await rooms.toJson(names, right) };
  }

  function details(query: URLSearchParams): HttpReply {
    const { learned, sensorGroup } = gateway.room(roomIn(query));
    return json({ learned, sensors: sensorGroup.report() } satisfies DetailsAnswer);
  }

  async function chart(query: URLSearchParams): Promise<HttpReply> {
    const { site, roomNames } = gateway;
    const room = roomIn(query);
    const span = query.get('span') ?? 'day';
    if (!Object.hasOwn(SPANS, span))
      throw new InputError(`"span" is not known. ${suggest(span, Object.keys(SPANS))}`);
    const request = {
      room,
      span: span as Span,
      toWallMs: timeIn(query, 'to') ?? source.clock.wallMs() + 1,
      calendar: calendarOf(site, site.rooms[room] as RoomOptions),
      timezone: rooms.timezone,
      cycleMs: Math.round(site.cycleSeconds * SECOND_MS),
      roomCount: roomNames.length,
    };
    return { type: JSON_TYPE, body: await inTurn(() => charts.draw(request)) };
  }

  async function why(query: URLSearchParams): Promise<HttpReply> {
    const [room, atWallMs] = [roomIn(query), timeIn(query, 'at')];
    return json(await inTurn(() => rooms.why(room, atWallMs)));
  }

  async function command(request: IncomingMessage, query: URLSearchParams): Promise<HttpReply> {
    // The address is gone once the sender hangs up, so it is read first.
    const source = `the web page at ${request.socket.remoteAddress}`;
    let room: string;
    let sent: unknown;
    try {
      if (access.rightOf(request) !== 'control')
        throw new HttpError(403, 'Commands need the control password.');
      room = roomIn(query);
      sent = await readJson(request);
    } catch (error) {
      logRefusal(parts.log, { target: query.get('room') ?? 'no room', source }, messageOf(error));
      throw error;
    }
    const answer = await gateway.commandFromJson(room, sent, source);
    return json({ ok: true, ...answer, room: rooms.describe(room) });
  }

  return new Map<string, ApiRoute>([
    ['/healthz', { method: 'GET', answer: health }],
    ['/metrics', view(() => metrics(parts, isControlling()))],
    ['/api/session', { method: 'POST', answer: signIn }],
    ['/api/rooms', view(listRooms)],
    ['/api/details', view(details)],
    ['/api/chart', view(chart)],
    ['/api/why', view(why)],
    ['/api/engines', view((query) => json(engines(parts, activity, roomIn(query))))],
    ['/api/command', { method: 'POST', answer: command }],
    ...alarmRoutes(parts, access),
  ]);
}

function timeIn(query: URLSearchParams, key: string): number | undefined {
  const text = query.get(key);
  if (text === null) return undefined;
  const wallMs = ISO_TIME.test(text) ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(wallMs)) throw new InputError(`"${key}" must be a time such as 2027-01-11T08:00:00Z.`);
  return wallMs;
}
