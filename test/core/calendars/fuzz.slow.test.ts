import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ICalendar } from '../../../src/calendars/icalendar.ts';
import { damagedText, fuzzing, readOrRefuse } from '../../faults/damage.ts';
import { ics, outlookZone } from './support.ts';

const SPRING = { fromWallMs: Date.parse('2027-03-01T00:00Z'), toWallMs: Date.parse('2027-04-30T00:00Z') };

async function expectSound(text) {
  const reading = await readOrRefuse(() => new ICalendar(Buffer.from(text), 'Europe/Paris').read(SPRING));
  const edges = reading?.occurrences.flatMap(({ fromMs, toMs }) => [fromMs, toMs]) ?? [];
  const bounded = [SPRING.fromWallMs, ...edges, SPRING.toWallMs];
  expect(bounded.every((edge, at) => edge >= (bounded[at - 1] ?? 0))).toBe(true);
  expect(reading?.faults.join() ?? '').not.toMatch(
    /Cannot read prop|is not a function|Invalid time|\[object /,
  );
}

test('a damaged calendar gives ordered periods within the range, or a refusal', () => {
  const good = ics(
    outlookZone('Custom'),
    [
      'UID:judo',
      'SUMMARY:Judo',
      'DTSTART;TZID=Custom:20270322T180000',
      'DTEND;TZID=Custom:20270322T200000',
      'RRULE:FREQ=WEEKLY;INTERVAL=1;BYDAY=MO,TH;UNTIL=20270601T000000Z',
      'EXDATE;TZID=Custom:20270325T180000',
      'RDATE;VALUE=PERIOD:20270410T080000Z/PT2H',
    ],
    [
      'UID:judo',
      'RECURRENCE-ID;RANGE=THISANDFUTURE:20270405T160000Z',
      'DTSTART:20270405T170000Z',
      'DURATION:PT1H',
    ],
    ['DTSTART;VALUE=DATE:20270315', 'DURATION:P1W', 'RRULE:FREQ=MONTHLY;BYMONTHDAY=15;COUNT=3'],
  );
  const words = [
    '\r\n',
    '\r\n ',
    ';',
    ':',
    ',',
    '=',
    '"',
    '/',
    '-',
    '0',
    '99999999',
    'T',
    'Z',
    'P',
    'END:VEVENT',
  ];
  return fc.assert(fc.asyncProperty(damagedText(good, words), expectSound), fuzzing(1000));
});

test('any rule of repeats ends quickly', () => {
  const list = (values) => fc.array(values, { minLength: 1, maxLength: 3 }).map(String);
  const numbers = list(fc.constantFrom(-366, -31, -1, 0, 1, 2, 12, 30, 31, 53, 59, 366));
  const parts = {
    FREQ: fc.constantFrom('SECONDLY', 'MINUTELY', 'HOURLY', 'DAILY', 'WEEKLY', 'MONTHLY', 'YEARLY'),
    INTERVAL: fc.constantFrom(-1, 0, 1, 2, 7, 1000, 99_999_999_999),
    COUNT: fc.constantFrom(-1, 0, 1, 5, 99_999_999_999),
    BYDAY: list(fc.constantFrom('MO', 'SU', '1TU', '-1FR', '5WE', '53SA')),
    BYMONTH: numbers,
    BYMONTHDAY: numbers,
    BYYEARDAY: numbers,
    BYWEEKNO: numbers,
    BYHOUR: numbers,
    BYSETPOS: numbers,
  };
  const calendars = fc
    .tuple(
      fc.constantFrom('19700131', '20240229', '20270322', '99991231'),
      fc.record(parts),
      fc.subarray(Object.keys(parts).slice(1), { maxLength: 3 }),
    )
    .map(([date, values, names]) => {
      const rule = ['FREQ', ...names].map((name) => `${name}=${values[name]}`).join(';');
      return ics([`DTSTART:${date}T180000`, 'DURATION:PT1H', `RRULE:${rule}`]);
    });
  return fc.assert(fc.asyncProperty(calendars, expectSound), fuzzing(300));
});
