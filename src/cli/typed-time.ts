import { DateTime, FixedOffsetZone, type Zone } from 'luxon';
import { InputError } from '../common/errors.ts';
import { offsetsIn } from '../recordings/local-time.ts';
import { DAY_MS } from '../time/clock.ts';

const DAY = /^(?:(today|yesterday|\d{4}-\d\d-\d\d)(?:t|,? (?:at )?))?/;
const CLOCK = /(\d\d?)(?:[:.](\d\d)(?::(\d\d)(?:[.,](\d+))?)?)? ?(?:([ap])\.?m\.?)?/;
const OFFSET = / ?(z|utc|[+-](?:0\d|1[0-4])(?::?[0-5]\d)?)?$/;
const TIME = new RegExp(DAY.source + CLOCK.source + OFFSET.source);
const NAMED_HOUR = /(?<=^| )(?:12(?:[:.]00)? ?)?(noon|midnight)/;
/** Matches a time as programs write it: with a T, or with seconds. */
const STAMP = /^\d{4}-\d\d-\d\d(t\d\d:| \d\d:\d\d:)/;
const MAX_TEXT_LENGTH = 64;

/** Reads a time as people type it. With no day, it is the most recent time that the clocks showed it. */
export function parseTime(typed: string, siteZone: Zone | undefined, nowWallMs: number): number {
  if (typed.length > MAX_TEXT_LENGTH) throw unreadable(`${typed.slice(0, MAX_TEXT_LENGTH)}…`);
  const words = typed
    .trim()
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(NAMED_HOUR, (_, name) => (name === 'noon' ? '12pm' : '12am'));
  const [, day, hours, minutes, seconds = 0, fraction = '', half, offset] = TIME.exec(words) ?? [];
  const isClock = half
    ? Number(hours) >= 1 && Number(hours) <= 12
    : minutes !== undefined && Number(hours) < 24;
  // From a person, "09:00-10:00" is more likely a period than a time in Hawaii.
  const mayBePeriod = offset?.startsWith('-') && (!STAMP.test(words) || half !== undefined);
  if (!isClock || mayBePeriod) throw unreadable(typed);
  const zone = offset ? fixedZone(offset) : siteZone;
  if (!zone) {
    throw new InputError(
      "The site's time zone is not known. Give one with --timezone, such as Europe/Paris.",
    );
  }

  const date = day && /^\d/.test(day) ? day : DateTime.fromMillis(nowWallMs, { zone }).toISODate();
  const local = DateTime.fromISO(date ?? '', { zone: 'utc' });
  if (!local.isValid || Number(minutes ?? 0) > 59 || Number(seconds) > 59) throw unreadable(typed);
  const localMs = local
    .set({
      hour: half ? (Number(hours) % 12) + (half === 'p' ? 12 : 0) : Number(hours),
      minute: Number(minutes ?? 0),
      second: Number(seconds),
      millisecond: Number(fraction.padEnd(3, '0').slice(0, 3)),
    })
    .toMillis();
  const offsetsAt = offsetsIn(zone.name);
  const momentsOf = (daysBack: number): number[] => {
    const thenMs = localMs - daysBack * DAY_MS;
    return offsetsAt(thenMs).map((offsetMs) => thenMs - offsetMs);
  };

  // The search goes two days back, for a time that yesterday's clocks skipped.
  if (!day) return Math.max(...[0, 1, 2].flatMap(momentsOf).filter((wallMs) => wallMs <= nowWallMs));
  const moments = momentsOf(day === 'yesterday' ? 1 : 0);
  const [wallMs] = moments;
  if (wallMs === undefined)
    throw new InputError(`There was no "${typed}" in ${zone.name}: the clocks went forward.`);
  if (moments.length === 1) return wallMs;
  const choices = moments.map((each) =>
    DateTime.fromMillis(each, { zone }).toISO({ suppressMilliseconds: true }),
  );
  throw new InputError(
    `"${typed}" came twice in ${zone.name}: the clocks went back. Use ${choices.join(' or ')}.`,
  );
}

function fixedZone(offset: string): Zone {
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(offset) ?? [];
  return FixedOffsetZone.instance((sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)));
}

function unreadable(typed: string): InputError {
  return new InputError(
    `Cannot read "${typed}" as a time. Use 14:05, 9am, yesterday 14:05, 2027-01-11 14:05 or 2027-01-11T13:05Z.`,
  );
}
