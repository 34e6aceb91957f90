import { IANAZone } from 'luxon';
import { expect, test } from 'vitest';
import { parseTime } from '../../../src/cli/typed-time.ts';
import { InputError } from '../../../src/common/errors.ts';

const PARIS = IANAZone.create('Europe/Paris');
const parse = (typed: string, now = '2027-01-12T11:00Z') => parseTime(typed, PARIS, Date.parse(now));

test.each([
  ['9am', '2027-01-12T08:00Z'],
  ['14:05', '2027-01-11T13:05Z'],
  ['12 AM', '2027-01-11T23:00Z'],
  ['noon', '2027-01-12T11:00Z'],
  ['yesterday 12 noon', '2027-01-11T11:00Z'],
  ['2.30 p.m.', '2027-01-11T13:30Z'],
  ['today 14:05', '2027-01-12T13:05Z'],
  ['Yesterday at 9:15', '2027-01-11T08:15Z'],
  ['2026-07-01 14:05', '2026-07-01T12:05Z'],
  ['2027-01-11T14:05:06', '2027-01-11T13:05:06Z'],
  ['2027-01-11T14:05:06.25Z', '2027-01-11T14:05:06.250Z'],
  ['2027-01-11T14:05-03:30', '2027-01-11T17:35Z'],
  ['2027-01-11 14:05:06-05:00', '2027-01-11T19:05:06Z'],
  ['2027-01-11 14:05:06 -0500', '2027-01-11T19:05:06Z'],
])('%s is %s', (typed, meant) => {
  expect(parse(typed)).toBe(Date.parse(meant));
});

test.each([
  '',
  '9',
  '24:00',
  '14:60',
  '13pm',
  '2027-02-30 10:00',
  '2027-01-11',
  '11/01/2027 10:00',
  'soon',
  '9:noon',
  '9:00-10:00',
  'today 9am-10',
  '2027-01-11 9:00-10:00',
  '2027-01-11 14:00-15:00',
  '2027-01-11 09:00-10:00',
  '2027-01-11 at 10.30-11',
])('"%s" is refused', (typed) => expect(() => parse(typed)).toThrow(InputError));

test('the hours that summer time skips and repeats are not guessed at', () => {
  expect(() => parse('2026-03-29 02:30')).toThrow(/went forward/);
  expect(() => parse('2026-10-25 02:30')).toThrow(/02:30:00\+02:00 or .*02:30:00\+01:00/);
  expect(parse('02:30', '2026-03-30T00:00Z')).toBe(Date.parse('2026-03-28T01:30Z'));
  expect(parse('02:30', '2026-10-25T01:00Z')).toBe(Date.parse('2026-10-25T00:30Z'));
  expect(parse('02:30', '2026-10-25T02:00Z')).toBe(Date.parse('2026-10-25T01:30Z'));
});

test('with no zone, only a time with an offset is read', () => {
  expect(() => parseTime('14:05', undefined, 0)).toThrow(/--timezone/);
  expect(parseTime('1970-01-01T01:00+01', undefined, 0)).toBe(0);
});
