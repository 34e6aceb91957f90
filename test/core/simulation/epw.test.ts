import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../../src/common/errors.ts';
import { readEpw } from '../../../src/simulation/epw.ts';
import type { WeatherYear } from '../../../src/simulation/weather.ts';
import { tempFolder } from '../disk.ts';

const HOUR_MS = 3_600_000;
const [MINUTE, TEMPERATURE, SUN, WIND, RAIN] = [4, 6, 13, 21, 33];
const HEADER = ['LOCATION,"Test', 'DATA PERIODS,1,1'];

/** The temperature is the hour of the day. Columns that are not read hold 55, so that a shift shows. */
const HOURS = Array.from({ length: 8760 }, (_, index) => {
  const start = new Date(index * HOUR_MS);
  const hour = start.getUTCHours() + 1;
  const cells = [1999, start.getUTCMonth() + 1, start.getUTCDate(), hour, ...Array(31).fill(55)];
  return Object.assign(cells, {
    [TEMPERATURE]: hour,
    [SUN]: 100,
    [WIND]: 4,
    [RAIN]: index === 12 ? 2 : 999,
  }).join();
});

function read(hours, lineEnd = '\r\n') {
  const path = join(tempFolder(), 'year.epw');
  writeFileSync(path, [...HEADER, ...hours, ''].join(lineEnd));
  return readEpw(path);
}

const withCell = (line, column, cell) => line.split(',').with(column, cell).join();
const setCell = (index, column, cell) => HOURS.with(index, withCell(HOURS[index], column, cell));
const endOfHour = (year, index) => year.at(Date.UTC(2027, 0, 1, index + 1));
const everyHour = (year) => JSON.stringify(HOURS.map((_, index) => endOfHour(year, index)));

test('an hour is stamped with its end', () => {
  expect(read(HOURS).at(Date.UTC(2027, 0, 1, 12, 30))).toEqual({
    temperatureC: 12.5,
    windMetresPerSecond: 4,
    sunWattsPerM2: 100,
    isRaining: true,
    rainMmPerHour: 2,
    windFromDegrees: 55,
  });
});

test('a missing value repeats the hour before, which for the first is the last', () => {
  expect(endOfHour(read(setCell(40, TEMPERATURE, '99.9')), 40)).toMatchObject({
    temperatureC: 16,
    isRaining: false,
  });
  expect(endOfHour(read(setCell(0, TEMPERATURE, '99.9')), 0).temperatureC).toBe(24);
});

test('the lines of a file in quarter hours make up their hour', () => {
  const quarters = HOURS.flatMap((line) => [15, 30, 45, 60].map((minute) => withCell(line, MINUTE, minute)));
  for (const [at, sun] of [0, 100, 9999, 500].entries())
    quarters[at] = withCell(withCell(withCell(quarters[at], SUN, sun), RAIN, 0.1), TEMPERATURE, at);
  const year = read(quarters);
  expect(endOfHour(year, 0)).toMatchObject({ temperatureC: 1.5, sunWattsPerM2: 200 });
  expect(year.at(Date.UTC(2027, 0, 1, 0, 30)).isRaining).toBe(true);
  expect(endOfHour(year, 5000)).toEqual(endOfHour(read(HOURS), 5000));
});

test("a pyranometer's reading just below zero at night is darkness", () => {
  expect(endOfHour(read(setCell(2, SUN, '-1.8')), 2).sunWattsPerM2).toBe(0);
});

test.each([
  ['a year from July to June', [...HOURS.slice(4344), ...HOURS.slice(0, 4344)]],
  ['a leap day', HOURS.toSpliced(1416, 0, withCell(HOURS[1415], 2, 29))],
  [
    "a typical year's mix of years, and of minutes 0 and 60",
    HOURS.map((line, at) => withCell(withCell(line, 0, 2005 - (at % 13)), MINUTE, at < 744 ? 0 : 60)),
  ],
  ["a spreadsheet's padding", [...HOURS.map((line) => line + ','.repeat(33)), ','.repeat(67)]],
  ['spaces and empty lines', HOURS.flatMap((line) => [` ${line.replaceAll(',', ' , ')} `, ''])],
  ["an old Mac's line ends", HOURS, '\r'],
])('%s changes nothing', (_, hours, lineEnd) => {
  expect(everyHour(read(hours, lineEnd))).toBe(everyHour(read(HOURS)));
});

