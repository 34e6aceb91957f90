import { expect, test } from 'vitest';
import { Disk } from '../disk.ts';
import { CALM, FRESH, lively, OUTDOOR, ROOM, STUFFY, startGateway } from '../room/rig.ts';

const REZERO = ['close on', 'close off', 'open on', 'open off'];
const setUp = { site: { outdoor: OUTDOOR }, room: { window: { ...ROOM.window, rainGap: 0.3 } } };

/** The disk has the window at `saved`, and missed its move to `real`. */
async function crashAfterUnsavedMove(saved, real) {
  const disk = new Disk();
  const before = await startGateway({ disk, ...setUp });
  await before.command({ window: saved, minutes: 120 });
  await before.run(2, { wall: FRESH, roof: CALM });
  disk.fault = 'failing';
  await expect(before.command({ window: real })).rejects.toThrow('a restart would lose it');
  await before.run(1);
  disk.fault = undefined;
  return startGateway({ disk, ...setUp });
}

test.each([
  [1, ['open on', 'open off']],
  [0.5, REZERO],
])('five stuffy minutes open a shut window that is remembered at %d, once', async (saved, moves) => {
  const { run, switches } = await crashAfterUnsavedMove(saved, 0);
  await run(4, { wall: STUFFY, roof: CALM });
  expect(switches).toEqual([]);
  await run(3, { wall: STUFFY, roof: CALM });
  expect(switches).toEqual(moves);
  await run(30, { wall: STUFFY, roof: CALM });
  expect(switches).toEqual(moves);
});

test('a window that is remembered at its rain gap is left alone until it rains', async () => {
  const { run, switches } = await crashAfterUnsavedMove(0.3, 1);
  await run(30, { wall: FRESH, roof: CALM });
  expect(switches).toEqual([]);
  await run(5, { wall: FRESH, roof: { ...CALM, rain: true } });
  expect(switches).toEqual(REZERO);
});

test('no doubt moves a window under the fire input', async () => {
  const { run, switches } = await crashAfterUnsavedMove(1, 0);
  await run(30, { roof: { ...CALM, fire: true }, wall: STUFFY });
  expect(switches).toEqual([]);
});

test('a clean stop leaves no doubt', async () => {
  const disk = new Disk();
  const before = await startGateway({ disk });
  await before.run(2, { wall: FRESH });
  await before.gateway.close();
  const { run, command, switches } = await startGateway({ disk });
  await run(30, { wall: FRESH });
  await command({ window: 0.5 });
  await run(2, { wall: FRESH });
  expect(switches).toEqual(['open on', 'open off']);
});

test('a window that is remembered within the limit for silent weather is checked when that applies', async () => {
  const { run, switches } = await crashAfterUnsavedMove(0.1, 1);
  await run(10, { wall: FRESH });
  expect(switches).toEqual([]);
  await run(10, { wall: FRESH });
  expect(switches).toEqual(REZERO);
});

test('CO2 that is allowed while outdoor air is bad shuts no window', async () => {
  const { run, switches } = await crashAfterUnsavedMove(0.5, 0.5);
  await run(15, { roof: { ...CALM, pm25: 200 }, wall: { ...FRESH, co2: 1300 } });
  expect(switches).toEqual([]);
});

test('a clean stop vouches for nothing once the disk is full, or a window could pass its maxOpening', async () => {
  const disk = new Disk();
  const full = { mount: () => ({ ...disk.mount(), write: () => Promise.reject(new Error('disk is full')) }) };
  const room = { window: { ...ROOM.window, maxOpening: 0.5 } };
  const first = await startGateway({ disk, room });
  await first.run(2, { wall: FRESH });
  await first.gateway.close();
  expect((await (await startGateway({ disk: full, room })).run(2, { wall: STUFFY })).window).toBe(0.5);

  const { run, switches } = await startGateway({ disk: full, room });
  await run(2, { wall: STUFFY });
  expect(switches.filter((change) => !change.startsWith('heat'))).toEqual(REZERO);
});

test('a window that was left open by a run that could save nothing is shut within about an hour', async () => {
  const disk = new Disk();
  const first = await startGateway({ disk });
  await first.run(2, { wall: FRESH });
  await first.gateway.close();
  disk.fault = 'failing';
  expect((await (await startGateway({ disk })).run(3, { wall: STUFFY })).window).toBeGreaterThan(0);
  disk.fault = undefined;

  const { run, switches } = await startGateway({ disk });
  const wall = lively(FRESH);
  await run(65, { wall });
  expect(switches).toEqual(['close on', 'close off']);
  await run(120, { wall });
  expect(switches).toHaveLength(2);
});
