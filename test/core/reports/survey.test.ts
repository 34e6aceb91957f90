import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { reportText } from '../../../src/cli/reports/text.ts';
import { readSite, readTimetables } from '../../../src/config/read-site.ts';
import { LIMITS } from '../../../src/recordings/limits.ts';
import { readSurvey } from '../../../src/recordings/survey.ts';
import { reportCsv } from '../../../src/reports/csv.ts';
import { reportSurvey } from '../../../src/reports/from-recording.ts';
import { reportHtml } from '../../../src/reports/html/page.ts';
import { reportJson } from '../../../src/reports/json.ts';
import { plansOf } from '../../../src/reports/room-plan.ts';
import { DAY_MS, HOUR_MS, isoTime } from '../../../src/time/clock.ts';
import { damagedText, fuzzing, readOrRefuse } from '../../faults/damage.ts';
import { tempFolder } from '../disk.ts';
import { MONDAY_MS, minutes, plansFor, reportOf, roomOf, termsOf, WEEKDAYS } from './support.ts';

const DAY = 1440;
/** A value that stood still for days would be taken for a stuck sensor's. */
const fresh = (minute) => 600 + (minute % 2);

/** Two days of hourly rows. */
const rowsOf = (firstDay, cells) =>
  Array.from(
    { length: 48 },
    (_, hour) => `${isoTime(MONDAY_MS + firstDay * DAY_MS + hour * HOUR_MS)},${cells}\n`,
  ).join('');