test.each([
  ["has 8660 of a year's 8760 hours. It lacks hour 5 of 5 January", HOURS.toSpliced(100, 100)],
  ['line 8763: hour 1 of 1 January comes twice', [...HOURS, ...HOURS]],
  [
    'line 8763: hour 1 of 1 January comes twice',
    [0, 60].flatMap((minute) => HOURS.map((line) => withCell(line, MINUTE, minute))),
  ],
  ['with commas between values', HOURS.map((line) => line.replaceAll(',', ';'))],
  ['line 3: it has over 35 values', HOURS.map((line) => withCell(line, TEMPERATURE, '7,1'))],
  ['line 6: it has 34 values', HOURS.with(3, HOURS[3].replace(',55,', ','))],
  ['line 6: the year must be followed by a month', setCell(3, 1, 13)],
  ['line 6: the temperature is not a number', setCell(3, TEMPERATURE, 'warm')],
  ['line 6: the temperature is 86, and must be from -90 to 70 °C', setCell(3, TEMPERATURE, 86)],
  ['line 6: the wind is -Infinity', setCell(3, WIND, '-1e999')],
  ['the sun has been missing for over 24 hours', HOURS.map((line) => withCell(line, SUN, 9999))],
  ['over 50000 lines', ['\n'.repeat(7_000_000)]],
  ['line 3: the year must be followed by a month', [`1${','.repeat(15_000_000)}`]],
  ['line 6: the wind is not a number', setCell(3, WIND, `${'1'.repeat(5_000_000)}x`)],
  ['over 16 MB', [' '.repeat(17_000_000)]],
])('refuses with "%s"', (cause, hours) => {
  expect(() => read(hours)).toThrow(cause);
});

test('damage to one line is refused with its place, or spoils no other hour and leaves possible weather', () => {
  const cell = fc.oneof(
    fc.string(),
    fc.double().map(String),
    fc.integer({ min: -100, max: 100 }).map(String),
    fc.constantFrom('', '0x10', '1,5', '"4"', '4\n', '٤'),
  );
  const column = fc.constantFrom(0, 1, 2, 3, TEMPERATURE, SUN, WIND, RAIN);
  const damage = fc.oneof(
    fc.tuple(column, cell).map(
      ([at, text]) =>
        (line) =>
          withCell(line, at, text),
    ),
    fc.tuple(fc.nat(110), fc.nat(4), fc.string({ maxLength: 2 })).map(
      ([at, cut, text]) =>
        (line) =>
          line.slice(0, at) + text + line.slice(at + cut),
    ),
  );
  const whole = read(HOURS);
  fc.assert(
    fc.property(fc.nat(8759), damage, (index, spoil) => {
      let year: WeatherYear;
      try {
        year = read(HOURS.with(index, spoil(HOURS[index])));
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        expect(error.message).toMatch(/year\.epw(, line \d+: | has 8759 of .* It lacks hour)/);
        return;
      }
      const { temperatureC, windMetresPerSecond, sunWattsPerM2 } = endOfHour(year, index);
      expect(Math.abs(temperatureC)).toBeLessThanOrEqual(90);
      expect(Math.min(windMetresPerSecond, sunWattsPerM2)).toBeGreaterThanOrEqual(0);
      const differs = (_, hour) =>
        hour !== index && endOfHour(year, hour).temperatureC !== endOfHour(whole, hour).temperatureC;
      expect(HOURS.findIndex(differs)).toBe(-1);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a wind direction that cannot be is passed over', () => {
  expect(endOfHour(read(setCell(40, 20, '-9')), 40).windFromDegrees).toBe(55);
});
