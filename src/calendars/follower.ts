import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { oneAtATime } from '../common/one-at-a-time.ts';
import type { CalendarSource } from '../config/calendar-sources.ts';
import type { Site } from '../config/site.ts';
import type { Occurrence } from '../control/calendar-options.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { CALENDAR_PREFIX } from '../history/query-source.ts';
import { alarm } from '../language/codes.ts';
import type { CalendarStatus } from '../room/held-calendars.ts';
import type { Cell } from '../store/store.ts';
import { type Backoff, backoffMs } from '../time/backoff.ts';
import { type Clock, DAY_MS, MINUTE_MS, type Timer } from '../time/clock.ts';
import { calendarKey, replaceCopy, type SavedCopy } from './saved.ts';
import { bytesOf, CalendarError, rangeAround, readOnThread } from './source.ts';

const LOOK_AT_FILE_EVERY_MS = MINUTE_MS;
const FETCH_EVERY_MS = 15 * MINUTE_MS;
const RETRIES: Backoff = { firstMs: MINUTE_MS, maxMs: FETCH_EVERY_MS };
/** Few bookings are made at a day's notice, so a shorter outage is not worth anyone's attention. */
const STALE_AFTER_MS = DAY_MS;
/** A site's calendars share the second number. One that has more keeps its nearest, and is read again each day. */
const MAX_OCCURRENCES = 10_000;
const MAX_SITE_OCCURRENCES = 200_000;

interface FollowerParts {
  gateway: Gateway;
  clock: Clock;
  log: Log;
}

/** Calendars take turns, even across a reload, so that their memory does not add up. No file waits for a server. */
const TURNS = { file: oneAtATime(), url: oneAtATime() };

/** Follows a site's calendars for as long as the service runs. Returns a function that stops it. */
export function followCalendars({ calendars = {}, timezone }: Site, parts: FollowerParts): () => void {
  const { store, building } = parts.gateway;
  for (const key of store.keys(CALENDAR_PREFIX)) {
    const [, name = '', part] = key.split('/');
    if (Object.hasOwn(calendars, name)) continue;
    if (part === 'copy') replaceCopy(store, name, parts.clock.wallMs());
    if (part === 'status') store.cell(key).delete();
  }
  const sources = Object.entries(calendars);
  const maxOccurrences = Math.min(MAX_OCCURRENCES, Math.floor(MAX_SITE_OCCURRENCES / sources.length));
  const followers = sources.map(
    ([name, source]) => new Follower(name, source, { ...parts, timezone, maxOccurrences }),
  );
  return () => {
    for (const follower of followers) follower.close();
    building.calendars.clear();
  };
}

/** Keeps one calendar's last good copy in force through outages and restarts, and tells when it is stale. */
class Follower {
  private readonly copy: Cell<SavedCopy>;
  private readonly status: Cell<CalendarStatus>;
  private readonly sourceId: string;
  private timer: Timer;
  private abort: AbortController | undefined;
  /** It stands for the file and the day that were last read. */
  private fileVersion: string | undefined;
  private failures = 0;
  private isClosed = false;

  constructor(
    private readonly name: string,
    private readonly source: CalendarSource,
    private readonly parts: FollowerParts & { timezone: string | undefined; maxOccurrences: number },
  ) {
    const { store } = parts.gateway;
    this.copy = store.cell(calendarKey(name, 'copy'));
    this.status = store.cell(calendarKey(name, 'status'));
    this.sourceId = createHash('sha256')
      .update(`${source.file ?? source.url}`)
      .digest('base64url');
    this.publish();
    this.timer = parts.clock.after(0, () => void this.look());
  }

  close(): void {
    this.isClosed = true;
    this.timer.cancel();
    this.abort?.abort();
  }