function folderOf(files: Record<string, string>): string {
  const folder = tempFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

const surveyOf = async (files, terms = {}) =>
  reportJson(reportSurvey(await readSurvey([folderOf(files)], { timezone: 'UTC' }), termsOf(terms), []));
const verdictsOf = ({ rooms }) =>
  Object.entries(rooms).map(([name, { verdict, coverage }]) => `${name} ${verdict.outcome} ${coverage}`);

describe('a survey', () => {
  const tour = {
    'Art.csv': `time,serial,co2\n${rowsOf(0, 'A1,1900')}`,
    'Library.csv': `time,serial,co2\n${rowsOf(2, 'A1,600')}`,
  };

  test('names each room after its file, judges it on its own days, and says what it left out', async () => {
    const report = await surveyOf({ ...tour, 'notes.txt': 'Ask for keys', 'plan.pdf': '', '~$Art.xlsx': '' });
    expect(verdictsOf(report)).toEqual(['Art fail 1', 'Library pass 1']);
    expect(report.rooms.Library).toMatchObject({ source: 'Library.csv', from: '2027-01-13T00:00:00.000Z' });
    expect(report.notes.join()).toMatch(/plan\.pdf.*notes\.txt/);
  });

  test('is narrowed by --from', async () => {
    const report = await surveyOf(tour, { fromWallMs: MONDAY_MS + 2 * DAY_MS });
    expect(verdictsOf(report)).toEqual(['Library pass 1']);
    expect(report.notes.join()).toContain('measured at other times: "Art"');
  });

  test('may be one file, or several that continue a room', async () => {
    const report = await surveyOf({
      'week 1.csv': `time,room,co2\n${rowsOf(0, 'Art,1900')}${rowsOf(2, 'Hall,600')}`,
      'week 2.csv': `time,room,co2\n${rowsOf(4, 'hall,700')}`,
    });
    expect(verdictsOf(report)).toEqual(['Art fail 1', 'Hall pass 1']);
    expect(report.rooms.Hall).toMatchObject({ readings: 96, source: 'week 1.csv, week 2.csv' });
  });

  test('judges a room on its own days, though the logger went back to another', async () => {
    const rows = rowsOf(0, 'Art,1900') + rowsOf(2, 'Hall,600') + rowsOf(4, 'Art,1900');
    expect(verdictsOf(await surveyOf({ 'a.csv': `time,room,co2\n${rows}` }))).toContain('Hall pass 1');
  });

  test('keeps apart the rooms that the same two loggers visited', async () => {
    const fileOf = (day, ppm) => `time,sensor,co2\n${rowsOf(day, `a,${ppm}`)}${rowsOf(day, `b,${ppm}`)}`;
    const { rooms } = await surveyOf({ 'Art.csv': fileOf(0, 1900), 'Hall.csv': fileOf(2, 600) });
    expect(Object.keys(rooms)).toEqual(['Art a', 'Art b', 'Hall a', 'Hall b']);
  });

  test('keeps apart the files of a logger that moved and kept its first name', async () => {
    const report = await surveyOf({
      'Art.csv': `time,location,co2\n${rowsOf(0, 'Office,1900')}`,
      'Hall.csv': `time,location,co2\n${rowsOf(2, 'Office,600')}`,
    });
    expect(verdictsOf(report)).toEqual(['Art fail 1', 'Hall pass 1']);
  });

  test.each([
    ['one garbled time', /(?<=11T03):00/g, '?', 'pass'],
    ['many garbled times', /(?<=T(03|09|15)):00/g, '?', 'unproven'],
    ['one high reading that its comma has split', /(?<=11T03.*)600/g, '1,900', 'unproven'],
    ['one reading over the range', /(?<=11T03.*)600/g, 'HI', 'unproven'],
    ['a few readings that were never taken', /(?<=T(03|09|15).*)600/g, 'unavailable', 'pass'],
  ])('of a file with %s', async (_, good, bad, outcome) => {
    const { rooms } = await surveyOf({ 'Art.csv': `time,co2\n${rowsOf(0, '600').replace(good, bad)}` });
    expect(rooms.Art).toMatchObject({ coverage: 1, verdict: { outcome } });
  });

  test('says when a logger exported the room before again', async () => {
    const varied = (firstDay, ppm) => rowsOf(firstDay, '?').replaceAll('?', (_, at) => ppm + (at % 97));
    const { notes } = await surveyOf({
      'Art.csv': `time,co2\n${varied(0, 600)}`,
      'Gym.csv': `time,co2\n${varied(0, 700)}${varied(2, 700)}`,
      'Hall.csv': `time,co2\n${varied(0, 600)}${varied(2, 1900)}`,
    });
    expect(notes.filter((note) => note.includes('repeats'))).toEqual([
      expect.stringContaining('"Hall" repeats the readings of "Art" up to 2027-01-12T23:00'),
    ]);
  });

  test('of damaged files with awkward names is judged or refused, and gives each room its own name', async () => {
    const good = `time,room,co2\n${rowsOf(0, 'Art,1900').slice(0, 136)}${rowsOf(2, 'Hall,600').slice(0, 136)}`;
    const words = [...',;"\n-:0 ', 'time,co2\n', '1e999', '__proto__', '\uFEFF'];
    const name = fc.constantFrom('Art.csv', 'art.txt', 'Art (2).csv', '__proto__.csv', '<b>.xlsx', ' .tsv');
    const text = fc.oneof(
      fc.constant(good),
      fc.constant(good.replaceAll(/room,|Art,|Hall,/g, '')),
      damagedText(good, words),
    );
    const outcomes = new Set();
    const property = fc.asyncProperty(fc.dictionary(name, text), async (files) => {
      const folder = folderOf(files);
      const report = await readOrRefuse(async () =>
        reportSurvey(await readSurvey([folder], { timezone: 'UTC' }), termsOf({}), []),
      );
      outcomes.add(report === undefined);
      if (!report) return;
      expect(Object.keys(reportJson(report).rooms)).toHaveLength(report.rooms.length);
      expect(reportHtml(report)).not.toMatch(/NaN|undefined|<th><b>/);
    });
    await fc.assert(property, fuzzing(40));
    expect(outcomes.size).toBe(2);
  });

  test('names every file that cannot be read', async () => {
    await expect(surveyOf({ ...tour, 'a.csv': 'time,co2\n', 'b.csv': 'time,co2\n' })).rejects.toThrow(
      /a\.csv: No readable row.*\n.*b\.csv: No readable row/,
    );
  });

  test('reads doubtful dates as its other files have them, and otherwise stops', async () => {
    const early = { 'a.csv': 'time,co2\n02/03/2027 08:00,600' };
    const { rooms } = await surveyOf({ ...early, 'b.csv': 'time,co2\n02/13/2027 08:00,600' });
    expect(rooms.a.first).toBe('2027-02-03T08:00:00.000Z');
    await expect(surveyOf({ ...early, ...tour })).rejects.toThrow(/a\.csv.*--date-order/);
  });

  test('of nothing, or of too many files, is refused', async () => {
    await expect(surveyOf({})).rejects.toThrow('There is no recording in');
    const paths = Array.from({ length: LIMITS.surveyFiles + 1 }, (_, at) => `${at}.csv`);
    await expect(readSurvey(paths, { timezone: 'UTC' })).rejects.toThrow('over the limit of 1000');
  });

  test('takes a timetable from rooms with no sensors, which the service would refuse', () => {
    const site = JSON.stringify({ rooms: { all: { schedule: WEEKDAYS } } });
    const path = join(folderOf({ 'hours.json': site }), 'hours.json');
    expect(roomOf(minutes([DAY, 600]), { plans: plansOf(readTimetables(path)) }).hoursInUse).toBe(8);
    expect(() => readSite(path)).toThrow('sensors');
  });
});

test.each([
  [1900, 500],
  [500, 1900],
])('of %d and %d ppm at every time, the higher is judged', (...values) => {
  const readings = minutes([DAY, 0]).flatMap(([minute]) => values.map((ppm) => [minute, ppm]));
  expect(roomOf(readings, { standard: 'uba' })).toMatchObject({
    readings: 2 * DAY,
    hoursAbove: { 1500: 24 },
    verdict: { outcome: 'fail' },
  });
});

test.each(['uba', 'france', 'bb101', 'en16798'])(
  'one short gap in ten days is stated, and passes %s',
  (standard) => {
    const withGap = (length) =>
      roomOf(minutes([2 * DAY + 600, fresh], [length], [8 * DAY - 600 - length, fresh]), { standard });
    expect(withGap(45).verdict).toMatchObject({
      outcome: 'pass',
      reason: expect.stringContaining('missing for 45 min, on 2027-01-13'),
    });
    expect(withGap(DAY).verdict.outcome).toBe('unproven');
  },
);

test('a pass shows its peak and its worst days in every form', () => {
  const report = reportOf({
    b12: minutes([9 * DAY, fresh], [590, 1800], [10, 9000], [DAY, 600], [30, 1300]),
  });
  expect(reportJson(report).rooms.b12).toMatchObject({
    verdict: { outcome: 'pass' },
    peak: { ppm: 9000, time: '2027-01-20T09:50:00.000Z' },
    worstDays: [{ date: '2027-01-20', hoursOverLimit: 10, peakPpm: 9000 }, { date: '2027-01-21' }],
  });
  for (const text of [reportText(report), reportHtml(report)])
    expect(text).toMatch(/ass, with peaks.*peak was 9000 ppm.*2027-01-20/s);
  expect(reportHtml(report)).toContain('>10000</text>');
  expect(reportCsv(report)).toContain('9000,"2027-01-20 2027-01-21"');
});

test("a page names its source, period and standard, and shows each month and BB101's means", () => {
  const page = reportHtml(
    reportOf({ b12: minutes([DAY, 1600], [60 * DAY], [DAY, 700]) }, { standard: 'bb101' }),
  );
  expect(page).toMatch(
    /<thead>.*b12.*logger\.csv · 2027-01-11 00:00 to 2027-03-13 23:59 \(UTC\) · BB101.*<\/thead>/s,
  );
  expect(page).toContain('February 2027');
  expect(page).toMatch(/2027-01-11 <b>✕ 1600.*2027-03-13 <span>700/);
});

test('air changes in use are given apart from those of the empty room', () => {
  const decay = (perHour) => (minute) => 420 + 1200 * Math.exp((-perHour * minute) / 60);
  const readings = minutes([600, 450], [60, decay(4)], [360, 1620], [400, decay(0.3)]);
  for (const plans of [plansFor({ room: { schedule: WEEKDAYS } }), []])
    expect(roomOf(readings, { plans })).toMatchObject({
      airChangesInUse: { perHour: 4 },
      airChangesEmpty: { perHour: 0.3 },
    });
});

describe('temperature', () => {
  const JULY_MS = Date.parse('2027-07-05T00:00Z');
  const atCelsius = (...stretches) =>
    minutes(...stretches).map(([minute, celsius]) => [minute, 600, celsius]);

  test("is too cold under the room's own limit, while it is in use", () => {
    const plans = plansFor({ room: { schedule: WEEKDAYS, comfort: { heatToC: 18 } } });
    expect(roomOf(atCelsius([600, 15], [840, 19]), { plans }).temperature).toMatchObject({
      hoursMeasured: 8,
      hoursTooCold: 1.5,
    });
    expect(roomOf(minutes([60, 600])).temperature).toBeNull();
  });

  // With a running mean of 16 °C the limit is 27.08 °C.
  test.each([
    [600, 27.5, []],
    [120, 27.6, [1]],
    [180, 29, [1]],
    [181, 29, [1, 2]],
    [30, 31.5, []],
    [30, 31.6, [3]],
    [80, 32, [1, 2, 3]],
  ])('%d min of a summer day at %d °C break the criteria %j of TM52', (length, celsius, criteriaBroken) => {
    const { overheating } = roomOf(atCelsius([length, celsius], [DAY - length, 22]), {
      startMs: JULY_MS,
    }).temperature;
    expect(overheating).toMatchObject({
      indicative: true,
      criteriaBroken,
      overheats: criteriaBroken.length > 1,
    });
  });

  test("has a limit that follows the file's outdoor temperatures", async () => {
    const file = `time,co2,temperature,outdoor temperature\n${rowsOf(0, '600,29,20')}${rowsOf(2, '600,29,30')}`;
    expect((await surveyOf({ 'a.csv': file })).rooms.a.temperature.overheating).toMatchObject({
      outdoors: 'measured',
      lowestLimitC: 28.4,
      highestLimitC: 29.1,
      summerShareOver: null,
    });
  });
});
