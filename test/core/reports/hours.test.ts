import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { reportJson } from '../../../src/reports/json.ts';
import { mergeTotals } from '../../../src/reports/totals.ts';
import { DAY_MS, HOUR_MS } from '../../../src/time/clock.ts';
import { MONDAY_MS, minutes, plansFor, reportOf, roomOf, WEEKDAYS } from './support.ts';

const every = (step: number, count: number, start = 0) =>
  Array.from({ length: count }, (_, at) => [start + at * step, 1200]);

describe('a reading holds', () => {
  test.each([
    ['until the next', minutes([30, 1200], [2], [28, 1200]), 1, 0],
    ['for one period before a gap', minutes([30, 1200], [3], [30, 1200]), 1, 0.05],
    ['through a change of period', [...every(1, 60), ...every(10, 6, 60), ...every(1, 60, 120)], 3, 0],
    ['for an hour at most, however slow the logger', every(24 * 60, 3), 3, 46],
    ['for a minute if it is the only one', every(1, 1), 0.017, 0],
    [
      'in place of a lower one of the same time',
      [
        [0, 1200],
        [0, 600],
        [1, 600],
        [2, 600],
      ],
      0.017,
      0,
    ],
  ])('%s', (_, readings, hoursOver, hoursMissing) => {
    expect(roomOf(readings)).toMatchObject({ hoursAbove: { 1000: hoursOver }, hoursMissing });
  });

  test('but one that no air could give is shown, and counts as missing', () => {
    const report = reportJson(reportOf({ room: minutes([30, 600], [30, 0]) }));
    expect(report.rooms.room).toMatchObject({
      co2: { min: 0 },
      coverage: 0.5,
      verdict: { outcome: 'unproven' },
    });
    expect(report.notes.join()).toContain('30 readings under 300 ppm');
  });
});

describe('a timetable', () => {
  const week = minutes([7 * 24 * 60, 1200]);

  test("counts only the hours in use, and none in the site's holidays", () => {
    const plans = plansFor({ b12: { schedule: WEEKDAYS } }, { holidays: [{ from: '2027-01-13' }] });
    const room = roomOf(week, { plans });
    expect(room).toMatchObject({ readings: 10_080, hoursInUse: 32, hoursAbove: { 1000: 32 }, coverage: 1 });
    expect(room.days.map(({ date }) => date.slice(8))).toEqual(['11', '12', '14', '15']);
  });

  test('cuts a reading where use starts, and ignores a gap at night', () => {
    const plans = plansFor({ room: { schedule: WEEKDAYS } });
    const readings = [[0, 600], [8 * 60, 1600], ...every(60, 9, 9 * 60)];
    expect(roomOf(readings, { plans })).toMatchObject({ hoursAbove: { 1000: 8, 1500: 0.5 }, coverage: 1 });
  });

  test('is found by name, or chosen, and never guessed', () => {
    const plans = plansFor({ Hall: {}, b12: { schedule: WEEKDAYS } });
    expect(reportJson(reportOf({ B12: week }, { plans })).rooms.B12.hoursInUse).toBe(40);
    expect(reportJson(reportOf({ room: week }, { plans, room: 'b12' })).rooms.b12.hoursInUse).toBe(40);
    expect(() => roomOf(week, { plans })).toThrow(/different timetables.*--room/);
    expect(() => roomOf(week, { plans, room: 'b13' })).toThrow('There is no room "b13"');
  });
});

test.each([
  ['Europe/Paris', '2027-03-27T23:00Z', 23],
  ['Europe/Paris', '2027-10-30T22:00Z', 25],
  ['America/Santiago', '2026-09-06T04:00Z', 23],
  ['America/Santiago', '2026-04-04T03:00Z', 25],
  ['UTC+5:30', '2027-03-27T18:30Z', 24],
])('in %s the day from %s has %i hours', (zoneName, start, hours) => {
  const { days } = roomOf(every(10, 6 * 72), { zoneName, startMs: Date.parse(start) - DAY_MS });
  expect(days.slice(0, 2).map(({ hoursInUse }) => hoursInUse)).toEqual([24, hours]);
});

test('a sensor that dies early is missing for the rest of the file', () => {
  const { rooms } = reportJson(reportOf({ dead: minutes([144, 600]), alive: minutes([1440, 600]) }));
  expect(rooms.dead).toMatchObject({ coverage: 0.1, verdict: { outcome: 'unproven' } });
  expect(rooms.alive).toMatchObject({ coverage: 1, verdict: { outcome: 'pass' } });
});

test('a period chooses readings, and what they do not reach of it is missing', () => {
  const readings = minutes([60, 1600], [60, 600]);
  const period = { fromWallMs: MONDAY_MS + HOUR_MS, toWallMs: MONDAY_MS + 5 * HOUR_MS };
  expect(roomOf(readings, period)).toMatchObject({ readings: 60, hoursAbove: { 1000: 0 }, coverage: 0.25 });
  expect(() => roomOf(readings, { fromWallMs: MONDAY_MS + DAY_MS })).toThrow('no readings between');
  expect(() => roomOf(readings, { fromWallMs: -6e13 })).toThrow('over the limit of 500000 room-days');
});

test('the totals of two periods, sent as JSON, merge into those of the whole', () => {
  const stretch = fc.tuple(fc.integer({ min: 5, max: 90 }), fc.integer({ min: 400, max: 2500 }));
  fc.assert(
    fc.property(fc.array(stretch, { minLength: 2, maxLength: 20 }), fc.nat(), (stretches, cut) => {
      const readings = minutes(...stretches);
      const totalsOf = (part) => {
        const { decays: _, ...totals } = reportOf({ room: part }).rooms[0].tally.totals;
        return { ...JSON.parse(JSON.stringify(totals)), decays: {} };
      };
      const at = 1 + (cut % (readings.length - 1));
      expect(mergeTotals(totalsOf(readings.slice(0, at)), totalsOf(readings.slice(at)))).toEqual(
        totalsOf(readings),
      );
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('a long run of exceedances keeps the longest, and a plot of fixed size with every peak', () => {
  const blips = Array.from({ length: 3000 }, (_, at) => [
    [at === 7 ? 9 : 1, 1300 + at],
    [10, 600],
  ]).flat();
  const [{ tally }] = reportOf({ room: minutes(...blips) }).rooms;
  expect(tally.exceedances.count).toBe(3000);
  expect(tally.exceedances.longest(3000).length).toBeLessThanOrEqual(2000);
  expect(tally.exceedances.longest()[0]).toMatchObject({ peakPpm: 1307 });
  expect(tally.trace.buckets.size).toBeLessThanOrEqual(401);
  expect(Math.max(...[...tally.trace.buckets.values()].map(({ maxPpm }) => maxPpm))).toBe(4299);
});
