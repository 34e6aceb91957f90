import { Hono } from 'hono';
import { InputError, messageOf } from '../common/errors.ts';
import { suggest } from '../common/options.ts';
import { refusals } from '../language/render.ts';
import type { RoomPlan } from '../reports/room-plan.ts';
import { logRefusal } from '../room/command-log.ts';
import { SECOND_MS } from '../time/clock.ts';
import type { Access } from './access.ts';
import { alarmRoutes } from './alarm-routes.ts';
import type { DetailsAnswer } from './answers.ts';
import { editingRoutes } from './editing/routes.ts';
import { engines } from './engines.ts';
import type { Downloads } from './evidence/downloads.ts';
import { evidenceRoutes } from './evidence/routes.ts';
import { heldPlans } from './held-plans.ts';
import { HttpError, JSON_TYPE, readJson, typed, type WebContext, type WebEnv } from './http.ts';
import type { LastActivity, WebParts } from './listener.ts';
import { metrics } from './metrics.ts';
import { boundedQueue } from './pace.ts';
import type { ReaderThread } from './reader-thread.ts';
import { LiveRooms, STALE_MS } from './rooms.ts';
import { SPANS, type Span } from './spans.ts';

const MAX_WAITING_FOR_HISTORY = 16;
const METRICS_TYPE = 'text/plain; version=0.0.4';
const ISO_TIME = /^2\d{3}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

/** Lists all that can be asked, by path. Locks, jogs and calibration are left out: they need someone on the spot. */
export function apiRoutes(
  parts: WebParts,
  activity: LastActivity,
  access: Access,
  reader: ReaderThread,
  downloads: Downloads,
): Hono<WebEnv> {
  const { gateway, source } = parts;
  const rooms = new LiveRooms(parts);
  // With one reader at a time, a commit never waits behind more than one page of history.
  const inTurn = boundedQueue(MAX_WAITING_FOR_HISTORY, () => refusals().historyBusy());
  const isControlling = (): boolean => source.clock.monotonicMs() - activity.roundAtMs < STALE_MS;
  const viewer = access.require('view');

  /** The room is named in the query, since a browser would fold a room named ".." out of a path. */
  function roomIn(c: WebContext): string {
    const name = c.req.query('room');
    if (name === undefined) throw new InputError('Name the room, as in ?room=b12.');
    try {
      gateway.room(name);
      return name;
    } catch (error) {
      throw new HttpError(404, messageOf(error));
    }
  }

  function health(c: WebContext): Response {
    const checks = { control: isControlling(), storage: gateway.store.fault === undefined };
    const ok = checks.control && checks.storage;
    return c.json({ ok, ...checks }, ok ? 200 : 503);
  }

  async function signIn(c: WebContext): Promise<Response> {
    const { password } = Object(await readJson(c));
    if (typeof password !== 'string') throw new InputError('Send {"password":"…"}.');
    return c.json(access.signIn(c.env.incoming, password));
  }

  async function listRooms(c: WebContext): Promise<Response> {
    const names = c.req.query('room') === undefined ? gateway.roomNames : [roomIn(c)];
    return typed(
      c,
      JSON_TYPE,
      await rooms.toJson(names, access.rightOf(c.env.incoming), access.takesCommands),
    );
  }

  function details(c: WebContext): Response {
    const { learned, guesses, sensorGroup } = gateway.room(roomIn(c));
    return c.json({ learned, guesses, sensors: sensorGroup.report() } satisfies DetailsAnswer);
  }

  async function chart(c: WebContext): Promise<Response> {
    const { site, roomNames } = gateway;
    const room = roomIn(c);
    const span = c.req.query('span') ?? 'day';
    if (!Object.hasOwn(SPANS, span))
      throw new InputError(`"span" is not known. ${suggest(span, Object.keys(SPANS))}`);
    if (c.req.query('at') !== undefined && c.req.query('to') !== undefined)
      throw new InputError('Give "at" or "to", and not both.');
    const { plans, calendarCells } = heldPlans(site, source, room);
    const request = {
      room,
      span: span as Span,
      toWallMs: timeIn(c, 'to') ?? source.clock.wallMs() + 1,
      atWallMs: timeIn(c, 'at'),
      plan: plans[0] as RoomPlan,
      calendarCells,
      timezone: rooms.timezone,
      cycleMs: Math.round(site.cycleSeconds * SECOND_MS),
      roomCount: roomNames.length,
    };
    return typed(c, JSON_TYPE, await inTurn(() => reader.run('chart', request)));
  }

  async function why(c: WebContext): Promise<Response> {
    const [room, atWallMs] = [roomIn(c), timeIn(c, 'at')];
    return c.json(await inTurn(() => rooms.why(room, atWallMs)));
  }

  /** Logs a command that is turned down before the gateway sees it. */
  async function readCommand(
    c: WebContext,
    target: string,
    check?: () => unknown,
  ): Promise<[unknown, string]> {
    // The address is gone once the sender hangs up, so it is read first.
    const source = `the web page at ${c.env.incoming.socket.remoteAddress}`;
    try {
      access.check(c.env.incoming, 'control');
      check?.();
      return [await readJson(c), source];
    } catch (error) {
      logRefusal(parts.log, { target, source }, messageOf(error));
      throw error;
    }
  }

  async function command(c: WebContext): Promise<Response> {
    const room = c.req.query('room') ?? 'no room';
    const answer = await gateway.commandFromJson(room, ...(await readCommand(c, room, () => roomIn(c))));
    return c.json({ ok: true, ...answer, room: rooms.describe(room) });
  }

  async function commandGroup(c: WebContext): Promise<Response> {
    const group = c.req.query('group');
    // A misspelt key must not turn a command for one wing into one for the whole building.
    const check = (): void => {
      if (Object.keys(c.req.query()).some((key) => key !== 'group'))
        throw new InputError('Name the group, as in ?group=East, or give no query for the whole building.');
    };
    const sent = await readCommand(c, group ?? 'every room', check);
    return c.json({ ok: true, ...(await gateway.commandGroupFromJson(group, ...sent)) });
  }

  async function signOut(c: WebContext): Promise<Response> {
    await access.signOut(c.env.incoming);
    return c.json({ ok: true });
  }

  return new Hono<WebEnv>()
    .get('/healthz', health)
    .get('/metrics', viewer, async (c) => typed(c, METRICS_TYPE, await metrics(parts, isControlling())))
    .post('/api/session', signIn)
    .post('/api/sign-out', signOut)
    .get('/api/rooms', viewer, listRooms)
    .get('/api/details', viewer, details)
    .get('/api/chart', viewer, chart)
    .get('/api/why', viewer, why)
    .get('/api/engines', viewer, (c) => c.json(engines(parts, activity, roomIn(c))))
    .post('/api/command', command)
    .post('/api/group-command', commandGroup)
    .route('/', editingRoutes(parts, access))
    .route('/', evidenceRoutes(parts, { access, rooms, reader, inTurn, downloads }))
    .route('/', alarmRoutes(parts, access));
}

function timeIn(c: WebContext, key: string): number | undefined {
  const text = c.req.query(key);
  if (text === undefined) return undefined;
  const wallMs = ISO_TIME.test(text) ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(wallMs)) throw new InputError(`"${key}" must be a time such as 2027-01-11T08:00:00Z.`);
  return wallMs;
}
