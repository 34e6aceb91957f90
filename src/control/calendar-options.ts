import * as v from 'valibot';
import { described, optional, section, suggest, text } from '../common/options.ts';
import { DAY_MS, isoTime } from '../time/clock.ts';
import { type Limits, limitsOptions } from './options.ts';

export const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;
const DAY_NAME = /^(mon(day)?|tue(s|sday)?|wed(nesday)?|thu(r|rs|rsday)?|fri(day)?|sat(urday)?|sun(day)?)$/i;

/** Monday is 0. */
const day = v.pipe(
  v.string('must be a day in quotes, such as "mon"'),
  v.check(
    (name) => DAY_NAME.test(name),
    ({ input }) => `is not a day. ${suggest(input, DAYS)}`,
  ),
  v.transform((name) => DAYS.findIndex((known) => name.toLowerCase().startsWith(known))),
);

const SAME_TIME_MESSAGE = 'starts and ends at the same time. For all day, use "00:00" to "24:00"';
const TIME_MESSAGE = 'must be a time on the 24-hour clock, such as "08:30"';

/** A time of day is read as minutes after midnight. */
const timeOfDay = v.pipe(
  v.string(TIME_MESSAGE),
  v.regex(/^(([01]?\d|2[0-3])[:.h][0-5]\d|24[:.h]00)(:00)?$/, TIME_MESSAGE),
  v.transform((time) => {
    const [hours, minutes] = time.split(/\D/);
    return Number(hours) * 60 + Number(minutes);
  }),
);

const days = v.pipe(v.array(day), v.nonEmpty('must name at least one day'));
const hours = { from: timeOfDay, to: described('A time before "from" is on the next day.', timeOfDay) };
const comfort = optional("Limits for these hours, in place of the room's.", limitsOptions);

const shortText = v.pipe(text, v.maxLength(100, 'must be 100 characters or fewer'));

function names(thing: string, max: number): v.GenericSchema<string[]> {
  return v.pipe(
    v.array(text, 'must be a list in [ ]'),
    v.nonEmpty(`must name at least one ${thing}`),
    v.maxLength(max, `may name ${max} ${thing}s at most`),
  );
}

export const roomNames = optional('The rooms, by their keys. Absent: all.', names('room', 2000));

export const weeklyOptions = v.pipe(
  v.array(
    v.pipe(
      section({ days, ...hours, comfort }),
      v.check(({ from, to }) => from !== to, SAME_TIME_MESSAGE),
    ),
  ),
  v.maxLength(200, 'must have 200 entries or fewer'),
);

export const scheduleOptions = v.pipe(
  v.array(
    v.pipe(
      section({
        days,
        ...hours,
        during: optional('The "terms" in which these hours hold. Absent: all year.', names('term', 20)),
        comfort,
      }),
      v.check(({ from, to }) => from !== to, SAME_TIME_MESSAGE),
    ),
  ),
  v.maxLength(200, 'must have 200 entries or fewer'),
);

const DATE_MESSAGE = 'must be a date with the year first, such as "2027-02-15"';

function dayNumber(text: string): number {
  const [year = 0, month = 0, date = 0] = text.split(/\D/).map(Number);
  const wallMs = Date.UTC(year, month - 1, date);
  // A date such as 30 February would roll over into the next month.
  return Number(isoTime(wallMs).slice(5, 7)) === month ? wallMs / DAY_MS : Number.NaN;
}

/** Days since 1970. A day or month first is refused, since either could be meant. */
const date = v.pipe(
  v.string(DATE_MESSAGE),
  v.regex(/^\d{4}[-/.]\d\d?[-/.]\d\d?$/, DATE_MESSAGE),
  v.transform(dayNumber),
  v.finite('is not a day of the calendar'),
);

export const holidayOptions = v.pipe(
  v.array(
    v.pipe(
      section({
        from: date,
        to: optional('The last day of the holiday. Default: the first.', date),
      }),
      v.transform(({ from, to = from }) => ({ from, to })),
      v.check(({ from, to }) => !(to < from), 'ends before it starts'),
    ),
  ),
  v.maxLength(1000, 'must have 1000 entries or fewer'),
);

export const exceptionOptions = v.pipe(
  v.array(
    v.pipe(
      section({ date, ...hours, comfort }),
      v.check(({ from, to }) => from !== to, SAME_TIME_MESSAGE),
    ),
  ),
  v.maxLength(1000, 'must have 1000 entries or fewer'),
);

export const termOptions = v.pipe(
  v.array(
    v.pipe(
      section({
        name: described('A name may come again, as for the same term of next year.', shortText),
        from: date,
        to: described('The last day of the term.', date),
      }),
      v.check(({ from, to }) => !(to < from), 'ends before it starts'),
    ),
  ),
  v.maxLength(500, 'must have 500 entries or fewer'),
);

export const bookingOptions = v.pipe(
  v.array(
    v.pipe(
      section({ date, ...hours, rooms: roomNames, label: optional('What it is for.', shortText), comfort }),
      v.check(({ from, to }) => from !== to, SAME_TIME_MESSAGE),
    ),
  ),
  v.maxLength(1000, 'must have 1000 entries or fewer'),
);

export const quietOptions = v.pipe(
  v.array(
    v.pipe(
      section({ days: v.optional(days), date: optional('One day, in place of "days".', date), ...hours }),
      v.check((entry) => 'days' in entry !== 'date' in entry, 'needs either "days" or a "date"'),
      v.check(({ from, to }) => from !== to, SAME_TIME_MESSAGE),
    ),
  ),
  v.maxLength(200, 'must have 200 entries or fewer'),
);

/** One entry of a timetable, for some days of every week or for one date. Times are minutes after midnight. */
export interface Hours {
  days?: number[] | undefined;
  date?: number | undefined;
  from: number;
  to: number;
  during?: string[] | undefined;
  rooms?: string[] | undefined;
  label?: string | undefined;
  comfort?: Limits | undefined;
}

/** An iCalendar source of the site, less the place where it is found. */
export interface CalendarLink {
  name: string;
  means: 'closed' | 'use';
  comfort?: Limits | undefined;
}

/** All that the site file says about when one room is in use. */
export interface Calendar {
  /** A room with no schedule is always in use, unless a calendar closes it. */
  schedule?: Hours[] | undefined;
  terms?: v.InferOutput<typeof termOptions> | undefined;
  holidays?: v.InferOutput<typeof holidayOptions> | undefined;
  exceptions?: Hours[] | undefined;
  /** These are the whole site's, of which those that name `room`, or name no room, count. */
  bookings?: Hours[] | undefined;
  room?: string | undefined;
  links?: CalendarLink[] | undefined;
}

/** One occurrence of an event of an iCalendar source, or several that overlap. */
export interface Occurrence {
  fromMs: number;
  toMs: number;
  label?: string | undefined;
}

/** The occurrences of each of a site's calendars, by its name. They are in order, and none overlaps the next. */
export type Occurrences = ReadonlyMap<string, readonly Occurrence[]>;

export const NO_OCCURRENCES: Occurrences = new Map();
