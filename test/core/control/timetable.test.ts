import * as v from 'valibot';
import { expect, test } from 'vitest';
import { scheduleOptions } from '../../../src/control/options.ts';
import { Timetable } from '../../../src/control/timetable.ts';
import { Zone } from '../../../src/time/zone.ts';

const inParis = (schedule) =>
  new Timetable(schedule && v.parse(scheduleOptions, schedule), new Zone('Europe/Paris'));
const monday = [{ days: ['Monday'], from: '8:30', to: '16:30' }];
const sundayNight = [{ days: ['sun'], from: '22:00', to: '07:00' }];

test.each([
  [monday, '2027-01-11T08:29+01:00', 1],
  [monday, '2027-01-11T08:30+01:00', 0],
  [monday, '2027-01-11T16:30+01:00', 7 * 1440 - 480],
  [monday, '2027-07-12T08:00+02:00', 30],
  [sundayNight, '2027-01-11T06:59+01:00', 0],
  [sundayNight, '2027-01-10T06:00+01:00', 960],
  [[{ days: ['mon'], from: '00:00', to: '24:00' }], '2027-01-11T23:59+01:00', 0],
  [undefined, '2027-01-11T03:00+01:00', 0],
  [[], '2027-01-11T03:00+01:00', Number.POSITIVE_INFINITY],
])('%j at %s is %d minutes from use', (schedule, time, minutes) => {
  expect(inParis(schedule).minutesUntilUse(Date.parse(time))).toBe(minutes);
});
