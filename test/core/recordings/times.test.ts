import { describe, expect, test } from 'vitest';
import { lines, read, refusal } from './support.ts';

const PARIS = { timezone: 'Europe/Paris' };

/** A file with these times, whose CO2 values count up from 1. */
function fileOf(...times: string[]): string {
  return lines('time;co2', ...times.map((time, at) => `${time};${at + 1}`));
}

describe('spellings', () => {
  test.each([
    '2024-03-15 14:30',
    '2024-03-15T14:30:00.000',
    '2024/3/15 14:30:00',
    '2024-03-15T13:30:00Z',
    '2024-03-15 13:30:00 UTC',
    '2024-03-15T09:30:00-0400',
    '2024-03-15T19:00:00+05:30',
    '15/03/2024 14h30',
    '15.03.2024, 14:30 Uhr',
    '3/15/2024 2:30:00 PM',
    '3/15/24 2:30\u202Fp.m.',
    '15-Mar-24 14:30',
    'Friday, March 15th, 2024 at 2:30pm',
    'ven. 15 mars 2024 à 14:30',
    '15. März 2024 14:30',
    '2024-03-15 14:30:00 CET',
    '2024-03-15T14:30:00+01:00[Europe/Paris]',
    'Fri Mar 15 2024 14:30:00 GMT+0100 (Central European Standard Time)',
    'Fri Mar 15 14:30:00 2024',
    '14:30:00 15/03/2024',
    '20240315T143000',
    '15.3.2024 14.30.00',
    '1710509400',
    '1710509400000',
    '1710509400000000000',
    '45366,6041666667',
  ])('%s', async (time) => {
    expect((await read(fileOf(time), PARIS)).times).toEqual(['2024-03-15T13:30']);
  });

  test('midnight and noon', async () => {
    const file = fileOf('2024-03-15', '2024-03-15 12:05 AM', '2024-03-15 12 PM', '2024-03-15 24:00');
    expect((await read(file)).times).toEqual([
      '2024-03-15T00:00',
      '2024-03-15T00:05',
      '2024-03-15T12:00',
      '2024-03-16T00:00',
    ]);
  });

  test.each(['2024-02-30 08:00', '2024-03-15 25:00', '2024-03-15 08:61', '1970-01-01 00:00'])(
    '%s is no time',
    async (time) => {
      const { co2Ppm, notes } = await read(fileOf('2024-03-15 08:00', time));
      expect(co2Ppm).toEqual([1]);
      expect(notes).toContain(`line 3: "${time};2"`);
    },
  );
});

describe('columns', () => {
  test.each(['15.03.2024', '2024-03-15 00:00:00', '45366'])(
    'a date, %s, beside a time of day',
    async (date) => {
      const { times } = await read(lines('Uhrzeit;Datum;CO2', `14:30;${date};600`), PARIS);
      expect(times).toEqual(['2024-03-15T13:30']);
    },
  );

  test('a Unix time is preferred to a local one', async () => {
    const { times, notes } = await read(lines('date,timestamp,co2', '2024-03-15 14:30,1710509400,600'));
    expect(times).toEqual(['2024-03-15T13:30']);
    expect(notes).toContain('Took the time from "timestamp"');
  });

  test('a long number under another name is not a time', async () => {
    const { times } = await read(lines('counter,time,co2', '1600000000,2024-03-15 14:30,600'));
    expect(times).toEqual(['2024-03-15T14:30']);
  });

  test.each([
    ['Date Time, GMT-04:00', '18:30'],
    ['timestamp(UTC+1)', '13:30'],
    ['time_utc', '14:30'],
    ['Timezone : Asia/Tokyo', '05:30'],
    ['timestamp(US/Eastern)', '18:30'],
    ['timestamp(Etc/GMT+5)', '19:30'],
    ['Date/Time (Asia/Tokyo)', '05:30'],
  ])('the zone in the header %s wins', async (name, clock) => {
    const { times } = await read(lines(`${name};co2`, '2024-03-15 14:30;600'), {
      timezone: 'America/Denver',
    });
    expect(times).toEqual([`2024-03-15T${clock}`]);
  });

  test.each([
    ['14:30', /times of day but no date/],
    ['2024-03-15', /dates but no time of day/],
    ['120', /holds "120", which is not a date and time/],
  ])('a column of %s is refused', async (time, message) => {
    expect(await refusal(read(fileOf(time)))).toMatch(message);
  });
});

