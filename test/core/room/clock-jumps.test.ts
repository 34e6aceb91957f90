import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { FRESH, MONDAY_NOON_MS, STUFFY, startGateway } from './rig.ts';

test('steps of the clock during travel leave durations alone, and the schedule follows them', async () => {
  const room = { schedule: [{ days: ['mon'], from: '14:30', to: '16:00' }], airsAfterHours: false };
  const { clock, command, run, timeline, state } = await startGateway({ room });
  await run(1, { wall: FRESH });
  await command({ window: 1, minutes: 5 });
  await clock.advance(10_000);
  clock.stepWall(3 * HOUR_MS);
  await run(1, { wall: FRESH });
  expect(timeline.at(-1)).toEqual([90, 'b12 window open', 0]);
  expect(state().overrideUntilWallMs).toBe(MONDAY_NOON_MS + 3 * HOUR_MS + 6 * MINUTE_MS);
  expect(await run(5, { wall: STUFFY })).toMatchObject({
    mode: 'auto',
    reason: expect.stringContaining('CO2'),
  });
  clock.stepWall(-HOUR_MS);
  expect(await run(1, { wall: STUFFY })).toMatchObject({
    window: 0,
    reason: expect.stringContaining('not in use'),
  });
});

test('an override set under a wrong date keeps its length through the correction and a restart', async () => {
  const disk = new Disk();
  const before = await startGateway({ disk, wallMs: MONDAY_NOON_MS - 3 * DAY_MS });
  await before.command({ window: 0.5, minutes: 20 });
  before.clock.stepWall(3 * DAY_MS);
  await before.run(5, { wall: FRESH });

  const { run } = await startGateway({ disk, wallMs: MONDAY_NOON_MS + 5 * MINUTE_MS });
  expect(await run(14, { wall: FRESH })).toMatchObject({ mode: 'override' });
  expect(await run(2, { wall: FRESH })).toMatchObject({ mode: 'auto' });
});

test('"away" shows its true end after the date is corrected', async () => {
  const { gateway, clock, run } = await startGateway({ wallMs: 0 });
  await gateway.commandBuildingFromJson({ away: true, days: 2 }, 'a test');
  clock.stepWall(MONDAY_NOON_MS);
  await run(1);
  expect(gateway.building.awayUntilWallMs).toBe(MONDAY_NOON_MS + 2 * DAY_MS);
});
