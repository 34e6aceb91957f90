import * as v from 'valibot';
import { topicLevel } from '../../mqtt/options.ts';
import { RESERVED_KEYS } from '../syntax.ts';

// This is the allow-list: all that the web page may ask for. It checks shapes, and the site's schema then judges values.

const MAX_HOURS = 200;

const text = v.optional(v.string());
const number = v.optional(v.number());
const names = v.array(v.string());
const rooms = v.pipe(names, v.nonEmpty('must name at least one room'));
const name = v.pipe(topicLevel, v.notValues(RESERVED_KEYS, 'is a reserved word'));

const limits = v.strictObject({
  co2Ppm: number,
  heatToC: number,
  coolAboveC: v.optional(v.union([v.number(), v.literal('adaptive')])),
  humidityPercent: number,
  setbackC: number,
});

const entry = v.strictObject({
  name: text,
  days: v.optional(names),
  date: text,
  from: v.string(),
  to: v.string(),
  during: v.optional(names),
  rooms: v.optional(names),
  label: text,
  comfort: v.optional(limits),
});

/** The site's schema has the same limit, but sees the hours only once they are written into every room. */
const hours = v.pipe(v.array(entry), v.maxLength(MAX_HOURS, `may have ${MAX_HOURS} entries at most`));

/** With both, the new entry takes the old one's place. */
const swap = { remove: v.optional(entry), add: v.optional(entry) };

/** With neither a `url` nor an `upload`, the source stays as it is. The server chooses where an upload is kept. */
const calendar = v.strictObject({
  means: v.string(),
  rooms: v.optional(names),
  url: text,
  upload: v.optional(v.pipe(v.string(), v.regex(/^[\da-f]{64}$/, 'is not an upload'))),
});

/** With no `url` the address stays, and with no `login` the login stays for as long as the address does. */
const alert = v.strictObject({
  driver: v.string(),
  url: text,
  login: v.optional(v.strictObject({ username: text, password: text, token: text })),
  from: text,
  to: v.optional(names),
  hours: v.optional(hours),
  weeklySummary: v.optional(v.boolean()),
  everyMinutes: number,
});

export const editOptions = v.variant('kind', [
  v.strictObject({ kind: v.literal('label'), labels: v.record(v.string(), v.string()) }),
  v.strictObject({ kind: v.literal('schedule'), rooms, value: v.nullable(hours) }),
  v.strictObject({ kind: v.literal('comfort'), rooms, value: limits }),
  v.strictObject({ kind: v.picklist(['holidays', 'exceptions']), rooms: names, ...swap }),
  v.strictObject({ kind: v.picklist(['bookings', 'terms']), ...swap }),
  v.strictObject({ kind: v.literal('calendars'), name, value: v.nullable(calendar) }),
  v.strictObject({ kind: v.literal('alerts'), name, value: v.nullable(alert) }),
  v.strictObject({ kind: v.literal('undo'), id: v.number() }),
]);

export type Edit = v.InferOutput<typeof editOptions>;
export type EditOf<Kind extends Edit['kind']> = Edit & { kind: Kind };