describe('day or month first', () => {
  const doubtful = fileOf('01/02/2024 08:00');

  test('stops when nothing settles it', async () => {
    expect(await refusal(read(doubtful))).toMatch(/Line 2: "01\/02\/2024" could be.*--date-order/);
  });

  test('follows the option, the header, or dots', async () => {
    expect((await read(doubtful, { dateOrder: 'mdy' })).times).toEqual(['2024-01-02T08:00']);
    expect((await read(doubtful, { dateOrder: 'dmy' })).times).toEqual(['2024-02-01T08:00']);
    expect((await read(doubtful.replace('time', 'Time(MM/DD/YYYY)'))).times).toEqual(['2024-01-02T08:00']);
    expect((await read(doubtful.replaceAll('/', '.'))).times).toEqual(['2024-02-01T08:00']);
  });

  test('is settled by a date far down the file', async () => {
    const { times } = await read(fileOf(...Array(2000).fill('01/02/2024 08:00'), '01/13/2024 08:00'));
    expect(times[0]).toBe('2024-01-02T08:00');
  });

  test('stops at a date that contradicts the option or the other dates', async () => {
    const mixed = fileOf('13/01/2024 08:00', '01/14/2024 08:00');
    expect(await refusal(read(mixed))).toContain('Line 3: "01/14/2024" cannot be day first');
    expect(await refusal(read(mixed, { dateOrder: 'mdy' }))).toMatch(/Line 2: .*--date-order/);
  });
});

describe('clock changes', () => {
  const autumn = (...clocks: string[]): string[] => clocks.map((clock) => `2024-10-27 ${clock}`);
  const night = autumn('01:30', '02:00', '02:30', '02:00', '02:30', '03:00');
  const inUtc = ['26T23:30', '27T00:00', '27T00:30', '27T01:00', '27T01:30', '27T02:00'].map(
    (time) => `2024-10-${time}`,
  );

  test.each([
    ['oldest first', night, [1, 2, 3, 4, 5, 6]],
    ['newest first', night.toReversed(), [6, 5, 4, 3, 2, 1]],
    ['sorted as text', night.toSorted(), [1, 2, 4, 3, 5, 6]],
  ])('a repeated hour, %s', async (_, times, co2Ppm) => {
    expect(await read(fileOf(...times), PARIS)).toMatchObject({ times: inUtc, co2Ppm });
  });

  test('each room passes through the repeated hour on its own', async () => {
    const rows = night.flatMap((time) => [`a,${time},500`, `b,${time},600`]);
    const { series } = await read(lines('room,time,co2', ...rows), PARIS);
    expect(series.map(({ times }) => times)).toEqual([inUtc, inUtc]);
  });

  test('spring leaves no gap, and a time in the skipped hour shows that the zone is wrong', async () => {
    const { times } = await read(fileOf('2024-03-31 01:59', '2024-03-31 03:00'), PARIS);
    expect(times).toEqual(['2024-03-31T00:59', '2024-03-31T01:00']);
    const skipped = fileOf('2024-03-31 02:30');
    expect(await refusal(read(skipped, PARIS))).toMatch(/Line 2: .*skipped.*--timezone UTC\+1/);
    expect((await read(skipped, { timezone: 'UTC+1' })).times).toEqual(['2024-03-31T01:30']);
  });
});

test('an unknown zone is refused', async () => {
  expect(await refusal(read(fileOf('2024-03-15 08:00'), { timezone: 'Paris' }))).toContain('--timezone');
});

test('readings that share a time are kept and noted', async () => {
  const { co2Ppm, notes } = await read(fileOf('2024-03-15 08:00', '2024-03-15 08:00'));
  expect(co2Ppm).toEqual([1, 2]);
  expect(notes).toContain('Kept 1 row with the same time');
});

test("a header's offset is read with any minus sign, and not at all with none", async () => {
  const timesUnder = async (name) =>
    (await read(lines(`${name};CO2`, '2024-01-15 08:00;800'), { timezone: 'UTC+1' })).times;
  expect(await timesUnder('Time, GMT−05:00')).toEqual(['2024-01-15T13:00']);
  expect(await timesUnder('Time, Gmt 05:00')).toEqual(['2024-01-15T07:00']);
});

test('a header that names winter and summer time states no fixed offset', async () => {
  const file = lines('Date-Time (GMT/BST),CO2', '2024-07-15 08:00,800');
  expect((await read(file, { timezone: 'Europe/London' })).times).toEqual(['2024-07-15T07:00']);
});
