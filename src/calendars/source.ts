import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { unescape as decodePercents } from 'node:querystring';
import { codeOf, InputError } from '../common/errors.ts';
import { runOnThread } from '../common/on-thread.ts';
import { readAtMost } from '../common/read-at-most.ts';
import { readFailureOf } from '../common/text-file.ts';
import type { CalendarSource } from '../config/calendar-sources.ts';
import type { TimeRange } from '../history/read-history.ts';
import type { CalendarTrouble } from '../language/english-alarms.ts';
import { type Clock, DAY_MS, SECOND_MS } from '../time/clock.ts';
import type { CalendarReading } from './icalendar.ts';

const MAX_CALENDAR_MB = 20;
export const MAX_CALENDAR_BYTES = MAX_CALENDAR_MB * 1024 * 1024;
/** A copy serves for this long if no newer one comes. */
export const DAYS_AHEAD = 120;
/** A night's event may have begun yesterday, in any zone. */
const DAYS_BACK = 2;
const TIMEOUT_SECONDS = 15;

export interface CalendarJob {
  bytes: Uint8Array;
  siteZone: string | undefined;
  range: TimeRange;
}

/** Its message quotes neither an address nor a server, since either could show the secret. */
export class CalendarError extends InputError {
  constructor(
    readonly trouble: CalendarTrouble,
    message: string,
  ) {
    super(message);
  }
}

/** The time for which a calendar is read. It moves once a day. */
export function rangeAround(wallMs: number): TimeRange {
  const dayMs = Math.floor(wallMs / DAY_MS) * DAY_MS;
  return { fromWallMs: dayMs - DAYS_BACK * DAY_MS, toWallMs: dayMs + (DAYS_AHEAD + 1) * DAY_MS };
}

/** This is `ICalendar.read` for a running service, which then neither waits for ical.js nor holds it. */
export function readOnThread(job: CalendarJob): Promise<CalendarReading> {
  return runOnThread('Reading it', '#calendar-worker', job);
}

export function bytesOf(
  { file, url }: CalendarSource,
  clock: Clock,
  abort = new AbortController(),
): Promise<Buffer> {
  return file === undefined ? download(url as string, clock, abort) : bytesOfFile(file);
}

export async function bytesOfFile(path: string): Promise<Buffer> {
  try {
    // Opening a pipe would never end.
    if (!(await stat(path)).isFile()) throw new Error('it is not a file');
    return await gather(createReadStream(path));
  } catch (error) {
    if (error instanceof CalendarError) throw error;
    throw new CalendarError('unreadable', `Cannot read ${path}: ${readFailureOf(error)}.`);
  }
}

async function download(address: string, clock: Clock, abort: AbortController): Promise<Buffer> {
  const timer = clock.after(TIMEOUT_SECONDS * SECOND_MS, () => abort.abort());
  try {
    const url = new URL(address.trim().replace(/^webcals?:/i, 'https:'));
    const headers = { 'User-Agent': 'casement', Accept: 'text/calendar, */*', ...takeLogin(url) };
    const { ok, status, body } = await fetch(url, { headers, signal: abort.signal });
    if (ok) return await gather(body ?? []);
    const trouble = status < 500 && status !== 408 && status !== 429 ? 'refused' : 'unreachable';
    throw new CalendarError(trouble, `Its server answers with status ${status}.`);
  } catch (error) {
    if (error instanceof CalendarError) throw error;
    const message = abort.signal.aborted
      ? `Its server gave no full answer in ${TIMEOUT_SECONDS} s.`
      : `Its server cannot be reached (${codeOf((error as Error).cause) ?? 'no link'}).`;
    throw new CalendarError('unreachable', message);
  } finally {
    timer.cancel();
    // This frees the socket of an answer that was not read.
    abort.abort();
  }
}

/** Moves a login from an address, where `fetch` refuses it, into a header. */
function takeLogin(url: URL): Record<string, string> {
  if (url.username + url.password === '') return {};
  const login = decodePercents(`${url.username}:${url.password}`);
  Object.assign(url, { username: '', password: '' });
  return { Authorization: `Basic ${Buffer.from(login).toString('base64')}` };
}

async function gather(stream: AsyncIterable<Uint8Array> | Uint8Array[]): Promise<Buffer> {
  const bytes = await readAtMost(stream, MAX_CALENDAR_BYTES);
  if (!bytes) throw new CalendarError('unusable', `It is over ${MAX_CALENDAR_MB} MB.`);
  return bytes;
}
