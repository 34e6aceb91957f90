import ICAL from 'ical.js';
import { DAY_MS, isoTime, MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import { type ToWall, UTC, type Zones } from './zones.ts';

/** This is how ical.js gives a date or a time. A date that lacks its VALUE=DATE comes with an empty time. */
const MOMENT = /^(\d{4}-\d\d-\d\d)(?:T::|T(\d\d:\d\d:\d\d)(Z)?)?$/;
/** Outlook publishes a cancelled meeting with no status, but with this in its title, and as free time. */
const CANCELLED_TITLE = /^(cancell?ed|annulée?|abgesagt)\s?:/i;
const MAX_LABEL_LENGTH = 60;
/** Some programs give an event with no end the year 9999. */
const MAX_YEARS = 10_000;

/** A date or a time as it is written. */
export interface Moment {
  /** It is counted as if its zone were UTC. */
  localMs: number;
  toWall: ToWall;
  isDate: boolean;
}

/** One occurrence lasts for `clockMs` by the clock on the wall, and then for `exactMs`. */
export interface Timing {
  start: Moment;
  clockMs: number;
  exactMs: number;
}

export interface CalendarEvent extends Timing {
  uid: string | undefined;
  sequence: number;
  label: string | undefined;
  isCancelled: boolean;
  rules: { parts: object; count: number | undefined; until: Moment | undefined }[];
  extras: Timing[];
  exclusions: Moment[];
  /** The occurrence of its series that this event stands in for. */
  replaces: Moment | undefined;
  /** It stands in for all later ones too. */
  replacesLater: boolean;
}

/** A line in the form of jCal. */
type Property = [
  name: string,
  parameters: Record<string, string | undefined>,
  type: string,
  ...values: unknown[],
];

export function wallMsOf({ localMs, toWall }: Moment): number {
  return toWall(localMs);
}

export function labelIn(lines: string[]): string | undefined {
  const text = /^SUMMARY[^:]*:(.+)/im.exec(lines.join('\n'))?.[1];
  const plain = text?.slice(0, 2 * MAX_LABEL_LENGTH).replace(/\\n|\p{Cc}/giu, ' ');
  return plain?.replace(/\\(.)/g, '$1').slice(0, MAX_LABEL_LENGTH).trim() || undefined;
}

/** Throws if a date or a rule makes no sense. A cancellation needs no times of its own. */
export function eventFrom(lines: string[], zones: Zones): CalendarEvent | undefined {
  const properties = lines.filter((line) => !/^SUMMARY|^[\w-]+:$/i.test(line)).map(propertyFrom);
  const all = (name: string): Property[] => properties.filter(([each]) => each === name);
  const word = (name: string): string => String(all(name)[0]?.[3] ?? '').toUpperCase();
  const momentsIn = (name: string, floating: ToWall): Moment[] =>
    all(name).flatMap(([, { tzid }, , ...values]) => values.map((value) => moment(value, tzid, floating)));
  const moment = (value: unknown, zoneName: string | undefined, floating: ToWall): Moment =>
    momentFrom(String(value), zoneName ? zones.named(zoneName) : floating, zones.site);

  const label = labelIn(lines);
  const isCancelled =
    all('status').some(([, , , status]) => /^CANCELL?ED$/i.test(String(status))) ||
    (CANCELLED_TITLE.test(label ?? '') && word('x-microsoft-cdo-busystatus') === 'FREE');
  const [written = isCancelled ? momentsIn('recurrence-id', zones.site)[0] : undefined] = momentsIn(
    'dtstart',
    zones.site,
  );
  if (!written && isCancelled) return undefined;
  if (!written) throw new Error('it has no start');
  if (all('exrule').length > 0) throw new Error('it has an EXRULE, which is obsolete');

  // Outlook writes a whole day as midnight to midnight in its author's zone.
  const isWholeDay = word('x-microsoft-cdo-alldayevent') === 'TRUE' && written.localMs % DAY_MS === 0;
  const start = isWholeDay ? { ...written, toWall: zones.site, isDate: true } : written;
  const [end] = momentsIn('dtend', written.toWall);
  const timing = timingOf(start, end && isWholeDay ? { ...end, toWall: zones.site } : end, word('duration'));
  const extras = all('rdate').flatMap(([, { tzid }, , ...values]) =>
    values.map((value): Timing => {
      const [from, to] = [value].flat().map(String);
      const extra = moment(from, tzid, start.toWall);
      if (to?.includes('P')) return timingOf(extra, undefined, to);
      if (to) return timingOf(extra, moment(to, tzid, start.toWall), '');
      const atUsualTime = { ...start, localMs: extra.localMs + (start.localMs % DAY_MS) };
      return { ...timing, start: extra.isDate ? atUsualTime : extra };
    }),
  );
  return {
    ...timing,
    uid: all('uid')[0]?.[3] as string | undefined,
    sequence: Number(word('sequence')) || 0,
    label,
    isCancelled,
    rules: all('rrule').map(([, , , rule]) => {
      const { count, until, ...parts } = rule as { count?: number; until?: string; freq?: string };
      if (!parts.freq) throw new Error('its RRULE has no FREQ');
      return { parts, count, until: until ? moment(until, undefined, start.toWall) : undefined };
    }),
    extras,
    exclusions: momentsIn('exdate', start.toWall),
    replaces: momentsIn('recurrence-id', start.toWall)[0],
    replacesLater: all('recurrence-id')[0]?.[1].range?.toUpperCase() === 'THISANDFUTURE',
  };
}

function propertyFrom(line: string): Property {
  try {
    // Some programs end a rule or a list with its separator, or leave the quotes off a zone that has a colon.
    const mended = line.replace(/[;,]$/, '').replace(/;TZID=(\([^"]{1,200}):(?=\d{8})/i, ';TZID="$1":');
    return ICAL.parse.property(
      /^RRULE/i.test(line) ? mended.toUpperCase() : mended,
      ICAL.design.icalendar,
    ) as Property;
  } catch {
    throw new Error(`its ${/^[\w-]+/.exec(line)?.[0].toUpperCase()} line cannot be read`);
  }
}

/** A date is a day at the site, wherever it was written. */
function momentFrom(text: string, zone: ToWall, siteZone: ToWall): Moment {
  const [, date, time, isUtc] = MOMENT.exec(text) ?? [];
  const midnightMs = Date.parse(`${date}T00:00:00Z`);
  const localMs = Date.parse(`${date}T${time ?? '00:00:00'}Z`);
  // A date such as 30 February would roll over into the next month.
  if (Number.isNaN(localMs) || !isoTime(midnightMs).startsWith(`${date}`))
    throw new Error('it has a date or a time that is not of the form 20270215T083000, or does not exist');
  return { localMs, toWall: time ? (isUtc ? UTC : zone) : siteZone, isDate: !time };
}

function timingOf(start: Moment, end: Moment | undefined, duration: string): Timing {
  const timing = { start, clockMs: 0, exactMs: 0 };
  if (end?.toWall === start.toWall) timing.clockMs = end.localMs - start.localMs;
  else if (end) timing.exactMs = wallMsOf(end) - wallMsOf(start);
  else if (duration) {
    const length = ICAL.Duration.fromString(duration);
    timing.clockMs = (7 * length.weeks + length.days) * DAY_MS;
    timing.exactMs = length.toSeconds() * SECOND_MS - timing.clockMs;
  }
  const lengthMs = timing.clockMs + timing.exactMs;
  if (!(lengthMs >= 0)) throw new Error('it ends before it starts');
  if (lengthMs > MAX_YEARS * 366 * DAY_MS) throw new Error('its DURATION is impossibly long');
  // School systems write a whole day with no end, with its start as its end, or as 00:00 to 23:59.
  if (start.isDate && lengthMs === 0) timing.clockMs = DAY_MS;
  if (lengthMs % DAY_MS === DAY_MS - MINUTE_MS) timing.clockMs += MINUTE_MS;
  return timing;
}
