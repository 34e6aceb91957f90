import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSurvey } from '../../../src/recordings/survey.ts';
import { reportSurvey } from '../../../src/reports/from-recording.ts';
import { reportJson } from '../../../src/reports/json.ts';
import { isoTime, MINUTE_MS, SECOND_MS } from '../../../src/time/clock.ts';
import { tempFolder } from '../disk.ts';
import { MONDAY_MS, termsOf } from './support.ts';

const DAY = 1440;

/** `cellsAt` gives the rows of a minute, which stand two seconds apart. */
function fileOf(header, cellsAt, { days = 2, everyMinutes = 5, fromMinute = 0 } = {}) {
  const rows = Array.from({ length: (days * DAY) / everyMinutes }, (_, step) => {
    const minute = fromMinute + step * everyMinutes;
    const timeOf = (turn) => isoTime(MONDAY_MS + minute * MINUTE_MS + 2 * turn * SECOND_MS).slice(0, 19);
    return [cellsAt(minute)].flat().map((cells, turn) => `${timeOf(turn)},${cells}`);
  });
  return `time,${header}\n${rows.flat().join('\n')}\n`;
}

async function roomsIn(files, standard = 'en16798') {
  const folder = tempFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const survey = await readSurvey([folder], { timezone: 'UTC' });
  return reportJson(reportSurvey(survey, termsOf({ standard }), [])).rooms;
}

const verdictsIn = async (files, standard?) =>
  Object.entries(await roomsIn(files, standard))
    .map(([name, { verdict }]) => `${name} ${verdict.outcome}`)
    .sort();
const fresh = (minute) => 600 + (minute % 7);
const isNoon = (minute) => Math.floor((minute % DAY) / 60) === 12;

test.each(['Channel', 'Logger no.', 'Unit', 'Lokaal'])(
  'rooms that are numbered under %s and read seconds apart stay apart',
  async (name) => {
    const file = fileOf(`${name},co2`, (minute) => ['101,1900', `102,${fresh(minute)}`]);
    expect(await verdictsIn({ 'a.csv': file })).toEqual(['a 101 fail', 'a 102 pass']);
  },
);

test('a noisy measurement in whole numbers tells no rooms apart', async () => {
  const file = fileOf(
    'Noise,co2',
    (minute) => `${40 + ((Math.imul(minute, minute) % 997) % 3)},${fresh(minute)}`,
  );
  expect(await verdictsIn({ 'a.csv': file })).toEqual(['a pass']);
});

test.each([[[1900, 500]], [[500, 1900]], [[510, 1900, 500, 520]]])(
  'of unlabelled readings %j that are seconds apart, the highest holds',
  async (levels) => {
    const { a } = await roomsIn({ 'a.csv': fileOf('co2', () => levels) });
    expect(a).toMatchObject({
      coverage: 1,
      hoursAbove: { 1500: expect.closeTo(48, 1) },
      verdict: { outcome: 'fail' },
    });
  },
);

test.each([
  ['Where', ['Hall', 'Art', 'Hall'], 'Art fail'],
  ['Class', ['101', '102', '101'], 'a 102 fail'],
])('a logger that goes back under %s still shows the bad room', async (name, rooms, verdict) => {
  const cellsAt = (minute) => {
    const day = Math.floor(minute / DAY);
    return `${rooms[day]},${day === 1 && minute % 600 < 40 ? 1900 : fresh(minute)}`;
  };
  expect(await verdictsIn({ 'a.csv': fileOf(`${name},co2`, cellsAt, { days: 3 }) })).toContain(verdict);
});

test.each([
  [
    ['1', '2'],
    ['1 fail', '2 pass'],
  ],
  [
    ['Room 2001', 'Room 2014'],
    ['Room 2001 fail', 'Room 2014 pass'],
  ],
  [['School 1', 'School 2'], ['School fail']],
  [['2027-01-11', '2027-01-13'], ['School fail']],
])(
  'the files %j of one location are joined only if a number cannot be a room',
  async ([bad, good], verdicts) => {
    const files = {
      [`${bad}.csv`]: fileOf('location,co2', () => 'School,1900'),
      [`${good}.csv`]: fileOf('location,co2', (minute) => `School,${fresh(minute)}`, { fromMinute: 2 * DAY }),
    };
    expect(await verdictsIn(files)).toEqual(verdicts);
  },
);

test.each(['KG 1', 'Ext 2', 'Salle Max Jacob'])('a room named %s is not left out', async (name) => {
  const file = fileOf(`Hall CO2,${name} CO2`, (minute) => `${fresh(minute)},1900`);
  expect(await verdictsIn({ 'a.csv': file })).toEqual([`${name} fail`, 'Hall pass'].sort());
});

