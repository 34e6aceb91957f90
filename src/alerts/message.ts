import { hostname } from 'node:os';
import { keyOf } from '../alarms/board.ts';
import { type TrackedEpisode, wordedEpisode } from '../alarms/tracker.ts';
import { appendTo } from '../common/collections.ts';
import { isLoopback } from '../common/loopback.ts';
import { gatewayName, type Site } from '../config/site.ts';
import type { AlarmCode } from '../language/codes.ts';
import { ADVICE, ALERTS } from '../language/english-alerts.ts';
import { LOCALES } from '../language/locales.ts';
import { alarmText } from '../language/render.ts';
import { spoken } from '../language/spoken.ts';
import { DAY_MS, isoTime } from '../time/clock.ts';
import { isUrgent, type Notice } from './notices.ts';

/** A device's own text is cut here, so that it cannot crowd out the advice or another alarm. */
const MAX_CAUSE_LENGTH = 400;
const MAX_ROOMS_NAMED = 12;

export interface AlarmEvent {
  /** It is the same when an event is sent twice. */
  id: string;
  room: string;
  label: string;
  code: AlarmCode;
  event: 'raised' | 'cleared';
  time: string;
  message: string;
  link: string | undefined;
}

export interface Message {
  kind: 'alarms' | 'test' | 'summary';
  priority: 'fire' | 'urgent' | 'normal' | 'low';
  gateway: string;
  time: string;
  title: string;
  /** The most pressing comes first. None has a line break. */
  paragraphs: string[];
  link: string | undefined;
  alarms: AlarmEvent[];
}

interface Cause {
  code: AlarmCode;
  text: string;
  isOn: boolean;
  episodes: TrackedEpisode[];
}

/** Puts alarms into words for one channel, at one moment. */
export class Composer {
  private readonly gateway: string;
  private readonly page: string | undefined;