  private async look(): Promise<void> {
    const { file } = this.source;
    const { clock } = this.parts;
    const version = file === undefined ? undefined : await this.versionOf(file);
    const inTurn = TURNS[file === undefined ? 'url' : 'file'];
    if (version === undefined || version !== this.fileVersion) await inTurn(() => this.refresh());
    if (this.isClosed) return;
    this.fileVersion = version;
    if (this.publish()) this.parts.gateway.decideSoon(this.source.rooms);
    const fetchAfterMs = this.failures > 0 ? backoffMs(this.failures, RETRIES) : FETCH_EVERY_MS;
    this.timer = clock.after(
      file === undefined ? fetchAfterMs : LOOK_AT_FILE_EVERY_MS,
      () => void this.look(),
    );
  }

  private async versionOf(file: string): Promise<string | undefined> {
    const stats = await stat(file).catch(() => undefined);
    const { clock, gateway } = this.parts;
    return (
      stats &&
      [
        stats.ino,
        stats.size,
        stats.ctimeMs,
        rangeAround(clock.wallMs()).fromWallMs,
        gateway.store.hasLoaded,
      ].join()
    );
  }

  private async refresh(): Promise<void> {
    if (this.isClosed) return;
    const { clock, timezone, maxOccurrences } = this.parts;
    try {
      this.abort = new AbortController();
      const bytes = await bytesOf(this.source, clock, this.abort);
      const range = rangeAround(clock.wallMs());
      const { occurrences, faults } = await readOnThread({ bytes, siteZone: timezone, range });
      if (this.isClosed) return;
      this.failures = 0;
      this.adopt(occurrences.slice(0, maxOccurrences));
      this.report(clock.wallMs(), faults[0] === undefined ? null : { trouble: 'partial', fault: faults[0] });
    } catch (error) {
      if (this.isClosed) return;
      this.failures += 1;
      // The copy of another source has served so far, which spared the rooms a gap.
      const isOwn = this.copy.get()?.source === this.sourceId;
      if (!isOwn) this.adopt(undefined);
      const trouble = error instanceof CalendarError ? error.trouble : 'unusable';
      this.report(isOwn ? (this.status.get()?.readWallMs ?? null) : null, {
        trouble,
        fault: messageOf(error),
      });
    }
  }

  private adopt(occurrences: Occurrence[] | undefined): void {
    const { gateway, clock } = this.parts;
    const next = occurrences && { source: this.sourceId, occurrences };
    const old = this.copy.get();
    if (old?.source === next?.source && isDeepStrictEqual(old?.occurrences, occurrences)) return;
    replaceCopy(gateway.store, this.name, clock.wallMs(), next);
    gateway.store.commitSoon();
  }

  /** Only a change of trouble is logged, since an outage may last for weeks. */
  private report(readWallMs: number | null, failure: CalendarStatus['failure']): void {
    const { name, parts } = this;
    const before = this.status.get()?.failure;
    this.status.set({ readWallMs, failure });
    if (failure && failure.trouble !== before?.trouble) parts.log.warn(`Calendar ${name}: ${failure.fault}`);
    if (before && !failure) parts.log.info(`Calendar ${name} can be read again.`);
  }

  /** Gives the rooms the copy and any alarm, and says whether either is new to them. */
  private publish(): boolean {
    const { name, source, parts } = this;
    const { gateway, clock } = parts;
    const status = this.status.get() ?? { readWallMs: null, failure: null };
    const { readWallMs, failure } = status;
    const hasCopy = readWallMs !== null;
    // Only an address may well mend by itself.
    const canWait = source.url !== undefined && hasCopy && failure?.trouble !== 'partial';
    const isStale = failure && !(canWait && Math.abs(clock.wallMs() - readWallMs) < STALE_AFTER_MS);
    const warning = isStale ? alarm('calendar-stale', name, failure.trouble, hasCopy) : undefined;
    return gateway.building.calendars.set(name, {
      occurrences: this.copy.get()?.occurrences,
      status,
      warning,
    });
  }
}
