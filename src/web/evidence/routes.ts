import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Hono } from 'hono';
import { InputError } from '../../common/errors.ts';
import { gatewayName } from '../../config/site.ts';
import type { TimeRange } from '../../history/read-history.ts';
import { refusals } from '../../language/render.ts';
import { DAY_MS, SECOND_MS } from '../../time/clock.ts';
import { Zone } from '../../time/zone.ts';
import type { Access } from '../access.ts';
import type { DownloadAnswer } from '../answers.ts';
import { heldPlans } from '../held-plans.ts';
import { HttpError, JSON_TYPE, readJson, typed, type WebContext, type WebEnv } from '../http.ts';
import type { WebParts } from '../listener.ts';
import type { Queue } from '../pace.ts';
import type { ReaderThread } from '../reader-thread.ts';
import type { LiveRooms } from '../rooms.ts';
import { daysBetween, midnightOf } from '../spans.ts';
import type { Downloads } from './downloads.ts';
import { prepareBackup, prepareText } from './prepare.ts';

/** This is two hundred rooms for a year, and more. */
const MAX_ROOM_DAYS = 100_000;
const MAX_DAYS = 3660;
/** A spreadsheet holds no more. */
const MAX_READINGS = 1_048_575;

interface Shared {
  access: Access;
  rooms: LiveRooms;
  reader: ReaderThread;
  inTurn: Queue;
  downloads: Downloads;
}

export function evidenceRoutes(
  parts: WebParts,
  { access, rooms, reader, inTurn, downloads }: Shared,
): Hono<WebEnv> {
  const { gateway, source } = parts;

  /** Both dates count, as the site's calendar has them. Time still to come is left out. */
  function rangeOf(from: unknown, to: unknown, roomCount: number): TimeRange {
    const [firstMs, lastMs] = [checkedMidnightOf(from, 'from'), checkedMidnightOf(to, 'to')];
    if (firstMs > lastMs) throw new InputError(refusals().backwardPeriod());
    const { fromWallMs, toWallMs } = daysBetween(firstMs, lastMs, new Zone(rooms.timezone));
    const endMs = Math.min(toWallMs, source.clock.wallMs() + 1);
    const maxDays = Math.min(MAX_DAYS, Math.floor(MAX_ROOM_DAYS / roomCount));
    if (endMs - fromWallMs > maxDays * DAY_MS) throw new InputError(refusals().longPeriod(maxDays));
    return { fromWallMs, toWallMs: Math.max(fromWallMs, endMs) };
  }

  async function ranking(c: WebContext): Promise<Response> {
    const { site, roomNames } = gateway;
    const request = {
      ...rangeOf(c.req.query('from'), c.req.query('to'), roomNames.length),
      timezone: rooms.timezone,
      cycleMs: site.cycleSeconds * SECOND_MS,
      ...heldPlans(site, source),
    };
    return typed(c, JSON_TYPE, await inTurn(() => reader.run('ranking', request)));
  }

  async function startFile(c: WebContext): Promise<Response> {
    const { kind, from, to, room, standard = 'en16798' } = Object(await readJson(c));
    if (!['report', 'summary', 'readings'].includes(kind))
      throw new InputError('"kind" must be "report", "summary" or "readings".');
    if (room !== undefined && typeof room !== 'string') throw new InputError('"room" must be text.');
    if (typeof standard !== 'string') throw new InputError('"standard" must be text.');
    if (room !== undefined) gateway.room(room);
    const { site } = gateway;
    const held = heldPlans(site, source, room);
    const roomCount = room === undefined ? gateway.roomNames.length : 1;
    const range = rangeOf(from, to, roomCount);
    const cycleMs = site.cycleSeconds * SECOND_MS;
    if (kind === 'readings' && (roomCount * (range.toWallMs - range.fromWallMs)) / cycleMs > MAX_READINGS)
      throw new InputError(refusals().tooManyReadings());
    const nowWallMs = source.clock.wallMs();
    const request = {
      ...range,
      kind,
      room,
      standard,
      timezone: rooms.timezone,
      ...held,
      cycleMs,
      nowWallMs,
    };
    const stem = `${room ?? gatewayName(site)} ${kind} ${from} ${to}`;
    return started(
      c,
      downloads.start((dropped) => prepareText(parts, request, stem, dropped)),
    );
  }

  /** A backup shows all the settings, so it is for whoever may edit them. Teachers know the control password. */
  async function startBackup(c: WebContext): Promise<Response> {
    const { incoming } = c.env;
    // The address is gone once the sender hangs up, so it is read first.
    const address = incoming.socket.remoteAddress;
    const { password } = Object(await readJson(c));
    const host = parts.editing;
    if (!host) throw new HttpError(403, 'The demo has nothing to back up.');
    if (typeof password !== 'string') throw new InputError('Send the editing password, as {"password":"…"}.');
    const { checkEditPassword } = await import('../editing/sessions.ts');
    await checkEditPassword(incoming, password, host.dataFolder, access);
    const { siteFile, dataFolder } = host;
    const id = downloads.start((dropped) => prepareBackup({ ...parts, siteFile, dataFolder }, dropped));
    parts.log.info(`A backup was asked for from the web page at ${address}.`);
    return started(c, id);
  }

  function progress(c: WebContext): Response {
    const id = c.req.query('id') ?? '';
    return c.json({ id, ready: downloads.fileOf(id) !== undefined } satisfies DownloadAnswer);
  }

  function send(c: WebContext): Response {
    const file = downloads.fileOf(c.req.query('id') ?? '');
    if (!file) throw new HttpError(409, 'This download is not ready yet.');
    const mustDecode = file.isEncoded && !c.req.header('accept-encoding')?.includes('gzip');
    const headers = {
      'content-type': file.type,
      'content-disposition': `attachment; filename="${file.name
        .normalize('NFD')
        .replace(/\p{M}/gu, '')
        .replace(/[^\w.]+/g, '-')}"`,
      ...(!mustDecode && { 'content-length': String(file.bytes) }),
      ...(!mustDecode && file.isEncoded && { 'content-encoding': 'gzip' }),
    };
    if (c.env.incoming.method === 'HEAD') return c.body(null, 200, headers);
    const body = mustDecode ? file.read().pipe(createGunzip()) : file.read();
    return c.body(Readable.toWeb(body) as ReadableStream, 200, headers);
  }

  return new Hono<WebEnv>()
    .get('/api/ranking', access.require('view'), ranking)
    .post('/api/downloads', access.require('view'), startFile)
    .post('/api/backup', access.require('view'), startBackup)
    .get('/api/downloads', progress)
    .get('/api/download', send);
}

function started(c: WebContext, id: string): Response {
  return c.json({ id, ready: false } satisfies DownloadAnswer, 202);
}

function checkedMidnightOf(date: unknown, key: string): number {
  const localMs = midnightOf(date);
  if (localMs === undefined) throw new InputError(`"${key}" must be a date such as 2027-01-11.`);
  return localMs;
}
