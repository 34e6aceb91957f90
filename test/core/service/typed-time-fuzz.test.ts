import fc from 'fast-check';
import { IANAZone } from 'luxon';
import { expect, test } from 'vitest';
import { parseTime } from '../../../src/cli/typed-time.ts';
import { InputError } from '../../../src/common/errors.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../src/time/clock.ts';

const RUNS = { seed: 1, numRuns: 1000 };
const NOW_MS = Date.parse('2027-01-12T11:00Z');
/** A change of the clocks in each. Santiago's and Havana's are at midnight, and Lord Howe's is of half an hour. */
const CHANGES = [
  ['Europe/Paris', '2026-03-29T01:00Z'],
  ['Europe/Paris', '2026-10-25T01:00Z'],
  ['America/Santiago', '2026-04-05T03:00Z'],
  ['America/Santiago', '2026-09-06T04:00Z'],
  ['America/Havana', '2026-11-01T05:00Z'],
  ['Australia/Lord_Howe', '2026-04-04T15:00Z'],
  ['Pacific/Chatham', '2026-09-26T14:00Z'],
] as const;

const formats = new Map(
  CHANGES.map(([timeZone]) => [
    timeZone,
    new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'medium' }),
  ]),
);

/** What the clocks showed, by Intl and not by the code under test: ["2027-01-11", "14:05:06"]. */
const shown = (zone, wallMs) => formats.get(zone).format(wallMs).split(' ');

function parseOrRefusal(typed, zone, nowWallMs) {
  try {
    return parseTime(typed, IANAZone.create(zone), nowWallMs);
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

const secondsWithin = (spanMs) => fc.integer({ min: -spanMs / SECOND_MS, max: spanMs / SECOND_MS });
const moments = fc
  .tuple(
    fc.constantFrom(...CHANGES),
    fc.oneof(...[2 * HOUR_MS, 2 * DAY_MS, 3650 * DAY_MS].map(secondsWithin)),
  )
  .map(([[zone, change], seconds]) => ({ zone, wallMs: Date.parse(change) + seconds * SECOND_MS }));

const twelveHour = (am, pm) => (clock) => {
  const hour = Number(clock.slice(0, 2));
  return `${hour % 12 || 12}${clock.slice(2)}${hour < 12 ? am : pm}`;
};
const spellings = fc.constantFrom(
  (clock) => clock,
  (clock) => ` ${clock.replace(/^0/, '').replace(':', '.')}\t`,
  twelveHour('am', 'pm'),
  twelveHour('\u202fA.M.', '\u202fP.M.'),
);

test('a dated time is read as the moment that it names, unless the clocks showed it twice', () => {
  const property = fc.property(
    moments,
    spellings,
    fc.constantFrom(' ', ', ', ' at '),
    ({ zone, wallMs }, spell, gap) => {
      const [date, clock] = shown(zone, wallMs);
      const cameTwice = [-60, -30, 30, 60].some(
        (minutes) => shown(zone, wallMs + minutes * MINUTE_MS)[1] === clock,
      );
      const read = parseOrRefusal(`${date}${gap}${spell(clock)}`, zone, NOW_MS);
      if (cameTwice) expect(read.message).toContain('came twice');
      else expect(read).toBe(wallMs);
    },
  );
  fc.assert(property, RUNS);
});

test('a time with no day is the last moment at which the clocks showed it', () => {
  const property = fc.property(
    moments,
    spellings,
    fc.nat(30 * 60),
    ({ zone, wallMs }, spell, minutesSince) => {
      const [, clock] = shown(zone, wallMs);
      let lastMs = wallMs + Math.floor(minutesSince / 30) * 30 * MINUTE_MS;
      while (shown(zone, lastMs)[1] !== clock) lastMs -= 30 * MINUTE_MS;
      expect(parseOrRefusal(spell(clock), zone, wallMs + minutesSince * MINUTE_MS)).toBe(lastMs);
    },
  );
  fc.assert(property, RUNS);
});

test('a jumble of the words of times is refused, or read as the hour and minute in it', () => {
  const numbers = ['0', '9', '09', '12', '13', '24', '30', '60', '9:30', '12:00'];
  const words = [...numbers, ...':|.|-| |am|pm|noon|midnight|today |at '.split('|')];
  const jumbles = fc.array(fc.constantFrom(...words), { maxLength: 4 }).map((parts) => parts.join(''));
  let readCount = 0;
  const property = fc.property(jumbles, (typed) => {
    const read = parseOrRefusal(typed, 'Europe/Paris', NOW_MS);
    if (read instanceof InputError) return;
    readCount += 1;
    const [hour = 12, minute = 0] = (typed.match(/\d+/g) ?? []).map(Number);
    const half = /pm|noon/.test(typed) ? 12 : /am|midnight/.test(typed) ? 0 : undefined;
    const meant = [half === undefined ? hour : (hour % 12) + half, minute];
    expect(shown('Europe/Paris', read)[1].split(':', 2).map(Number)).toEqual(meant);
  });
  fc.assert(property, { ...RUNS, numRuns: 20_000 });
  expect(readCount).toBeGreaterThan(500);
});

test('any text gives a moment or a short refusal, even a megabyte of it', () => {
  const expectSound = (typed) => {
    const read = parseOrRefusal(typed, 'Europe/Paris', NOW_MS);
    if (read instanceof InputError) expect(read.message.length).toBeLessThan(300);
    else expect(read).toSatisfy(Number.isSafeInteger);
  };
  const nearMisses = fc.stringMatching(/^\d{4}-[01]\d-[0-3]\dT[0-2]\d:[0-6]\d(:\d\d\.\d+)?(Z|[+-][0-2]\d)?$/);
  fc.assert(fc.property(fc.oneof(fc.string({ unit: 'binary' }), nearMisses), expectSound), RUNS);

  for (const filler of [' ', '1', 'noon', ':0'])
    expectSound(`9:00:00.${filler.repeat(2 ** 20 / filler.length)}!`);
});