  constructor(
    private readonly site: Site,
    pageUrl: string | undefined,
    private readonly nowMs: number,
  ) {
    this.gateway = gatewayName(site);
    this.page = (pageUrl === undefined ? pageUrlOf(site) : new URL(pageUrl).href)?.replace(/#.*/, '');
  }

  alarms(notices: readonly Notice[]): Message {
    const on = notices.filter(({ clearedMs }) => clearedMs === null);
    const isFire = on.some(({ code }) => code === 'fire');
    const rooms = roomsOf(on.length > 0 ? on : notices);
    const title = words()[isFire ? 'fireTitle' : on.length > 0 ? 'raisedTitle' : 'clearedTitle'];
    const paragraphs = causesOf(notices).map(({ code, text, isOn, episodes }) => {
      const where = this.listOf(roomsOf(episodes));
      const since = this.timeText(Math.min(...episodes.map(({ raisedMs }) => raisedMs)));
      if (isOn) return words().raised(where, withAdvice(code, text), since);
      const until = this.timeText(Math.max(...episodes.map(({ clearedMs }) => clearedMs ?? 0)));
      return words().cleared(where, ended(text), since, until);
    });
    const isShort = rooms.length <= 2 || this.isEveryRoom(rooms);
    return {
      ...this.plain(
        'alarms',
        title(isShort ? this.listOf(rooms) : words().roomCount(rooms.length), this.gateway),
        paragraphs,
      ),
      priority: isFire ? 'fire' : on.some(isUrgent) ? 'urgent' : on.length > 0 ? 'normal' : 'low',
      link: this.linkTo(rooms.length === 1 ? rooms[0] : undefined),
      alarms: notices.flatMap((notice) => this.eventsOf(notice)),
    };
  }

  test(): Message {
    return this.plain('test', words().testTitle(this.gateway), [words().test()]);
  }

  summary(history: readonly TrackedEpisode[]): Message {
    const sinceMs = this.nowMs - 7 * DAY_MS;
    const causes = causesOf(history.filter(({ clearedMs }) => clearedMs === null || clearedMs >= sinceMs));
    return this.plain('summary', words().summaryTitle(this.gateway), [
      words().summary(
        history.filter(({ raisedMs }) => raisedMs >= sinceMs).length,
        history.filter(({ clearedMs }) => clearedMs === null).length,
      ),
      ...causes.map(({ code, text, isOn, episodes }) => {
        const where = this.listOf(roomsOf(episodes));
        return isOn
          ? words().stillOn(where, withAdvice(code, text))
          : words().past(where, ended(text), episodes.length);
      }),
    ]);
  }

  private plain(kind: Message['kind'], title: string, paragraphs: string[]): Message {
    return {
      kind,
      priority: 'normal',
      gateway: this.gateway,
      time: isoTime(this.nowMs),
      title: oneLine(title),
      paragraphs: paragraphs.map(oneLine),
      link: this.linkTo(),
      alarms: [],
    };
  }

  /** An alarm that came and went unsent gives both its events. */
  private eventsOf(notice: Notice): AlarmEvent[] {
    const { room, code, raisedMs, clearedMs, toldCount, alarms } = notice;
    const { message } = wordedEpisode(notice);
    const eventAt = (event: AlarmEvent['event'], wallMs: number): AlarmEvent => ({
      id: `${this.gateway}/${keyOf(notice)}/${raisedMs}/${alarms.length}/${event}`,
      room,
      label: this.labelOf(room),
      code,
      event,
      time: isoTime(wallMs),
      message: event === 'raised' ? withAdvice(code, message) : message,
      link: this.linkTo(room),
    });
    return [
      ...(toldCount < alarms.length ? [eventAt('raised', raisedMs)] : []),
      ...(clearedMs === null ? [] : [eventAt('cleared', clearedMs)]),
    ];
  }

  private isEveryRoom(rooms: string[]): boolean {
    const all = this.site.rooms;
    return rooms.length > 2 && rooms.length === Object.keys(all).length && rooms.every((room) => room in all);
  }

  private listOf(rooms: string[]): string {
    if (this.isEveryRoom(rooms)) return words().allRooms();
    const named = rooms
      .slice(0, MAX_ROOMS_NAMED)
      .map((room) => this.labelOf(room))
      .join(', ');
    return rooms.length > MAX_ROOMS_NAMED ? words().moreRooms(named, rooms.length - MAX_ROOMS_NAMED) : named;
  }

  private labelOf(room: string): string {
    return this.site.rooms[room]?.label ?? room;
  }

  private linkTo(room?: string): string | undefined {
    return (
      this.page && `${this.page}#${room === undefined ? 'alarms' : `room?${new URLSearchParams({ room })}`}`
    );
  }

  private timeText(wallMs: number): string {
    return new Date(wallMs).toLocaleString(LOCALES[spoken.language], {
      timeZone: this.site.timezone,
      weekday: 'short',
      day: 'numeric',
      month: 'short',
      hour: '2-digit',
      minute: '2-digit',
    });
  }
}

/** Joins a message's paragraphs and its link, and says how many were left out for want of room. */
export function textOf({ paragraphs, link }: Message, maxBytes: number): string {
  let bytes = Buffer.byteLength(`${words().leftOut(paragraphs.length)}\n\n${link}`);
  const kept = paragraphs.filter((paragraph) => {
    bytes += Buffer.byteLength(`${paragraph}\n\n`);
    return bytes <= maxBytes;
  });
  const leftOut = paragraphs.length - kept.length;
  return [...kept, leftOut > 0 ? words().leftOut(leftOut) : [], link ?? []].flat().join('\n\n');
}

/** A page with a public name that listens only on loopback is behind a proxy, which is taken to speak TLS. */
export function pageUrlOf({ web }: Site): string | undefined {
  if (!web || web.port === 0) return undefined;
  const { host, port, publicName } = web;
  if (publicName && isLoopback(host)) return `https://${publicName}/`;
  const ownName = hostname().includes('.') ? hostname() : `${hostname()}.local`;
  const address = ['0.0.0.0', '::'].includes(host) ? ownName : host.includes(':') ? `[${host}]` : host;
  return `http://${publicName ?? address}:${port}/`;
}

/** Rooms whose alarms have the same sentence share a cause. */
function causesOf(episodes: readonly TrackedEpisode[]): Cause[] {
  const byCause = new Map<string, [TrackedEpisode, string][]>();
  for (const episode of episodes) {
    for (const text of episode.alarms.map(alarmText))
      appendTo(byCause, `${episode.clearedMs === null}/${text}`, [episode, text]);
  }
  const rankOf = (cause: Cause): number =>
    (cause.isOn ? 0 : 3) + (cause.code === 'fire' ? 0 : isUrgent(cause) ? 1 : 2);
  return [...byCause.values()]
    .map((members): Cause => {
      const [{ code, clearedMs }, whole] = members[0] as [TrackedEpisode, string];
      const text = whole.length > MAX_CAUSE_LENGTH ? `${whole.slice(0, MAX_CAUSE_LENGTH)}…` : whole;
      return { code, text, isOn: clearedMs === null, episodes: members.map(([episode]) => episode) };
    })
    .sort((a, b) => rankOf(a) - rankOf(b));
}

function words(): typeof ALERTS {
  return spoken.translation?.alerts ?? ALERTS;
}

function withAdvice(code: AlarmCode, cause: string): string {
  const advice: Partial<Record<AlarmCode, () => string>> = spoken.translation?.advice ?? ADVICE;
  return [ended(cause), advice[code]?.() ?? []].flat().join(' ');
}

/** A device's own text may lack a full stop. */
function ended(sentence: string): string {
  return sentence.replace(/(?<![.!?])$/, '.');
}

function roomsOf(episodes: readonly TrackedEpisode[]): string[] {
  return [...new Set(episodes.map(({ room }) => room))];
}

/** Labels and devices' texts must not start a header or a paragraph of their own. */
function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ');
}
