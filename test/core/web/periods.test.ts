import fc from 'fast-check';
import { DateTime } from 'luxon';
import { expect, test } from 'vitest';
import { HOUR_MS, isoTime } from '../../../src/time/clock.ts';
import { Zone } from '../../../src/time/zone.ts';
import { RateMeter } from '../../../src/web/page/rate-meter.ts';
import { numberText } from '../../../src/web/page/words.ts';
import { firstMomentAt, periodAt } from '../../../src/web/spans.ts';

const ZONES = ['Europe/Paris', 'America/Santiago', 'America/Havana', 'Asia/Kolkata', 'Australia/Lord_Howe'];

test.each(ZONES)('the days of a year in %s follow one another, and each is one date', (name) => {
  const zone = new Zone(name);
  const dateAt = (wallMs) => DateTime.fromMillis(wallMs, { zone: name }).toISODate();
  const year = periodAt('year', Date.UTC(2027, 5), zone);
  const dates = new Set();
  for (let wallMs = year.fromWallMs; wallMs < year.toWallMs; ) {
    const { fromWallMs, toWallMs } = periodAt('day', wallMs, zone);
    expect([fromWallMs, dateAt(toWallMs - 1)]).toEqual([wallMs, dateAt(wallMs)]);
    dates.add(dateAt(wallMs));
    wallMs = toWallMs;
  }
  expect(dates.size).toBe(365);
});

test('weeks and months are those of a calendar library', () => {
  const times = fc.integer({ min: Date.UTC(2024, 0), max: Date.UTC(2030, 0) });
  fc.assert(
    fc.property(fc.constantFrom(...ZONES), fc.constantFrom('week', 'month'), times, (name, span, wallMs) => {
      const { fromWallMs, toWallMs } = periodAt(span, wallMs, new Zone(name));
      const dateOf = (ms) => DateTime.fromMillis(ms, { zone: name });
      expect([fromWallMs, toWallMs - 1].map((ms) => dateOf(ms).toISODate())).toEqual(
        [dateOf(wallMs).startOf(span), dateOf(wallMs).endOf(span)].map((date) => date.toISODate()),
      );
    }),
    { seed: 1 },
  );
});

test('both passes of a repeated hour can be reached, and a typed time means the first', () => {
  const zone = new Zone('Europe/Paris');
  const first = periodAt('hour', firstMomentAt(Date.UTC(2027, 9, 31, 2, 30), zone), zone);
  expect(isoTime(first.fromWallMs)).toBe('2027-10-31T00:00:00.000Z');
  expect(periodAt('hour', first.toWallMs, zone).toWallMs).toBe(first.toWallMs + HOUR_MS);
});

test.each([0, 7, 31, 59])(
  'a sensor that reports at second %i of each minute has a rate of 1, until it stops',
  (second) => {
    const meter = new RateMeter();
    const rates = new Set();
    for (let seconds = 0; seconds < 600; seconds += 2)
      rates.add(meter.perMinute(100 + Math.floor((seconds - second) / 60), seconds * 1000));
    expect([...rates]).toEqual([undefined, 1]);
    expect(meter.perMinute(100 + Math.floor((598 - second) / 60), 800_000)).toBe(0);
    expect(meter.perMinute(0, 802_000)).toBeUndefined();
  },
);

test('a number that rounds to nothing has no sign', () => {
  expect([numberText(-0.4, 0), numberText(-0.04, 1), numberText(-0, 0), numberText(-0.5, 0)]).toEqual([
    '0',
    '0.0',
    '0',
    '-1',
  ]);
});
