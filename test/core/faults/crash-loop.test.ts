import { expect, test } from 'vitest';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { MONDAY_NOON_MS, ROOM, STUFFY, startGateway } from '../room/rig.ts';

const LIFE_MS = 55_000;
const SINGLE = { driver: 'gpio-single', pin: 17, activeLow: true, travelSeconds: 30 };

test.each([ROOM.window, SINGLE])('a crash each minute keeps a $driver motor to its duty', async (window) => {
  const disk = new Disk();
  const opened = [];
  for (let minute = 0; minute < 10; minute += 1) {
    const room = await startGateway({ disk, room: { window }, wallMs: MONDAY_NOON_MS + minute * MINUTE_MS });
    room.send({ wall: STUFFY });
    await room.clock.advance(LIFE_MS);
    if (room.switches.includes('open on')) opened.push(minute);
  }
  // An opening and the close that the crash forces take a minute, and three in ten are allowed.
  expect(opened.length).toBeLessThanOrEqual(3);
  expect(opened[0]).toBe(0);

  const later = await startGateway({ disk, room: { window }, wallMs: MONDAY_NOON_MS + 21 * MINUTE_MS });
  await later.run(1, { wall: STUFFY });
  expect(later.switches).toContain('open on');
});
