import { expect, test } from 'vitest';
import { Sky } from '../../../src/control/sky.ts';
import { Zone } from '../../../src/time/zone.ts';

const at = Date.parse;
const london = new Sky({ latitude: 51.5, longitude: 0 }, new Zone('Europe/London'));

test.each([
  ['2027-06-21T12:00Z', 90 - 51.5 + 23.44],
  ['2027-12-21T11:55Z', 90 - 51.5 - 23.44],
])(
  'at noon on %s the sun stands in the south, at the height that the tilt of the earth gives',
  (time, height) => {
    const { azimuthDegrees, elevationDegrees } = london.sunAt(at(time));
    expect(Math.abs(azimuthDegrees - 180)).toBeLessThan(3);
    expect(elevationDegrees).toBeCloseTo(height, 0);
  },
);

test('times that share a place in the cache keep their own sun', () => {
  const noon = at('2027-06-21T12:00Z');
  const heights = [noon, noon + 512 * 600_000, noon].map((time) => london.sunAt(time).elevationDegrees);
  expect(heights[1]).toBeLessThan(0);
  expect(heights[2]).toBe(heights[0]);
});

test.each([
  ['Europe/Berlin', '2027-07-01T11:00Z', 180],
  ['America/Chicago', '2027-07-01T18:00Z', 180],
  ['Australia/Sydney', '2027-01-01T02:00Z', 0],
  ['Africa/Johannesburg', '2027-07-01T10:00Z', 0],
])('with no location, the sun of %s is highest at noon, standard time', (zone, time, azimuth) => {
  const { azimuthDegrees } = new Sky(undefined, new Zone(zone)).sunAt(at(time));
  expect(Math.cos(((azimuthDegrees - azimuth) * Math.PI) / 180)).toBeGreaterThan(0.99);
});

test('a clear morning lights the east wall, and an overcast one lights all walls alike', () => {
  const time = at('2027-06-21T07:30Z');
  const clear = london.clearSkyWattsPerM2(time);
  const walls = (watts) => [0, 90, 180, 270].map((facing) => london.onWallWattsPerM2(time, watts, facing));
  const [, east, , west] = walls(clear);
  expect(east).toBeGreaterThan(650);
  expect(east).toBeLessThan(850);
  expect(west).toBeLessThan(130);
  for (const watts of walls(80)) expect(Math.abs(watts - 48)).toBeLessThan(2);
  const all = Array.from({ length: 360 }, (_, facing) => london.onWallWattsPerM2(time, clear, facing));
  expect(london.onWallWattsPerM2(time, clear, undefined)).toBeCloseTo(all.reduce((a, b) => a + b) / 360, 0);
});

test('a reading that is too bright for a low sun gives no blinding wall, and the night gives none', () => {
  for (let time = at('2027-03-21T00:00Z'); time < at('2027-03-22T00:00Z'); time += 600_000)
    expect(london.onWallWattsPerM2(time, 150, 90)).toBeLessThan(1100);
  expect(london.clearSkyWattsPerM2(at('2027-03-21T00:00Z'))).toBe(0);
});
