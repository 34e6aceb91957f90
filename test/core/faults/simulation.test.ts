import { expect, test } from 'vitest';
import { runRoomSeed } from '../../faults/room/world.ts';
import { runSeed } from '../../faults/scenario.ts';

test.each([1, 2, 3, 4, 5, 6, 7, 8, 9, 10])('seed %i breaks no rule, and recovers', async (seed) => {
  expect((await runSeed(seed)).violations).toEqual([]);
});

test.each([
  [518, 'the fire input'],
  [9480, 'a service lock'],
])('seed %i: %s ends an override even if the disk is read late', async (seed) => {
  expect((await runSeed(seed)).violations).toEqual([]);
});

test('seed 264: a shade that a crash left down, unknown to the disk, goes up', async () => {
  expect((await runSeed(264)).violations).toEqual([]);
});

test.each(Array.from({ length: 30 }, (_, index) => index + 1))(
  'seed %i keeps its room within bounds',
  async (seed) => {
    expect((await runRoomSeed(seed)).violations).toEqual([]);
  },
);

test.each([
  [564, 'hides no cold room'],
  [672, 'hides no hot room'],
  [1107, 'is not called missing for one spike'],
  [5920, 'is not held still by blind heat'],
  [8473, 'does not go on heating a full, shut room'],
  [9182, 'is soon called stuck if it came by a jump'],
])('seed %i: a thermometer in doubt %s', async (seed) => {
  expect((await runRoomSeed(seed)).violations).toEqual([]);
});

test.each([
  [6067, 'a home that has never had CO2 gets its air'],
  [5882, 'heat is not held back from a doubted thermometer in a frost'],
  [8895, 'a single relay clears what a gale left in a cold room'],
  [9119, 'a quiet, slow sensor in an empty office is believed'],
])('seed %i: %s', async (seed) => {
  expect((await runRoomSeed(seed)).violations).toEqual([]);
});

test('a seed gives the same trace each time, and another seed another', async () => {
  const [first, other, again] = [await runSeed(11), await runSeed(12), await runSeed(11)];
  expect(first.hoursSealed).toBeGreaterThan(0);
  expect(again.trace).toEqual(first.trace);
  expect(other.trace).not.toEqual(first.trace);
});
