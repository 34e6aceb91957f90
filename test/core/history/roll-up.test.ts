import { expect, test } from 'vitest';
import { followedBy, fromStored, summariseRooms } from '../../../src/history/roll-up.ts';

const cycle = (fan, shade) => ({
  body: {
    rooms: [
      { room: 'lab', changes: [], state: { co2: 800, temperature: 21, window: 0, heating: 1, fan, shade } },
    ],
  },
});

test('the stored columns keep their places, with the fan and the shade after them', () => {
  expect(summariseRooms([cycle(0.25), cycle(0.75, 1)]).get('lab')).toEqual([
    2,
    [
      [2, 800, 1600, 800],
      [2, 21, 42, 21],
      [2, 0, 0, 0],
      [2, 1, 2, 1],
      [2, 0.25, 1, 0.75],
      [1, 1, 1, 1],
    ],
    0,
    0,
    0,
  ]);
});

test('a summary that was stored without a fan reads, and joins one that has it', () => {
  const earlier = fromStored([1, [[1, 600, 600, 600], null, [1, 1, 1, 1], [1, 0, 0, 0]], 0, 1, 1]);
  expect(earlier.tallies).toMatchObject({
    co2: [1, 600, 600, 600],
    heating: [1, 0, 0, 0],
    fan: null,
    shade: null,
  });
  expect(followedBy(earlier, fromStored(summariseRooms([cycle(0.5)]).get('lab')))).toMatchObject({
    cycles: 2,
    tallies: { co2: [2, 600, 1400, 800], fan: [1, 0.5, 0.5, 0.5] },
    windowMoves: 1,
  });
});
