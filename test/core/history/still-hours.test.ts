import { expect, test } from 'vitest';
import { findLastMove } from '../../../src/history/last-move.ts';
import { timelineOf } from '../../../src/history/timeline.ts';
import { HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { startHistory } from './rig.ts';

test('the search for a move passes over still hours, and finds what reading them would', async () => {
  const rig = await startHistory({ rooms: Array.from({ length: 120 }, (_, at) => `r${at}`) });
  const hold = (cycles: number, window: number | null) => {
    for (let cycle = 0; cycle < cycles; cycle++) {
      rig.append(window);
      rig.clock.stall(20 * MINUTE_MS);
    }
  };
  // A move on the hour, one and back within an hour, one hidden in a wrong year, and a time with no window.
  for (const [cycles, window] of [
    [9, 0],
    [10, 0.5],
    [1, 1],
    [10, 0.5],
  ])
    hold(cycles, window);
  rig.clock.stepWall(9000 * HOUR_MS);
  hold(3, 1);
  rig.clock.stepWall(-9000 * HOUR_MS);
  for (const [cycles, window] of [
    [10, 0.5],
    [1, null],
    [40, 0.5],
  ])
    hold(cycles, window);
  await rig.run(0);
  const records = await rig.all();

  const search = async (start, history) => {
    let reads = 0;
    const readAround = async (_, sequence, upTo) => {
      reads++;
      return records.slice(Math.max(0, sequence - upTo), sequence);
    };
    const found = await findLastMove({ clock: rig.clock, history: { ...history, readAround } }, 'r5', start);
    return { found, reads };
  };
  const noRollUps = { ...rig.history, readSummaries: async () => ({ rowsJson: '[]' }) };
  const entries = timelineOf('r5', records);
  for (const start of entries)
    expect((await search(start, rig.history)).found).toEqual((await search(start, noRollUps)).found);
  expect((await search(entries.at(-1), noRollUps)).reads).toBeGreaterThan(20);
  expect((await search(entries.at(-1), rig.history)).reads).toBeLessThan(8);
});
