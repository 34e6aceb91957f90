import { expect, test } from 'vitest';
import { parseCommand } from '../../../src/gateway/command.ts';
import { HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { FRESH, MONDAY_NOON_MS, ROOM, STUFFY, startGateway } from './rig.ts';

test('an override acts at once and expires on time, whatever the wall clock does', async () => {
  const room = await startGateway();
  await room.command({ id: 'a1', window: 0.5, minutes: 20 });
  expect(room.state()).toMatchObject({
    window: 0.5,
    mode: 'override',
    overrideUntilWallMs: MONDAY_NOON_MS + 20 * MINUTE_MS,
  });
  room.clock.stepWall(3 * HOUR_MS);
  expect((await room.run(19, { wall: FRESH })).window).toBe(0.5);
  expect(await room.run(1, { wall: FRESH })).toMatchObject({ window: 0, mode: 'auto' });
});

test('an acknowledged override survives a crash, with the time it had left', async () => {
  const disk = new Disk();
  await (await startGateway({ disk })).command({ id: 'a1', window: 0.5, minutes: 20 });
  const room = await startGateway({ disk, wallMs: MONDAY_NOON_MS + 15 * MINUTE_MS });
  expect(room.state()).toMatchObject({ window: 0.5, mode: 'override' });
  expect((await room.run(5, { wall: FRESH })).mode).toBe('auto');
});

test('an override that ran out while down does not leave the window open', async () => {
  const disk = new Disk();
  await (await startGateway({ disk })).command({ window: 1, minutes: 20 });
  expect((await startGateway({ disk, wallMs: MONDAY_NOON_MS + HOUR_MS })).state().window).toBe(0);
});

test('a repeated id is not run again, even after a crash', async () => {
  const disk = new Disk();
  const before = await startGateway({ disk });
  await before.command({ id: 'a1', window: 0.5 });
  await before.command({ id: 'a2', mode: 'auto' });
  const room = await startGateway({ disk });
  await room.command({ id: 'a1', window: 0.5 });
  expect(room.send({ wall: FRESH })).toMatchObject({ window: 0, mode: 'auto' });
});

test('a command that cannot be saved is not acknowledged until it is', async () => {
  const disk = new Disk();
  const room = await startGateway({ disk });
  disk.fault = 'failing';
  await expect(room.command({ id: 'a1', window: 0.5 })).rejects.toThrow('a restart would lose it');
  disk.fault = undefined;
  await room.command({ id: 'a1', window: 0.5 });
  expect((await startGateway({ disk })).state().window).toBe(0.5);
});

test.each([
  ['is taken up', undefined, 0.5],
  ['gives way to a later command', { window: 0.2 }, 0.2],
])('an override on a disk that comes up late %s', async (_, command, window) => {
  const disk = new Disk();
  await (await startGateway({ disk })).command({ window: 0.5, minutes: 20 });
  disk.fault = 'failing';
  const room = await startGateway({ disk });
  if (command) await expect(room.command({ ...command, minutes: 10 })).rejects.toThrow();
  await room.run(2, { wall: FRESH });
  disk.fault = undefined;
  expect(await room.run(1, { wall: FRESH })).toMatchObject({ window, mode: 'override' });
  expect((await room.run(17, { wall: FRESH })).mode).toBe('auto');
});

test('a restart leaves an open window where it is', async () => {
  const disk = new Disk();
  await (await startGateway({ disk })).run(3, { wall: STUFFY });
  const room = await startGateway({ disk, wallMs: MONDAY_NOON_MS + 4 * MINUTE_MS });
  await room.run(2);
  await room.run(2, { wall: STUFFY });
  expect(room.switches).toEqual([]);
});

test('an override stays within maxOpening, and needs a window', async () => {
  const room = await startGateway({ room: { window: { ...ROOM.window, maxOpening: 0.3 } } });
  await room.command({ window: 1 });
  expect(room.state().window).toBe(0.3);
  await expect((await startGateway({ room: { window: undefined } })).command({ window: 1 })).rejects.toThrow(
    'no window',
  );
});

test.each([
  [{ window: 50 }, '"window" must be a number from 0 to 1.'],
  [{ window: '0.5' }, '"window" must be a number from 0 to 1.'],
  [{ window: 1, minutes: 0 }, '"minutes" must be a number above 0'],
  [{ window: 1, minute: 5 }, 'Did you mean "minutes"?'],
  [{ mode: 'manual' }, '"mode" can only be "auto".'],
  [{ mode: 'auto', window: 1 }, 'Give either'],
  [{ id: 'x'.repeat(65), mode: 'auto' }, '"id" must be'],
  [{}, 'Give either'],
  ['open', 'A command is a JSON object'],
  [null, 'A command is a JSON object'],
])('%j is refused with %s', (json, message) => {
  expect(() => parseCommand(json)).toThrow(message);
});

test('a wish for warmth heats a room that is out of use, outlives a restart, and expires', async () => {
  const disk = new Disk();
  const room = { schedule: [{ days: ['sun'], from: '08:00', to: '09:00' }] };
  const mild = { wall: { co2: 450, temperature: 20 } };
  const before = await startGateway({ room, disk });
  expect(await before.run(1, mild)).toMatchObject({ heating: 0, heatToC: 20, mode: 'auto' });
  await before.command({ heatToC: 22, minutes: 20 });
  expect(before.state()).toMatchObject({
    heating: 1,
    heatToC: 22,
    mode: 'override',
    heatUntilWallMs: MONDAY_NOON_MS + 21 * MINUTE_MS,
    reason: expect.stringContaining('someone asked for 22 °C'),
  });

  const { run } = await startGateway({ room, disk, wallMs: MONDAY_NOON_MS + 2 * MINUTE_MS });
  expect(await run(18, mild)).toMatchObject({ heating: 1, mode: 'override' });
  await run(1, mild);
  expect(await run(1, mild)).toMatchObject({ heating: 0, heatToC: 20, mode: 'auto', heatUntilWallMs: null });
});

test('"auto" ends a wish for warmth, and a room with no heating refuses one', async () => {
  const { command, state } = await startGateway();
  await command({ heatToC: 23 });
  await command({ mode: 'auto' });
  expect(state().heatToC).toBe(20);
  const unheated = await startGateway({ room: { heating: undefined } });
  await expect(unheated.command({ heatToC: 23 })).rejects.toThrow('has no heating');
});
