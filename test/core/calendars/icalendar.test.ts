import { expect, test } from 'vitest';
import { ICalendar } from '../../../src/calendars/icalendar.ts';
import { ics, outlookZone } from './support.ts';

const SPRING = { fromWallMs: Date.parse('2027-03-01T00:00Z'), toWallMs: Date.parse('2027-06-30T00:00Z') };

const read = (text, zone = 'Europe/Paris') => new ICalendar(Buffer.from(text), zone).read(SPRING);
const utc = (wallMs) => new Date(wallMs).toISOString().slice(5, 16);
const periods = (...events) =>
  read(ics(...events)).occurrences.map(({ fromMs, toMs }) => `${utc(fromMs)} ${utc(toMs)}`);
const starts = (...events) => periods(...events).map((period) => period.slice(0, 11));

/** Mondays from 22 March. The clocks change on the 28th. */
const weekly = (rule = 'COUNT=3', zone = ';TZID=Europe/Paris') => [
  'UID:judo',
  'SUMMARY:Judo',
  `DTSTART${zone}:20270322T180000`,
  `DTEND${zone}:20270322T200000`,
  `RRULE:FREQ=WEEKLY;${rule}`,
];
const [FIRST, SECOND, THIRD] = ['03-22T17:00', '03-29T16:00', '04-05T16:00'];
const changeOfSecond = (...lines) => [
  'UID:judo',
  'RECURRENCE-ID;TZID=Europe/Paris:20270329T180000',
  ...lines,
];
const TUESDAY = ['DTSTART:20270330T170000Z', 'DTEND:20270330T180000Z'];

test.each([
  ['an IANA name with no definition', 'Europe/Paris', []],
  ['a Windows name with no definition', 'Romance Standard Time', []],
  ['a Windows name with its definition', 'W. Europe Standard Time', [outlookZone('W. Europe Standard Time')]],
  ['a zone that only its definition explains', 'Customized Time Zone', [outlookZone('Customized Time Zone')]],
  ['a name with commas', '"Paris, bureau"', [outlookZone('Paris\\, bureau')]],
  ["Outlook's description", '"(UTC+01:00) Amsterdam, Berlin, Bern, Rome"', []],
  ["Outlook's description without its quotes", '(UTC+01:00) Brussels, Copenhagen', []],
  ["Thunderbird's prefix", '/mozilla.org/20070129_1/Europe/Paris', []],
])('%s keeps to its own clock across a change', (_, name, definitions) => {
  const { occurrences, notes, faults } = read(
    ics(...definitions, weekly('COUNT=3', `;TZID=${name}`)),
    'Asia/Tokyo',
  );
  expect(occurrences.map(({ fromMs }) => utc(fromMs))).toEqual([FIRST, SECOND, THIRD]);
  expect([...notes, ...faults]).toEqual([]);
});

test("a time with no zone is the site's, and so is one in a zone that means nothing, with a note", () => {
  expect(starts(weekly('COUNT=3', ''))).toEqual([FIRST, SECOND, THIRD]);
  const { occurrences, notes } = read(ics(weekly('COUNT=1', ';TZID=BST')), 'Europe/London');
  expect(utc(occurrences[0].fromMs)).toBe('03-22T18:00');
  expect(notes).toEqual([expect.stringContaining('"BST" is not known')]);
});

test.each([
  ['UNTIL=20270329T160000Z', [FIRST, SECOND]],
  ['UNTIL=20270329T155959Z', [FIRST]],
  ['UNTIL=20270329', [FIRST, SECOND]],
  ['INTERVAL=2;COUNT=2;', [FIRST, THIRD]],
  ['BYDAY=MO,TH;COUNT=3', [FIRST, '03-25T17:00', SECOND]],
])('a weekly rule with %s', (rule, expected) => {
  expect(starts(weekly(rule))).toEqual(expected);
});

test.each([
  ['20100104', 'FREQ=WEEKLY;INTERVAL=3;BYDAY=MO,SU;UNTIL=20270321', ['03-15', '03-21']],
  ['20260131', 'FREQ=MONTHLY', ['03-31', '05-31']],
  ['20270129', 'FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;COUNT=4', ['03-31', '04-30']],
  ['20200525', 'FREQ=YEARLY;BYDAY=MO;BYMONTH=5;BYSETPOS=-1', ['05-31']],
  ['20240229', 'FREQ=YEARLY', []],
  ['20260101', 'FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30', []],
])('from %s, %s', (date, rule, days) => {
  const event = [`DTSTART:${date}T100000Z`, 'DURATION:PT1H', `RRULE:${rule}`];
  expect(starts(event)).toEqual(days.map((day) => `${day}T10:00`));
  expect(read(ics(event)).faults).toEqual([]);
});

