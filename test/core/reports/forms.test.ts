import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePeriod } from '../../../src/cli/reports/period.ts';
import { reportText } from '../../../src/cli/reports/text.ts';
import { readCycleTables } from '../../../src/history/read-history.ts';
import { reportCsv } from '../../../src/reports/csv.ts';
import { historyCsv } from '../../../src/reports/history-csv.ts';
import { reportHtml } from '../../../src/reports/html/page.ts';
import { reportJson } from '../../../src/reports/json.ts';
import { RowWriter } from '../../../src/reports/row-writer.ts';
import { zoneNamed } from '../../../src/reports/zone.ts';
import { pack } from '../../../src/store/segments/pack.ts';
import { isoTime } from '../../../src/time/clock.ts';
import { MONDAY_MS, minutes, reportOf } from './support.ts';

const DAYS = minutes([1380, 600], [60, 1600], [1440], [1440, 600]);
const rowsOf = (csv: string) => parse(csv, { bom: true, columns: true });

test("a room's name stays text in each form", () => {
  const names = ['<script>alert("x")</script>', '=1+1', '\x1b[2Jwiped', '__proto__'];
  const report = reportOf(Object.fromEntries(names.map((name) => [name, DAYS])));
  expect(Object.keys(reportJson(report).rooms)).toEqual(names);
  expect(rowsOf(reportCsv(report)).map(({ room }) => room)).toEqual(names.with(1, "'=1+1"));
  expect(reportText(report)).not.toContain('\x1b');
  expect(reportHtml(report)).toContain('&lt;script&gt;alert(&quot;x&quot;)');
  expect(reportHtml(report)).not.toMatch(/<script|\b(src|href)=|https?:|NaN|undefined/);
});

test('each form for people gives the verdict, the coverage and what is unverified', () => {
  const report = reportOf({ b12: DAYS }, { standard: 'france' });
  for (const text of [reportText(report), reportHtml(report)])
    expect(text.replace(/\s+/g, ' ')).toMatch(/(?=.*fail)(?=.*66\.7 %)(?=.*ICONE is 0)(?=.*2012 decree)/);
  expect(rowsOf(reportCsv(report))).toMatchObject([
    {
      verdict: 'fail',
      coverage: '0.6666',
      'hours Prompt action': '1',
      ICONE: '0',
      unverified: expect.stringContaining('2012'),
    },
  ]);
});

test('the calendar shades each day, and the plot breaks at a gap', () => {
  const page = reportHtml(reportOf({ b12: DAYS }));
  const shadeOf = (date) => new RegExp(`<rect class="(\\w+)"[^>]*/><text[^>]*>${date}<`).exec(page)[1];
  expect([10, 11, 12, 13].map(shadeOf)).toEqual(['unused', 'shade2', 'missing', 'shade0']);
  expect(page.match(/class="mean"/g)).toHaveLength(2);
});

test('an export escapes formulas but not numbers, and has one header however long it is', async () => {
  const state = { co2: null, temperature: -2.5, mode: 'auto', alarms: [], reason: '@SUM(A1), "é"' };
  const records = Array.from({ length: 600 }, (_, at) => ({
    sequence: at + 1,
    wallMs: MONDAY_MS,
    body: { rooms: [{ room: '-b12', state }] },
  }));
  const part = { pack: Buffer.from(pack(records)).toString('base64') };
  const history = { readState: async () => null, readRange: async () => ({ parts: [part, part] }) };
  const cycles = () =>
    readCycleTables(history, { fromWallMs: 0, toWallMs: 2 ** 45 }, { onDamage: expect.unreachable });
  const chunks = [];
  for await (const chunk of historyCsv(cycles(), zoneNamed('Europe/Paris'))) chunks.push(chunk);
  const rows = rowsOf(chunks.join(''));
  expect(chunks.length).toBeGreaterThan(1);
  expect(rows).toHaveLength(1200);
  expect(rows.at(-1)).toMatchObject({
    time: '2027-01-11T00:00:00.000Z',
    'local time': '2027-01-11 01:00:00',
    room: "'-b12",
    co2: '',
    temperature: '-2.5',
    reason: `'@SUM(A1), "é"`,
  });
});

test('an export writes any number as JavaScript does, however long the row grows', () => {
  const number = fc.oneof(
    fc.double(),
    fc.integer().map((whole) => whole / 100),
    fc.nat(2000).map((whole) => whole / 100),
  );
  const property = fc.property(fc.array(number), fc.nat(200_000), (numbers, length) => {
    const writer = new RowWriter();
    writer.write(Buffer.alloc(length, 'x'));
    for (const each of numbers) writer.writeNumber(each);
    const cells = numbers.map((each) => (Number.isNaN(each) ? '' : String(each)));
    expect(writer.take().toString()).toBe(['x'.repeat(length), ...cells].join(','));
  });
  fc.assert(property, { seed: 1 });
});

test('a day alone means all of it, and a period cannot run backwards', async () => {
  const period = async (from, to) =>
    Object.values(await parsePeriod({ from, to }, 'Europe/Paris')).map(isoTime);
  expect(await period('2027-03-28', '2027-03-28')).toEqual([
    '2027-03-27T23:00:00.000Z',
    '2027-03-28T22:00:00.000Z',
  ]);
  expect(await period('2027-01-11 9am', undefined)).toEqual(['2027-01-11T08:00:00.000Z']);
  await expect(period('2027-01-12', '2027-01-11')).rejects.toThrow('--from must come before --to');
  await expect(period('01/02/2027', undefined)).rejects.toThrow('Cannot read "01/02/2027"');
});
