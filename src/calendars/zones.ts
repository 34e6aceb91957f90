import ICAL from 'ical.js';
import { findIana } from 'windows-iana';
import { DAY_MS, SECOND_MS } from '../time/clock.ts';
import { isTimeZone, Zone } from '../time/zone.ts';

/** `Intl` knows more short names, but takes "BST" for Bangladesh and "EST" for a zone with no summer time. */
const PLAIN_SHORT_NAME = /^(UTC|GMT|GB|Eire|[CEMW]ET|[CEMP]ST\d[CEMP]DT)$/i;
const FIXED_OFFSET = /^(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?$/i;
/** Real zones change their clocks on one weekday of one month, each year. Any other rule might never end. */
const CLOCK_CHANGE_RULE =
  /^RRULE:FREQ=YEARLY(;(BYMONTH=\d+|BYDAY=[^,;]+|BYMONTHDAY=[\d,]+|UNTIL=\w+|INTERVAL=1|WKST=\w+))+;?$/i;
const MAX_ZONES = 100;
const MAX_CLOCK_CHANGE_RULES = 100;

/** Turns a local time, counted as if its zone were UTC, into wall time. */
export type ToWall = (localMs: number) => number;

export const UTC: ToWall = (localMs) => localMs;

/** Finds what a calendar's zone names mean. Left to itself, ical.js takes the host's zone for one that it lacks. */
export class Zones {
  readonly site: ToWall;
  /** These names meant nothing, and were read as the site's zone. */
  readonly unknown: string[] = [];
  private readonly known = new Map<string, ToWall>();

  /** `definitions` are the calendar's VTIMEZONE blocks. */
  constructor(
    siteZone: string | undefined,
    private readonly definitions: string[],
  ) {
    this.site = ianaZone(siteZone);
  }

  named(name: string): ToWall {
    const known = this.known.get(name);
    if (known) return known;
    if (this.known.size === MAX_ZONES) throw new Error(`the calendar has over ${MAX_ZONES} time zones`);
    const found = standardZone(name) ?? this.definedZone(name) ?? describedZone(name);
    if (!found) this.unknown.push(name);
    this.known.set(name, found ?? this.site);
    return found ?? this.site;
  }

  private definedZone(name: string): ToWall | undefined {
    const idOf = (text: string): string | undefined =>
      /^TZID[^:]*:(.*)$/im.exec(text)?.[1]?.replaceAll('\\', '');
    const text = this.definitions.find((each) => idOf(each) === name);
    const rules = text?.match(/^RRULE.*$/gim) ?? [];
    if (!text || rules.length > MAX_CLOCK_CHANGE_RULES || !/^TZOFFSETTO/im.test(text)) return undefined;
    if (!rules.every((rule) => CLOCK_CHANGE_RULE.test(rule))) return undefined;
    let zone: ICAL.Timezone | undefined;
    return byDay((localMs) => {
      try {
        zone ??= new ICAL.Timezone(ICAL.Component.fromString(text));
        return localMs - zone.utcOffset(floatingTime(localMs)) * SECOND_MS;
      } catch {
        throw new Error('the definition of its time zone cannot be read');
      }
    });
  }
}

export function floatingTime(localMs: number): ICAL.Time {
  return ICAL.Time.fromDateTimeString(new Date(localMs).toISOString().slice(0, 19));
}

/** Takes an IANA name, also behind a maker's prefix as in "/mozilla.org/20070129_1/Europe/Paris", or a Windows name. */
function standardZone(name: string): ToWall | undefined {
  const parts = name.split('/');
  const names = parts.length > 1 ? [parts.slice(-3).join('/'), parts.slice(-2).join('/')] : [];
  if (PLAIN_SHORT_NAME.test(name)) names.push(name);
  const found = [...names, ...findIana(name, '001')].find(isTimeZone);
  return found === undefined ? undefined : ianaZone(found);
}

/** Takes a bare offset, or Outlook's "(UTC+01:00) Amsterdam, Berlin, Bern" by its first city that has a zone. */
function describedZone(name: string): ToWall | undefined {
  const [, sign, hours, minutes = 0] = FIXED_OFFSET.exec(name) ?? [];
  if (sign)
    return (localMs) => localMs - Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  const zones = Intl.supportedValuesOf('timeZone');
  const [found] = name
    .slice(0, 200)
    .split(/[),/:]/)
    .flatMap((city) => zones.find((zone) => zone.endsWith(`/${city.trim().replaceAll(' ', '_')}`)) ?? []);
  return found === undefined ? undefined : ianaZone(found);
}

function ianaZone(name: string | undefined): ToWall {
  const zone = new Zone(name);
  return byDay((localMs) => zone.wallMs(localMs));
}

/** A conversion is slow, so each day's offset is found once. Only a day on which the clocks change needs more. */
function byDay(toWall: ToWall): ToWall {
  const offsetsMs = new Map<number, number>();
  const offsetOn = (day: number): number => {
    if (!offsetsMs.has(day)) offsetsMs.set(day, day * DAY_MS - toWall(day * DAY_MS));
    return offsetsMs.get(day) as number;
  };
  return (localMs) => {
    const day = Math.floor(localMs / DAY_MS);
    return offsetOn(day) === offsetOn(day + 1) ? localMs - offsetOn(day) : toWall(localMs);
  };
}