test.each([
  'EXDATE;TZID=Europe/Paris:20270329T180000',
  'EXDATE:20270329T160000Z',
  'EXDATE;VALUE=DATE:20270329',
  'EXDATE:20270329',
  'EXDATE:20270101T180000,20270329T180000',
])('%s drops one occurrence', (line) => {
  expect(starts([...weekly(), line])).toEqual([FIRST, THIRD]);
});

test('extra dates and periods are added', () => {
  const extras = ['RDATE;VALUE=DATE:20270401', 'RDATE;VALUE=PERIOD:20270402T080000Z/PT30M'];
  expect(periods([...weekly('COUNT=1'), ...extras]).slice(1)).toEqual([
    '04-01T16:00 04-01T18:00',
    '04-02T08:00 04-02T08:30',
  ]);
});

test('a moved occurrence moves in its own series alone, wherever it stands in the file', () => {
  const other = [
    'UID:choir',
    'DTSTART;TZID=Europe/Paris:20270329T180000',
    'DURATION:PT1H',
    'RRULE:FREQ=DAILY;COUNT=1',
  ];
  expect(starts(changeOfSecond(...TUESDAY), weekly())).toEqual([FIRST, '03-30T17:00', THIRD]);
  expect(periods(changeOfSecond(...TUESDAY), weekly(), other)[1]).toBe('03-29T16:00 03-29T17:00');
});

test('a change may move all later occurrences', () => {
  const change = [
    'UID:judo',
    'RECURRENCE-ID;RANGE=THISANDFUTURE;TZID=Europe/Paris:20270329T180000',
    'DTSTART;TZID=Europe/Paris:20270330T090000',
    'DURATION:PT1H',
  ];
  expect(periods(weekly(), change).slice(1)).toEqual(['03-30T07:00 03-30T08:00', '04-06T07:00 04-06T08:00']);
});

test('cancelled events and occurrences do not count', () => {
  expect(starts(weekly(), changeOfSecond('STATUS:CANCELLED'))).toEqual([FIRST, THIRD]);
  expect(starts([...weekly(), 'STATUS:CANCELLED'], changeOfSecond(...TUESDAY))).toEqual([]);
  expect(starts([...TUESDAY, 'SUMMARY:Canceled: Judo', 'X-MICROSOFT-CDO-BUSYSTATUS:FREE'])).toEqual([]);
  expect(starts([...TUESDAY, 'SUMMARY:Cancelled: what now?', 'STATUS:TENTATIVE'])).toHaveLength(1);
});

test('a later version replaces an event, but events that merely share a UID all count', () => {
  const again = ['UID:judo', ...TUESDAY];
  expect(starts(weekly('COUNT=1'), [...again, 'SEQUENCE:1'])).toEqual(['03-30T17:00']);
  expect(starts(weekly('COUNT=1'), again)).toEqual([FIRST, '03-30T17:00']);
});

test.each([
  [['DTSTART;VALUE=DATE:20270328', 'DTEND;VALUE=DATE:20270329']],
  [['DTSTART;VALUE=DATE:20270328']],
  [['DTSTART:20270328', 'DTEND:20270328']],
  [['DTSTART;VALUE=DATE:20270328', 'DURATION:P1D']],
  [['DTSTART:20270328T000000', 'DTEND:20270328T235900']],
  [
    [
      'DTSTART;TZID=GMT Standard Time:20270328T000000',
      'DTEND;TZID=GMT Standard Time:20270329T000000',
      'X-MICROSOFT-CDO-ALLDAYEVENT:TRUE',
    ],
  ],
])("%j is the site's whole day, of 23 hours", (event) => {
  expect(periods(event)).toEqual(['03-27T23:00 03-28T22:00']);
});

test('an occurrence of whole days that Outlook moves by its midnight is moved', () => {
  const series = ['UID:a', 'DTSTART;VALUE=DATE:20270301', 'RRULE:FREQ=WEEKLY;COUNT=2'];
  const change = [
    'UID:a',
    'RECURRENCE-ID;TZID=GMT Standard Time:20270308T000000',
    'DTSTART;VALUE=DATE:20270310',
  ];
  expect(starts(series, change)).toEqual(['03-01T00:00', '03-09T23:00']);
});

