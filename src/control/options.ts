import * as v from 'valibot';
import { described, flag, numberIn, section, suggest } from '../common/options.ts';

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

const TIME_MESSAGE = 'must be a time on the 24-hour clock, such as "08:30"';

/** Minutes after midnight. */
const timeOfDay = v.pipe(
  v.string(TIME_MESSAGE),
  v.regex(/^(([01]?\d|2[0-3])[:.h][0-5]\d|24[:.h]00)(:00)?$/, TIME_MESSAGE),
  v.transform((time) => {
    const [hours, minutes] = time.split(/\D/);
    return Number(hours) * 60 + Number(minutes);
  }),
);

export const scheduleOptions = v.pipe(
  v.array(
    v.pipe(
      section({
        days: v.pipe(v.array(day), v.nonEmpty('must name at least one day')),
        from: timeOfDay,
        to: described('A time before "from" is on the next day.', timeOfDay),
      }),
      v.check(
        ({ from, to }) => from !== to,
        'starts and ends at the same time. For all day, use "00:00" to "24:00"',
      ),
    ),
  ),
  v.maxLength(200, 'must have 200 entries or fewer'),
);

export const comfortOptions = v.pipe(
  section({
    co2Ppm: v.optional(described('CO2 should stay under this while in use.', numberIn(600, 5000)), 1000),
    heatToC: v.optional(described('The lowest temperature while in use.', numberIn(5, 30)), 20),
    coolAboveC: v.optional(described('The highest temperature while in use.', numberIn(10, 50)), 26),
    setbackC: v.optional(
      described('The lowest temperature at other times; 15 unless heatToC is lower.', numberIn(0, 30)),
    ),
  }),
  v.transform((comfort) => ({ ...comfort, setbackC: comfort.setbackC ?? Math.min(15, comfort.heatToC) })),
  v.check(
    ({ heatToC, coolAboveC }) => coolAboveC >= heatToC + 1,
    'needs coolAboveC at least 1 above heatToC, or the window would fight the heating',
  ),
  v.check(({ heatToC, setbackC }) => setbackC <= heatToC, 'needs setbackC no higher than heatToC'),
);

export const safetyOptions = section({
  windMetresPerSecond: v.optional(described('Windows shut in wind above this.', numberIn(1, 40)), 10),
  holdMinutes: v.optional(
    described('Windows stay shut this long after rain or wind ends.', numberIn(0, 240)),
    10,
  ),
  iceLockout: v.optional(described('Keep windows shut after rain near freezing.', flag), false),
  frostC: v.optional(described('Below this a room shuts its window and heats fully.', numberIn(2, 15)), 7),
});

export type Schedule = v.InferOutput<typeof scheduleOptions>;
export type Comfort = v.InferOutput<typeof comfortOptions>;
export type Safety = v.InferOutput<typeof safetyOptions>;
