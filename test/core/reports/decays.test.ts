import { expect, test } from 'vitest';
import { Random } from '../../../src/simulation/random.ts';
import { minutes, roomOf } from './support.ts';

const decay = (fromPpm: number, perHour: number) => (minute: number) =>
  420 + (fromPpm - 420) * Math.exp((-perHour * minute) / 60);

test.each([
  [420, 2.09],
  [370, 1.93],
  [470, 2.28],
])('1500 to 800 ppm in half an hour, over %i outdoors, is %d air changes an hour', (outdoorPpm, perHour) => {
  const midwayPpm = outdoorPpm + Math.sqrt((1500 - outdoorPpm) * (800 - outdoorPpm));
  const readings = [
    [0, 1500],
    [15, midwayPpm],
    [30, 800],
  ];
  expect(roomOf(readings, { outdoorPpm }).airChanges).toMatchObject({ decays: 1, perHour });
});

test.each([0.2, 1, 4, 10])(
  '%d an hour is found to within a tenth, through noise and after a level spell',
  (perHour) => {
    const random = new Random(1);
    const day = [
      [120, 1600],
      [600, decay(1600, perHour)],
    ];
    const readings = minutes(...day, ...day, ...day).map(([minute, ppm]) => [
      minute,
      ppm + 5 * random.normal(),
    ]);
    expect(Math.abs(roomOf(readings).airChanges.perHour / perHour - 1)).toBeLessThan(0.1);
  },
);

test.each([
  [
    'a step',
    [
      [30, 1500],
      [60, 700],
    ],
  ],
  ['a fall across a gap', [[5, decay(1500, 2)], [25], [5, decay(800, 2)]]],
  ['a fall close to outdoor air', [[120, decay(600, 1)]]],
  ['a rise', [[60, (minute) => 500 + 20 * minute]]],
])('%s gives no air changes', (_, stretches) => {
  expect(roomOf(minutes(...stretches)).airChanges).toBeNull();
});
