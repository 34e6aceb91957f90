import { expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { calendarOf } from '../../../src/config/site.ts';
import { Timetable } from '../../../src/control/timetable.ts';
import { Zone } from '../../../src/time/zone.ts';

const NEVER = Number.POSITIVE_INFINITY;

function inParis(room, holidays) {
  const site = parseSite(
    JSON.stringify({ holidays, rooms: { room: { sensors: { s: { driver: 'simulated' } }, ...room } } }),
    'site',
  );
  return new Timetable(calendarOf(site, 'room'), new Zone('Europe/Paris'));
}

const monday = { schedule: [{ days: ['Monday'], from: '8:30', to: '16:30' }] };
const saturdayNight = { schedule: [{ days: ['sat'], from: '22:00', to: '07:00' }] };
const touching = { schedule: [...monday.schedule, { days: ['mon'], from: '16:30', to: '24:00' }] };
const evening = { date: '2027-01-11', from: '18:00', to: '20:00' };

test.each([
  [monday, '2027-01-11T08:29+01:00', 1, 480],
  [monday, '2027-01-11T08:30+01:00', 0, 480],
  [monday, '2027-01-11T16:30+01:00', NEVER, 0],
  [monday, '2027-07-12T08:00+02:00', 30, 480],
  [touching, '2027-01-11T16:00+01:00', 0, 480],
  [saturdayNight, '2027-01-10T06:59+01:00', 0, 1],
  // The nights on which the clocks change are an hour shorter and an hour longer.
  [saturdayNight, '2027-03-27T22:00+01:00', 0, 480],
  [saturdayNight, '2027-10-30T22:00+02:00', 0, 600],
  [{ schedule: [{ days: ['sun'], from: '08:00', to: '09:00' }] }, '2027-03-28T00:00+01:00', 420, 60],
  [{ ...monday, holidays: [{ from: '2027-1-4', to: '2027/01/11' }] }, '2027-01-11T09:00+01:00', NEVER, 0],
  [{ ...monday, holidays: [{ from: '2027-01-12' }] }, '2027-01-11T09:00+01:00', 0, 450],
  [{ ...monday, exceptions: [evening] }, '2027-01-11T09:00+01:00', 540, 120],
  [{ ...monday, holidays: [{ from: '2027-01-11' }], exceptions: [evening] }, '2027-01-11T19:00+01:00', 0, 60],
  [{}, '2027-01-11T03:00+01:00', 0, NEVER],
  [{ schedule: [] }, '2027-01-11T03:00+01:00', NEVER, 0],
])('%j at %s is %d minutes from a use of %d', (room, time, minutesUntil, minutesLong) => {
  expect(inParis(room).useAt(Date.parse(time))).toEqual({ minutesUntil, minutesLong });
});

test("the site's holidays apply to a room with a schedule, unless it has its own", () => {
  const inUse = (room) => inParis(room, [{ from: '2027-01-11' }]).isInUse(Date.parse('2027-01-11T09:00Z'));
  expect([monday, { ...monday, holidays: [] }, {}].map(inUse)).toEqual([false, true, true]);
});

test('a wall clock that steps back a week is answered afresh', () => {
  const timetable = inParis({ ...monday, holidays: [{ from: '2027-01-18' }] });
  expect(
    ['2027-01-18T09:00Z', '2027-01-11T09:00Z'].map((time) => timetable.isInUse(Date.parse(time))),
  ).toEqual([false, true]);
});
