import { expect, test } from 'vitest';
import { SECOND_MS } from '../../../src/time/clock.ts';
import { FRESH, lively } from '../room/rig.ts';
import { PASSWORDS, startWeb } from './rig.ts';

const SET = 'api/command?room=b12';
const BY_HAND = { room: { window: { driver: 'manual' } } };
const roomOf = async (web) => (await web.get('api/rooms?room=b12')).body.rooms[0];

test.each([
  [12, 'cold'],
  [19, 'fine'],
  [28, 'hot'],
])('a class at %d °C is %s', async (temperature, warmth) => {
  const web = await startWeb();
  await web.run(3, { wall: { co2: 600, temperature } });
  expect(await roomOf(web)).toMatchObject({ air: 'fresh', warmth });
});

test('a class at 12 °C is cold even if someone has asked for that', async () => {
  const web = await startWeb();
  await web.post(SET, { heatToC: 12 });
  await web.run(3, { wall: { co2: 600, temperature: 12 } });
  expect((await roomOf(web)).warmth).toBe('cold');
});

test('an empty room at its setback is not cold', async () => {
  const web = await startWeb({ room: { schedule: [{ days: ['sun'], from: '08:00', to: '09:00' }] } });
  await web.run(3, { wall: { co2: 450, temperature: 15 } });
  expect(await roomOf(web)).toMatchObject({ warmth: 'fine', isInUse: false });
});

test('a room that is aired for its warmth is not stuffy', async () => {
  const web = await startWeb(BY_HAND);
  await web.run(3, { wall: { co2: 600, temperature: 26.5 } });
  expect(await roomOf(web)).toMatchObject({ air: 'fresh', warmth: 'warm', advice: { action: 'open' } });
});

test('advice to open counts as not followed again when the class shuts too early', async () => {
  const web = await startWeb(BY_HAND);
  const after = async (...ppms) => {
    for (const co2 of ppms) await web.run(1, { wall: { co2, temperature: 21 } });
    return (await roomOf(web)).advice;
  };
  expect(await after(1400, 1420, 1440, 1340, 1240, 1150, 1100)).toEqual({ action: 'open', followed: true });
  expect(await after(1110, 1150, 1200, 1250, 1300)).toEqual({ action: 'open', followed: false });
  expect(await after(1310, 1220, 1130, 1050)).toEqual({ action: 'open', followed: true });
});

test('a window that travels is given where it is, beside its target', async () => {
  const web = await startWeb();
  await web.run(3, { wall: FRESH });
  await web.post(SET, { window: 1 });
  await web.clock.advance(15 * SECOND_MS);
  expect((await roomOf(web)).windows).toEqual([
    { name: 'window', position: expect.closeTo(0.5, 1), target: 1, direction: 'open', isStuck: false },
  ]);
  await web.clock.advance(30 * SECOND_MS);
  expect((await roomOf(web)).windows).toEqual([
    { name: 'window', position: 1, target: 1, direction: null, isStuck: false },
  ]);
});

test('one override ends, and the others stay', async () => {
  const web = await startWeb();
  await web.run(2, { wall: lively(FRESH) });
  await web.post(SET, { window: 1, heatToC: 23, quiet: true });
  const ends = async (end) => {
    const { overrideUntil, heatUntil, quietUntil } = (await web.post(SET, { end })).body.room;
    return [overrideUntil, heatUntil, quietUntil].map(Boolean);
  };
  expect(await ends('window')).toEqual([false, true, true]);
  expect(await ends('quiet')).toEqual([false, true, false]);
  expect(await ends('heatToC')).toEqual([false, false, false]);
});

test('all that a new room knows is a guess', async () => {
  const { learned, guesses } = (await (await startWeb()).get('api/details?room=b12')).body;
  expect(guesses.toSorted()).toEqual(Object.keys(learned).toSorted());
});

test.each([
  [PASSWORDS, true],
  [PASSWORDS.slice(0, 1), false],
])('the page is told whether any password allows commands (%#)', async (passwords, takesCommands) => {
  const web = await startWeb({ settings: { passwords } });
  const { body } = await web.get('api/rooms', { authorization: 'Bearer only looking' });
  expect(body).toMatchObject({ right: 'view', takesCommands });
});
