import { writeFile } from 'node:fs/promises';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { LIMITS } from '../../../src/recordings/limits.ts';
import { readRecording } from '../../../src/recordings/read-recording.ts';
import { damagedText, fuzzing, readOrRefuse } from '../../faults/damage.ts';
import { fileWith, read, refusal } from './support.ts';

const text = (words) => `<c t="inlineStr"><is><t>${words}</t></is></c>`;
const number = (value, style = 0) => `<c s="${style}"><v>${value}</v></c>`;
const sheetOf = (...rows) =>
  `<worksheet><sheetData>${rows.map((cells) => `<row>${cells}</row>`).join('')}</sheetData></worksheet>`;
const [DATE, CLOCK, PPM] = [1, 2, 3];
const PLAIN = sheetOf(text('When') + text('CO2'), number(46097.33333333333, DATE) + number(812, PPM));

function partsOf(sheets: Record<string, string>, properties = '') {
  const names = Object.keys(sheets);
  return {
    'xl/workbook.xml': `<workbook><workbookPr ${properties}/><sheets>${names.map((name, at) => `<sheet name="${name}" r:id="r${at}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${names.map((_, at) => `<Relationship Id="r${at}" Target="worksheets/${at}.xml"/>`).join('')}</Relationships>`,
    'xl/sharedStrings.xml': '<sst><si><r><t>CO</t></r><r><t>2</t></r><rPh><t>hint</t></rPh></si></sst>',
    'xl/styles.xml':
      '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="dd/mm/yyyy\\ hh:mm"/><numFmt numFmtId="165" formatCode="0 &quot;ppm&quot;"/></numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="20"/><xf numFmtId="165"/></cellXfs></styleSheet>',
    ...Object.fromEntries(names.map((name, at) => [`xl/worksheets/${at}.xml`, sheets[name]])),
  };
}

const zipped = (parts) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, Buffer.from(xml)]))),
  );
const workbook = (sheets, properties = '') => zipped(partsOf(sheets, properties));

test.each([
  ['a date and time in one cell', PLAIN, ''],
  ['prefixed tags', PLAIN.replace(/<(\/?)/g, '<$1x:'), ''],
  ['days from 1904', PLAIN.replace('46097', '44635'), 'date1904="1"'],
  [
    'times and numbers as text',
    sheetOf(text('time') + text('CO2'), text('16/03/2026 08:00') + text('812')),
    '',
  ],
  [
    'a title, a gap, a shared text, a formula and a column for the clock',
    sheetOf(
      text('Survey'),
      `${text('Date')}${text('Time')}<c r="E2" t="s"><v>0</v></c>`,
      `${number(46097, DATE)}${number(1 / 3, CLOCK)}<c r="D3"/><c r="E3"><f>800+12</f><v>812</v></c>`,
    ),
    '',
  ],
])('a workbook with %s', async (_, sheet, properties) => {
  expect((await read(workbook({ Sheet1: sheet }, properties))).series).toMatchObject([
    { name: 'room', times: ['2026-03-16T08:00'], co2Ppm: [812] },
  ]);
});

test('each sheet with readings is a room', async () => {
  const { series, notes } = await read(
    workbook({ About: sheetOf(text('Hello')), 'Art &amp; craft': PLAIN, Hall: PLAIN }),
  );
  expect(series.map(({ name }) => name)).toEqual(['Art & craft', 'Hall']);
  expect(notes).toContain('Left out a sheet. Sheet "About"');
});

test('a sheet that sums up is left out, and one whose readings are in doubt stops the reading', async () => {
  const header = text('When') + text('CO2');
  const hoursOf = (cellAt) =>
    sheetOf(header, ...Array.from({ length: 12 }, (_, at) => cellAt(at) + number(900)));
  const Art = hoursOf((hour) => number(46097 + hour / 24, DATE));
  const { series, notes } = await read(workbook({ Summary: PLAIN, Art }));
  expect(series).toMatchObject([{ co2Ppm: Array(12).fill(900) }]);
  expect(notes).toContain('Left out the sheet "Summary"');
  const Hall = hoursOf((hour) => text(`01/02/2026 ${hour}:00`));
  expect(await refusal(read(workbook({ Art, Hall })))).toMatch(/Sheet "Hall".*--date-order/);
});

/** Changes the size that the zip's directory states for its last part, which is the sheet. */
function statingSize(file: Buffer, bytes: number): Buffer {
  file.writeUInt32LE(bytes, file.lastIndexOf('PK\x01\x02') + 24);
  return file;
}

test.each([
  ['unpacks to too much', statingSize(workbook({ a: PLAIN }), LIMITS.workbookBytes + 1), /limit of 300 MB/],
  ['unpacks to more than it states', statingSize(workbook({ a: PLAIN }), 50), /is damaged/],
  ['is cut short', workbook({ a: PLAIN }).subarray(0, 300), /is damaged/],
  ['has a tag with no end', workbook({ a: `<row r="${'1'.repeat(2e6)}` }), /never ends/],
  [
    'has a cell far to the right',
    workbook({ a: sheetOf('<c r="XFD1"><v>1</v></c>') }),
    /limit of 1000 columns/,
  ],
  ['nests its tags without end', workbook({ a: '<row>'.repeat(200) }), /nest over 100 deep/],
  ['is another kind of zip', zipped({ 'a.csv': 'time,co2' }), /no \.xlsx workbook/],
])('a workbook that %s is refused', async (_, file, message) => {
  expect(await refusal(read(file))).toMatch(message);
});

test('a damaged workbook is read or refused, and never crashes', async () => {
  const parts = partsOf({ a: PLAIN });
  const words = [
    '<',
    '>',
    '"',
    '&',
    '&#x110000;',
    '-1',
    '1e999',
    '<row>',
    '</c>',
    ' t="s"',
    ' r="ZZ0"',
    '../',
  ];
  const badXml = Object.entries(parts).map(([name, xml]) =>
    damagedText(xml, words).map((damaged) => zipped({ ...parts, [name]: damaged })),
  );
  const good = zipped(parts);
  const badZip = fc.tuple(fc.nat(good.length - 1), fc.nat(255)).map(([at, byte]) => good.with(at, byte));
  const path = await fileWith('');
  const outcomes = new Set();
  const property = fc.asyncProperty(fc.oneof(badZip, badZip, ...badXml), async (file) => {
    await writeFile(path, file);
    outcomes.add((await readOrRefuse(() => readRecording(path, { timezone: 'UTC' }))) === undefined);
  });
  await fc.assert(property, fuzzing(150));
  expect(outcomes.size).toBe(2);
});
