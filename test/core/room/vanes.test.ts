import { expect, test } from 'vitest';
import { LatestReadings } from '../../../src/room/latest-readings.ts';

test.each([
  [[350, 10], 0],
  [[270, 300], 285],
  [[90, 270], undefined],
])('vanes at %j give a wind from %s', (directions, mean) => {
  const latest = new LatestReadings(2);
  for (const [index, windDirection] of directions.entries()) latest.record(index, { windDirection }, 0, 1);
  expect(latest.at(0).windDirection).toBe(mean);
});
