import { truncate } from 'node:fs/promises';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../../src/recordings/limits.ts';
import { readRecording } from '../../../src/recordings/read-recording.ts';
import { fileWith, lines, read, refusal } from './support.ts';

const HEADER = 'time,co2,temp';
const FIRST = '2024-01-15 08:00,1250,20.5';
const SECOND = '2024-01-15 08:05,640,21';
const PLAIN = lines(HEADER, FIRST, SECOND);

describe('ways of saving one table', () => {
  test.each<[string, string | Buffer]>([
    ['plain', PLAIN],
    ['no final line end', PLAIN.trim()],
    ['BOM and CRLF', `\uFEFF${PLAIN.replaceAll('\n', '\r\n')}`],
    ['CR', PLAIN.replaceAll('\n', '\r')],
    ['Unicode text', Buffer.from(`\uFEFF${PLAIN.replaceAll(',', '\t')}`, 'utf16le')],
    ['semicolons and decimal commas', PLAIN.replaceAll(',', ';').replace('.', ',')],
    ['commas in a semicolon header', PLAIN.replaceAll(',', ';').replace('co2;temp', 'CO2, ppm;Temp, °C')],
    ['spaces and quotes', lines('time, "co2", temp', '2024-01-15 08:00, "1,250", "20,5"', SECOND)],
    ['bars', PLAIN.replaceAll(',', '|')],
    ['trailing separators', lines(HEADER, `${FIRST},`, `${SECOND},`)],
    ['empty rows', lines('', HEADER, ',,', FIRST, '  ', SECOND, '')],
    [
      'titles that mention CO2',
      `${lines('sep=,', 'CO2 log, date unknown', 'Start,2024-01-15 08:00')}${PLAIN}`,
    ],
    ['a row of units', lines(HEADER, ',ppm,°C', FIRST, SECOND)],
    ["R's row names", lines(HEADER, `"1",${FIRST}`, `"2",${SECOND}`)],
    ['an unnamed time column', lines(',co2,temp', FIRST, SECOND)],
    ['ragged rows and a remark of two lines', lines(`${HEADER},remark`, `${FIRST},"door\nopen"`, SECOND)],
    ['a repeated header', lines(HEADER, FIRST, HEADER, SECOND)],
    ['newest first', lines(HEADER, SECOND, FIRST)],
  ])('%s', async (_, contents) => {
    expect((await read(contents)).series).toEqual([
      {
        name: 'room',
        times: ['2024-01-15T08:00', '2024-01-15T08:05'],
        co2Ppm: [1250, 640],
        temperatureC: [20.5, 21],
      },
    ]);
  });
});

describe('dropped rows', () => {
  test('are counted in one note, with the line of the first', async () => {
    const { co2Ppm, notes } = await read(lines(HEADER, FIRST, '', 'reboot', SECOND, 'Total,1890,41.5'));
    expect(co2Ppm).toEqual([1250, 640]);
    expect(notes).toContain('no readable date and time (2 rows, first on line 4: "reboot")');
  });

  test('include one that an unquoted comma has shifted', async () => {
    const { co2Ppm, notes } = await read(lines(HEADER, '2024-01-15 07:55,1,300,20', FIRST, SECOND));
    expect(co2Ppm).toEqual([1250, 640]);
    expect(notes).toContain('more cells than the header has names (1 row, first on line 2');
  });

  test('stop the reading when they are most of the file', async () => {
    const shifted = lines('time,temp,co2', '2024-01-15 08:00,20,5,600', '2024-01-15 08:05,20,6,610');
    expect(await refusal(read(shifted))).toMatch(/Most rows cannot be read.*line 2/);
  });
});

describe('refusals', () => {
  test.each<[string, string | Buffer, RegExp]>([
    ['an empty file', '', /is empty/],
    ['blank lines', '\n \n', /is empty/],
    ['an archive', gzipSync(PLAIN), /not a text file/],
    ['zeros', Buffer.alloc(1_000_000), /not a text file/],
    ['no header', lines(FIRST, SECOND), /No header was found/],
    ['a header alone', lines(HEADER), /No readable row follows the header on line 1/],
    ['no CO2 values', lines(HEADER, '2024-01-15 08:00,n/a,20'), /no CO2 readings.*line 2: "n\/a"/],
    ['an open quote', lines(HEADER, FIRST, `"${SECOND}`, SECOND), /Line 3 has a quote/],
    ['moved columns', lines(HEADER, FIRST, 'time,temp,co2', SECOND), /Line 3 is a header unlike/],
    ['a second table', lines('Art', HEADER, FIRST, 'Hall', HEADER, SECOND), /Line 4 .* titled "Hall"/],
    [
      'tables side by side',
      lines('time,Art CO2,time,Hall CO2', '2024-01-15 08:00,1900,2024-01-17 08:00,600'),
      /columns 1 and 3 hold different times/,
    ],
    ['a long row', `${PLAIN}${'x'.repeat(2 * LIMITS.rowBytes)}`, /Line 4 is over the limit of 64000 bytes/],
    ['a long row of nothing', `${PLAIN}${','.repeat(2 * LIMITS.rowBytes)}`, /Line 4 is over the limit/],
    ['too many columns', lines(HEADER + ',x'.repeat(LIMITS.columns), FIRST), /limit of 1000 columns/],
    ['too many lines', PLAIN + '\n'.repeat(LIMITS.lines), /limit of 5 million lines/],
    [
      'too many rooms',
      lines(`room,${HEADER}`, ...Array.from({ length: LIMITS.series + 1 }, (_, at) => `r${at},${FIRST}`)),
      /Line 1002: .*"room" are over the limit of 1000/,
    ],
  ])('%s', async (_, contents, message) => {
    expect(await refusal(read(contents))).toMatch(message);
  });

  test('a missing file, a directory and a file too large are named', async () => {
    const path = await fileWith(PLAIN);
    const refusalOf = (target: string): Promise<string> =>
      refusal(readRecording(target, { timezone: 'UTC' }));
    expect(await refusalOf(`${path}x`)).toBe(`${path}x: There is no such file.`);
    expect(await refusalOf(dirname(path))).toContain('is a directory');
    await truncate(path, LIMITS.fileBytes + 1);
    expect(await refusalOf(path)).toContain('limit of 1000 MB');
  });
});

test('a long file keeps each value with its time, and its line numbers', async () => {
  const count = 10_000;
  // Stepping by a prime visits every minute once, out of order.
  const minutes = Array.from({ length: count }, (_, at) => (at * 7919) % count);
  const rows = minutes.map((minute) => `${1_700_000_000 + minute * 60},${minute},20`);
  const { co2Ppm, notes } = await read(lines(HEADER, ...rows, 'end'));
  expect(co2Ppm).toEqual(minutes.toSorted((a, b) => a - b));
  expect(notes).toContain(`line ${count + 2}: "end"`);
});
