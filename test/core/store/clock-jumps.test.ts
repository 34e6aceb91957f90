import { copyFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { lamp, start } from './rig.ts';

const NOON_MS = Date.UTC(2027, 0, 11, 12);

async function boot(disk, wallMs) {
  const { clock, store, objects } = await start(disk.mount(), { wallMs });
  const [hall, porch] = ['hall', 'porch'].map((id) => objects.open(lamp, id, () => {}));
  /** Commits each minute, as the gateway's cycle does. */
  const run = async (minutes) => {
    for (let minute = 0; minute < minutes; minute += 1) {
      await clock.advance(MINUTE_MS);
      await store.commit();
      await clock.advance(0);
    }
  };
  const minutesLeft = (object) => (object.dueWallMs('off') - clock.wallMs()) / MINUTE_MS;
  await clock.advance(0);
  return { clock, store, hall, porch, run, minutesLeft };
}

/** The hall lamp has 15 minutes left at 12:05. */
async function diskWithTimer() {
  const disk = new Disk();
  const { hall, run } = await boot(disk, NOON_MS);
  hall.send('press');
  await run(5);
  return disk;
}

test.each([3 * DAY_MS, -3 * DAY_MS])(
  'a jump of %d ms and then a restart leave a timer its time',
  async (jumpMs) => {
    const disk = new Disk();
    const before = await boot(disk, NOON_MS);
    before.hall.send('press');
    await before.run(4);
    before.clock.stepWall(jumpMs);
    expect(before.hall.dueWallMs('off')).toBe(NOON_MS + jumpMs + 20 * MINUTE_MS);
    await before.run(1);
    expect(disk.writes).toBe(5);

    const { hall, run } = await boot(disk, before.clock.wallMs() + 2 * MINUTE_MS);
    await run(12);
    expect(hall.state.on).toBe(true);
    await run(1);
    expect(hall.state.on).toBe(false);
    expect(hall.dueWallMs('off')).toBeUndefined();
  },
);

test('boots that all begin in 1970 run a timer down', async () => {
  const disk = await diskWithTimer();
  for (const left of [15, 10, 5]) {
    const { hall, run, minutesLeft } = await boot(disk, 0);
    expect(minutesLeft(hall)).toBe(left);
    await run(5);
    expect(hall.state.on).toBe(left > 5);
  }
});

test('so does a service that dies before each first cycle, on a date that is behind', async () => {
  const disk = await diskWithTimer();
  for (const minutes of [0, 5, 10]) {
    const { hall, minutesLeft } = await boot(disk, minutes * MINUTE_MS);
    expect(minutesLeft(hall)).toBe(15 - minutes);
  }
  expect((await boot(disk, 15 * MINUTE_MS)).hall.state.on).toBe(false);
});

test.each([
  ['1970', 0],
  ['the date of the last shutdown', NOON_MS + 5 * MINUTE_MS],
])('after a boot on %s, the true date ends old timers and spares new ones', async (_, wallMs) => {
  const { clock, hall, porch, run, minutesLeft } = await boot(await diskWithTimer(), wallMs);
  porch.send('press');
  clock.stepWall(NOON_MS + 3 * DAY_MS - wallMs);
  await run(1);
  expect(hall.state.on).toBe(false);
  expect(minutesLeft(porch)).toBe(19);
});

test('the true date takes off only the time that we were down, and only once', async () => {
  const { clock, hall, run, minutesLeft } = await boot(await diskWithTimer(), 0);
  for (const jumpMs of [NOON_MS + 8 * MINUTE_MS, -HOUR_MS, HOUR_MS]) {
    clock.stepWall(jumpMs);
    await run(1);
  }
  expect(minutesLeft(hall)).toBe(9);
  await run(9);
  expect(hall.state.on).toBe(false);
});

test.each(['before', 'after'])('a wrong date is put right %s a second restart', async (when) => {
  const disk = await diskWithTimer();
  const first = await boot(disk, 0);
  first.porch.send('press');
  await first.run(2);
  const trueMs = NOON_MS + 3 * DAY_MS;
  const { clock, hall, porch, run, minutesLeft } = await boot(disk, when === 'before' ? trueMs : 0);
  clock.stepWall(trueMs - clock.wallMs());
  await run(1);
  expect(hall.state.on).toBe(false);
  expect(minutesLeft(porch)).toBe(17);
});

test('a timer set before the disk came up keeps its time, then and after a restart', async () => {
  const disk = await diskWithTimer();
  disk.fault = 'failing';
  const late = await boot(disk, 0);
  late.porch.send('press');
  disk.fault = undefined;
  await late.run(1);
  expect([late.minutesLeft(late.hall), late.minutesLeft(late.porch)]).toEqual([15, 19]);
  const { hall, porch, minutesLeft } = await boot(disk, 2 * MINUTE_MS);
  expect([minutesLeft(hall), minutesLeft(porch)]).toEqual([14, 18]);
});

test.each([
  [DAY_MS + 4 * MINUTE_MS, 6],
  [0, 10],
])('a database whose deliveries are due by the wall clock opens whole at %d', async (wallMs, left) => {
  const disk = new Disk();
  copyFileSync(new URL('fixtures/wall-time-deliveries.db', import.meta.url), disk.path);
  const { store, hall, run, minutesLeft } = await boot(disk, wallMs);
  expect(await store.read('test', 0, 9)).toEqual([
    { sequence: 1, stream: 'test', wallMs: DAY_MS, body: 'first' },
  ]);
  expect(store.cell('cursor/test').get()).toBe(1);
  expect(minutesLeft(hall)).toBe(left);
  await run(left);
  expect((await boot(disk, wallMs)).hall.state.on).toBe(false);
});
