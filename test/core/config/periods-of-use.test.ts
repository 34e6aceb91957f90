import { expect, test } from 'vitest';
import { periodsOfUse } from '../../../src/config/periods-of-use.ts';
import { parseSite } from '../../../src/config/read-site.ts';

const sensors = { s: { driver: 'simulated' } };
const schedule = [{ days: ['mon', 'tue'], from: '08:30', to: '16:30' }];
const at = (local) => Date.parse(`2027-01-${local}+01:00`);
const local = (wallMs) => new Date(wallMs + 3_600_000).toISOString().slice(8, 16);
const event = (from, to, label) => ({ fromMs: at(from), toMs: at(to), label });

function siteOf(parts, room = { schedule }) {
  const rooms = { hall: { sensors, ...room }, b12: { sensors, schedule } };
  return parseSite(JSON.stringify({ timezone: 'Europe/Paris', rooms, ...parts }), '/etc/casement/site.json');
}

/** The 11th is a Monday. */
function periods(site, events = {}, room = 'hall') {
  const range = { fromWallMs: at('11T00:00'), toWallMs: at('13T00:00') };
  return periodsOfUse(site, new Map(Object.entries(events)), room, range);
}

const lines = (...args) =>
  periods(...args).map(({ fromMs, toMs, source }) => `${local(fromMs)} ${local(toMs)} ${source}`);
const MONDAY = '11T08:30 11T16:30 schedule';
const TUESDAY = '12T08:30 12T16:30 schedule';
const evening = { date: '2027-01-11', from: '18:00', to: '20:00' };
const calendars = {
  terms: { file: 'terms.ics', means: 'closed' },
  lettings: { url: 'webcal://example.org/hall.ics', means: 'use', rooms: ['hall'], comfort: { heatToC: 17 } },
};

test('a booking adds to the day, in its rooms alone, with its label and limits', () => {
  const site = siteOf({
    bookings: [{ ...evening, rooms: ['hall'], label: 'Parents', comfort: { heatToC: 19 } }],
  });
  expect(lines(site)).toEqual([MONDAY, '11T18:00 11T20:00 booking', TUESDAY]);
  expect(periods(site)[1]).toMatchObject({ label: 'Parents', limits: { heatToC: 19, co2Ppm: 1000 } });
  expect(lines(site, {}, 'b12')).toEqual([MONDAY, TUESDAY]);
});

test('a booking holds in a holiday', () => {
  const site = siteOf({ bookings: [evening], holidays: [{ from: '2027-01-11' }] });
  expect(lines(site)).toEqual(['11T18:00 11T20:00 booking', TUESDAY]);
});

test('hours hold only during their terms', () => {
  const terms = [
    { name: 'autumn', from: '2026-09-01', to: '2027-01-11' },
    { name: 'spring', from: '2027-01-12', to: '2027-04-01' },
  ];
  const byTerm = [
    { ...schedule[0], during: ['autumn'] },
    { ...schedule[0], to: '12:00', during: ['spring'] },
  ];
  expect(lines(siteOf({ terms }, { schedule: byTerm }))).toEqual([MONDAY, '12T08:30 12T12:00 schedule']);
});

test('a closing event takes its hours, and an event of use holds on a closed day', () => {
  const events = {
    terms: [event('11T00:00', '12T00:00'), event('12T10:00', '12T11:00')],
    lettings: [event('11T19:00', '11T21:00', 'Judo')],
  };
  const site = siteOf({ calendars });
  const tuesday = ['12T08:30 12T10:00 schedule', '12T11:00 12T16:30 schedule'];
  expect(lines(site, events)).toEqual(['11T19:00 11T21:00 calendar', ...tuesday]);
  expect(periods(site, events)[0]).toMatchObject({
    calendar: 'lettings',
    label: 'Judo',
    limits: { heatToC: 17 },
  });
  expect(lines(site, events, 'b12')).toEqual(tuesday);
});

test('a calendar closes a room that has no schedule', () => {
  const events = { terms: [event('11T00:00', '12T00:00')] };
  expect(lines(siteOf({ calendars }, {}), events)).toEqual(['12T00:00 13T00:00 always']);
});

test("a calendar's path starts at the site file's folder", () => {
  expect(siteOf({ calendars }).calendars.terms.file).toBe('/etc/casement/terms.ics');
});

test.each([
  [{ bookings: [{ ...evening, rooms: ['hal'] }] }, /bookings\[0\]\.rooms\[0\].*Did you mean "hall"/],
  [{ bookings: [{ ...evening, comfort: { heatToC: 28 } }] }, /coolAboveC at least 1 above/],
  [{ calendars: { a: { means: 'use' } } }, /either a "file" or a "url"/],
  [{ calendars: { a: { means: 'use', url: 'ftp://example.org/a' } } }, /must start with https/],
  [{ calendars: { a: { means: 'use', file: 'a', rooms: ['b13'] } } }, /is not a room/],
  [{ rooms: { a: { sensors, schedule: [{ ...schedule[0], during: ['spring'] }] } } }, /is not a term/],
])('%j is refused', (parts, message) => {
  expect(() => siteOf(parts)).toThrow(message);
});