test('events that overlap are one period, with both titles', () => {
  const choir = ['SUMMARY:Choir\\, senior', 'DTSTART:20270322T183000Z', 'DTEND:20270322T200000Z'];
  const [only, ...rest] = read(ics(weekly('COUNT=1'), choir)).occurrences;
  expect([utc(only.toMs), only.label, rest]).toEqual(['03-22T20:00', 'Judo, Choir, senior', []]);
});

const clean = ics([
  ...weekly().with(1, 'SUMMARY:Fête'),
  'DESCRIPTION:Bring',
  ...['BEGIN:VALARM', 'UID:bell', 'DURATION:PT5M', 'STATUS:CANCELLED', 'END:VALARM'],
]);
const splitLetter = Buffer.from(clean).toString('latin1').replace('\xC3', '\xC3\r\n ');

test.each([
  ['a byte-order mark', `\uFEFF${clean}`],
  ['bare line feeds and blank lines', clean.replaceAll('\r\n', '\n\n')],
  ['bare carriage returns', clean.replaceAll('\r\n', '\r')],
  ['spaces at the ends of lines', clean.replaceAll('\r\n', ' \r\n')],
  ['names in lower case', clean.replace(/^[A-Z]+/gm, (name) => name.toLowerCase())],
  ['a description that runs over its line', clean.replace('Bring', 'Bring\r\nshoes')],
  ['a fold inside a letter', Buffer.from(splitLetter, 'latin1')],
])('a file with %s reads as a clean one', (_, text) => {
  expect(read(text)).toEqual(read(clean));
  expect(read(text).occurrences.map(({ label }) => label)).toEqual(['Fête', 'Fête', 'Fête']);
});

test('bytes that are not UTF-8 cost only their letters of a title', () => {
  const garbled = read(clean).occurrences.map((each) => ({ ...each, label: 'F\uFFFDte' }));
  expect(read(Buffer.from(clean, 'latin1')).occurrences).toEqual(garbled);
});

test.each([
  [['DTSTART:20270230T100000'], 'does not exist'],
  [['DTSTART:15/03/2027'], 'not of the form'],
  [['DTEND:20270301T100000'], 'no start'],
  [['DTSTART:20270302T100000', 'DTEND:20270301T100000'], 'ends before it starts'],
  [['DTSTART:20270302T100000', 'DURATION:P999999999D'], 'impossibly long'],
  [[...TUESDAY, 'RRULE:FREQ=FORTNIGHTLY'], 'RRULE line cannot be read'],
  [[...TUESDAY, 'RRULE:FREQ=SECONDLY'], 'repeats too often'],
  [[...TUESDAY, 'RRULE:FREQ=DAILY;INTERVAL=99999999999'], 'INTERVAL is over 100,000'],
])('%j is left out by name, and the rest stands', (lines, cause) => {
  const { occurrences, faults } = read(ics(['SUMMARY:Gala', ...lines], weekly()));
  expect(faults).toEqual([expect.stringMatching(`"Gala" is left out: .*${cause}`)]);
  expect(occurrences).toHaveLength(3);
});

test.each([
  ['', 'not iCalendar'],
  ['<!doctype html><title>Sign in</title>', 'not iCalendar'],
  [Buffer.from(`\uFEFF${clean}`, 'utf16le'), 'not iCalendar in UTF-8'],
  [clean.slice(0, -30), 'cut short'],
])('what is no usable calendar is refused (%#)', (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test.each(['MONTHLY;INTERVAL=4800;BYDAY=5FR', 'YEARLY;BYMONTH=2;BYDAY=MO;BYMONTHDAY=30'])(
  'the rule %s, which names no day, adds none',
  (rule) => expect(starts([...TUESDAY, `RRULE:FREQ=${rule}`])).toEqual(['03-30T17:00']),
);

test('a calendar full of rules that repeat too often is refused whole', () => {
  const text = ics(...Array(100).fill(['DTSTART:20270301T000000Z', 'DURATION:PT1H', 'RRULE:FREQ=SECONDLY']));
  const day = { ...SPRING, toWallMs: Date.parse('2027-03-02T00:00Z') };
  expect(() => new ICalendar(Buffer.from(text), 'UTC').read(day)).toThrow('repeat too often');
});

test('ten thousand weekly series, each ten years old, are read', () => {
  const events = Array.from({ length: 10_000 }, (_, index) => [
    `DTSTART;TZID=Europe/Paris:2017010${2 + (index % 5)}T${10 + (index % 8)}0000`,
    'DURATION:PT30M',
    'RRULE:FREQ=WEEKLY',
  ]);
  // The range has 17 weeks and two weekdays.
  expect(read(ics(...events)).occurrences).toHaveLength(17 * 40 + 2 * 8);
});
