import { expect, test } from 'vitest';
import { Disk } from '../disk.ts';
import { CALM, FRESH, input, OUTDOOR, ROOM, STUFFY, startGateway } from './rig.ts';

const COOL = { co2: 600, temperature: 18 };
const sensors = { ...ROOM.sensors, contact: input('windowOpen') };
const manual = { sensors, window: { driver: 'manual' } };

test('heating pauses for a window opened by hand, and resumes when it shuts, even across a restart', async () => {
  const disk = new Disk();
  const before = await startGateway({ room: manual, disk });
  expect(await before.run(10, { wall: COOL, windowOpen: 0 })).toMatchObject({
    heating: 1,
    windowOpen: false,
  });
  expect(before.send({ windowOpen: 1 })).toMatchObject({
    heating: 0,
    reason: expect.stringContaining('paused'),
  });
  await before.run(1, { wall: COOL });

  const after = await startGateway({ room: manual, disk });
  expect(await after.run(2, { wall: COOL, windowOpen: 1 })).toMatchObject({ heating: 0, windowOpen: true });
  expect(after.send({ windowOpen: 0 })).toMatchObject({ heating: 1 });
});

test('the pause ends after half an hour, and never lets the room fall under its setback', async () => {
  const { run } = await startGateway({ room: manual });
  expect(await run(29, { wall: COOL, windowOpen: 1 })).toMatchObject({ heating: 0 });
  expect(await run(2, { wall: COOL })).toMatchObject({ heating: 1 });
  await run(1, { windowOpen: 0 });
  expect(await run(1, { windowOpen: 1, wall: { ...COOL, temperature: 14 } })).toMatchObject({ heating: 1 });
});

test('the contact says whether advice was followed', async () => {
  const { run, send } = await startGateway({ room: manual });
  expect((await run(17, { wall: STUFFY, windowOpen: 0 })).advice).toEqual({
    action: 'open',
    followed: false,
  });
  expect(send({ windowOpen: 1 }).advice).toEqual({ action: 'open', followed: true });
});

test('a window that the motor holds open, or is still shutting, is no stray', async () => {
  const { run, command, send, clock, switches, alarms } = await startGateway({ room: { sensors } });
  await run(1, { wall: COOL, windowOpen: 0 });
  await command({ window: 0.5, minutes: 60 });
  expect(await run(40, { wall: COOL, windowOpen: 1 })).toMatchObject({ heating: 1 });
  switches.length = 0;
  await command({ window: 0 });
  await clock.advance(15_000);
  expect(send({ wall: { ...COOL, co2: 700 } })).toMatchObject({ heating: 1 });
  await run(5, { wall: COOL, windowOpen: 0 });
  expect(switches).toEqual(['close on', 'close off']);
  expect(alarms()).toEqual([]);
});

test('a motorised window found open is closed again once, and then raises an alarm', async () => {
  const { run, switches, alarms } = await startGateway({ room: { sensors } });
  await run(2, { wall: FRESH, windowOpen: 0 });
  switches.length = 0;
  for (const windowOpen of [1, 0, 1]) await run(2, { wall: FRESH, windowOpen });
  expect(alarms()).toEqual([]);
  await run(30, { wall: FRESH });
  expect(switches).toEqual(['close on', 'close off']);
  expect(alarms()).toEqual(['window-open']);
});

test('a manual window that is open in rain raises an alarm at once', async () => {
  const { send, alarms } = await startGateway({ room: manual, site: { outdoor: OUTDOOR } });
  send({ wall: FRESH, roof: CALM, windowOpen: 1 });
  expect(alarms()).toEqual([]);
  send({ roof: { ...CALM, rain: true } });
  expect(alarms()).toEqual(['window-open']);
});