const LAYOUTS = [
  (name, ppmAt) => fileOf(`Hall CO2,${name}`, (minute) => `${fresh(minute)},${ppmAt(minute)}`),
  (name, ppmAt) =>
    fileOf('series,value', (minute) => [`Hall CO2,${fresh(minute)}`, `${name},${ppmAt(minute)}`]),
];
const staleOnDayTwo = (minute) => fresh(minute) + (minute < DAY ? 0 : 1300);

test.each(['Est', 'Aile Est 2', 'KG', 'Alarm room', 'Outdoor classroom'])(
  'a room named %s is known by its stale air, however late that comes',
  async (name) => {
    for (const layout of LAYOUTS) {
      const verdicts = await verdictsIn({ 'a.csv': layout(`${name} CO2`, staleOnDayTwo) });
      expect(verdicts.map((text) => text.replace(/^a /, '')).sort()).toEqual(
        [`${name} fail`, 'Hall pass'].sort(),
      );
    }
  },
);

test('of a dashboard’s series that name no quantity, an outdoor classroom is a room and the outdoors is none', async () => {
  const file = fileOf('series,value', (minute) => [
    `Hall,${fresh(minute)}`,
    `Outdoor classroom,${staleOnDayTwo(minute)}`,
    `Outdoors,${fresh(minute)}`,
    `Outdoor light,${isNoon(minute) ? 5000 + (minute % 60) : 0}`,
  ]);
  expect(await verdictsIn({ 'a.csv': file })).toEqual(['a Hall pass', 'a Outdoor classroom fail']);
});

test.each([
  ['Outdoor CO2', fresh],
  ['Alarm CO2', () => 1500],
  ['Hall CO2 trend', staleOnDayTwo],
  ['SGP30 eCO2', staleOnDayTwo],
])('%s is no room', async (name, ppmAt) => {
  for (const layout of LAYOUTS)
    expect(await verdictsIn({ 'a.csv': layout(name, ppmAt) })).toEqual(['a pass']);
});

test('a logger that was not cleared cannot thin out a bad room with a good one', async () => {
  const ppmAt = (minute) => (minute >= 20 * DAY && minute % DAY < 240 ? 1900 : fresh(minute));
  const files = {
    'Art.csv': fileOf('co2', ppmAt, { days: 20 }),
    'Hall.csv': fileOf('co2', ppmAt, { days: 21 }),
  };
  expect(await verdictsIn(files)).toEqual(['Art pass', 'Hall unproven']);
});

test.each([
  ['>2000', 'fail'],
  ['2000+', 'fail'],
  ['2000', 'unproven'],
  ['1990', 'pass'],
])('an hour a day at %s gives BB101 the verdict %s', async (top, outcome) => {
  const file = fileOf('co2', (minute) => (isNoon(minute) ? top : fresh(minute)));
  expect(await verdictsIn({ 'a.csv': file }, 'bb101')).toEqual([`a ${outcome}`]);
});

test.each([
  ['CO2 avg,CO2 max', '', 2400, 'unproven'],
  ['CO2 avg,CO2 max', '', 990, 'pass'],
  ['entity_id,mean,max', 'sensor.co2,', 2400, 'unproven'],
])(
  'means under %s%s, beside maxima of %i, are %s for a limit that allows no excess',
  async (header, id, max, outcome) => {
    const file = fileOf(header, (minute) => `${id}${fresh(minute)},${isNoon(minute) ? max : 700}`, {
      everyMinutes: 60,
    });
    expect(await verdictsIn({ 'a.csv': file }, 'uba')).toEqual([`a ${outcome}`]);
  },
);

test.each([
  ['never moves', () => 400, 'unproven'],
  ['freezes after a day', (minute) => (minute < DAY ? fresh(minute) : 612), 'unproven'],
  ['rests on its floor through a holiday', (minute) => (minute < DAY ? fresh(minute) : 400), 'pass'],
])('a sensor that %s', async (_, ppmAt, outcome) => {
  expect(await verdictsIn({ 'a.csv': fileOf('co2', ppmAt, { days: 5 }) })).toEqual([`a ${outcome}`]);
});

test.each([
  ['+01:00', '2027-01-10T23:00'],
  ['CET', '2027-01-10T23:00'],
  ['America/Denver', '2027-01-11T07:00'],
])('a column that gives the zone as %s places the times', async (zone, first) => {
  const { a } = await roomsIn({ 'a.csv': fileOf('Timezone,co2', (minute) => `${zone},${fresh(minute)}`) });
  expect(a.first).toContain(first);
});

test('a reading every three hours says nothing of the two in between', async () => {
  const { a } = await roomsIn({ 'a.csv': fileOf('co2', fresh, { days: 10, everyMinutes: 180 }) }, 'bb101');
  expect(a.coverage).toBeCloseTo(1 / 3, 1);
  expect(a.verdict.outcome).toBe('unproven');
});
