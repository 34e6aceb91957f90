import { expect, test } from 'vitest';
import { Disk } from '../disk.ts';
import { CALM, FRESH, lively, OUTDOOR, startGateway } from '../room/rig.ts';
import { PASSWORDS, startWeb } from './rig.ts';

const simulated = { driver: 'simulated' };
const room = (topic, groups, outputs = { window: simulated, heating: simulated }) => ({
  sensors: { wall: { driver: 'mqtt', topic } },
  groups,
  ...outputs,
});
const rooms = {
  b12: room('b12', ['East', 'Ground floor']),
  b13: room('b13', ['East']),
  store: room('store', ['East'], { heating: simulated }),
  hall: room('hall', undefined),
};
const site = { outdoor: OUTDOOR, rooms };
const EAST = 'api/group-command?group=East';
const ALL = 'api/group-command';
const empty = () => Object.fromEntries(Object.keys(rooms).map((name) => [name, lively(FRESH)]));
const listed = async (web, key) => (await web.get('api/rooms')).body.rooms.map((each) => each[key]);

test("a group's command reaches the rooms that have the equipment, and a lock holds up no other", async () => {
  const web = await startWeb({ site });
  await web.run(2, { ...empty(), roof: CALM });
  await web.gateway.lock('b13', true, 'a test');
  expect((await web.post(EAST, { window: 1 })).body).toEqual({
    ok: true,
    accepted: ['b12'],
    heldBack: [],
    refused: [{ room: 'b13', reason: expect.stringContaining('locked for service') }],
  });
  expect(await listed(web, 'window')).toEqual([1, 0, null, 0]);
});

test('a command to the whole building says where safety holds it back', async () => {
  const web = await startWeb({ site });
  await web.run(2, { ...empty(), roof: { ...CALM, wind: 15 } });
  const { heldBack } = (await web.post(ALL, { window: 1 })).body;
  expect(heldBack.map((each) => each.room)).toEqual(['b12', 'b13', 'hall']);
  expect(await listed(web, 'window')).toEqual([0, 0, null, 0]);
});

test.each([
  ['api/group-command?group=West', { window: 1 }, 'no group named West'],
  ['api/group-command?group=', { window: 1 }, 'no group named'],
  ['api/group-command?grop=East', { window: 1 }, 'Name the group'],
  [EAST, { shade: 1 }, 'None of these rooms'],
  [EAST, { away: true, days: 1, window: 1 }, 'Give "away" alone'],
  [EAST, { away: true, minutes: 600 }, 'with "days" for how long'],
  [EAST, { end: 'lock' }, '"end" must be one of'],
])('%s with %j is refused, and moves nothing', async (path, body, cause) => {
  const web = await startWeb({ site });
  expect(await web.post(path, body)).toMatchObject({
    status: 400,
    body: { error: expect.stringContaining(cause) },
  });
  expect(await listed(web, 'mode')).not.toContain('override');
});

test('the password for looking commands no group', async () => {
  const web = await startWeb({ site, settings: { passwords: PASSWORDS } });
  expect((await web.post(ALL, { window: 1 }, { authorization: 'Bearer only looking' })).status).toBe(403);
});

test("a group is away through a restart and comes back by itself, or with the building's return", async () => {
  const disk = new Disk();
  const web = await startWeb({ site, disk });
  await web.run(2, empty());
  await web.post(EAST, { away: true, days: 0.125 });
  expect(await listed(web, 'isInUse')).toEqual([false, false, false, true]);
  await web.post(ALL, { away: true, days: 2 });
  expect((await web.get('api/rooms')).body.awayUntil).toBe('2027-01-13T12:02:00.000Z');
  await web.post(ALL, { away: false });
  expect(await listed(web, 'isInUse')).toEqual([true, true, true, true]);

  await web.post(EAST, { away: true, days: 0.125 });
  await web.gateway.close();
  const again = await startGateway({ site, disk, wallMs: web.clock.wallMs(), run: 'again' });
  await again.run(170, empty());
  expect(again.gateway.room('b12').isInUse).toBe(false);
  await again.run(11, empty());
  expect(again.gateway.room('b12').isInUse).toBe(true);
});

test.each([
  ['the building', ALL],
  ['a group', EAST],
])('while %s is away, people who are there after all get warmth and air', async (_, path) => {
  // This room would do nothing for people outside its timetable.
  const web = await startWeb({ site: { rooms: { b12: { ...rooms.b12, airsAfterHours: false } } } });
  await web.post(path, { away: true, days: 7 });
  expect(await web.run(30, { b12: lively({ co2: 430, temperature: 17 }) })).toMatchObject({ heating: 0 });
  // One person never brings a classroom near its limit.
  for (let co2 = 470; co2 < 700; co2 += 8) await web.run(1, { b12: { co2, temperature: 17 } });
  expect(web.state().heating).toBe(1);
  for (let co2 = 700; co2 < 1300; co2 += 40) await web.run(1, { b12: { co2, temperature: 20 } });
  expect(web.state().window).toBeGreaterThan(0);
  for (let co2 = 1300; co2 > 450; co2 -= 40) await web.run(1, { b12: { co2, temperature: 20 } });
  const left = await web.run(130, { b12: lively({ co2: 430, temperature: 17 }) });
  expect(left).toMatchObject({ heating: 0, window: 0 });
});

test('a room that cannot tell whether it is empty keeps to its timetable while away', async () => {
  const web = await startWeb({ site });
  await web.post(ALL, { away: true, days: 7 });
  await web.run(30, { ...empty(), b12: { temperature: 17 } });
  expect(await listed(web, 'isInUse')).toEqual([true, false, false, false]);
  expect(web.state().heating).toBe(1);
});

test('away takes hold of a closed room whose sensor has lain still all morning', async () => {
  const schedule = [{ days: ['mon'], from: '08:00', to: '20:00' }];
  const web = await startWeb({ site: { rooms: { b12: { ...rooms.b12, schedule } } } });
  const restFor = async (minutes) => {
    for (let minute = 0; minute < minutes; minute += 1)
      await web.run(1, { b12: { co2: 400, temperature: 18 + 0.2 * (minute % 2) } });
    return web.state();
  };
  expect(await restFor(150)).toMatchObject({ co2: null, heating: 1 });
  await web.post(ALL, { away: true, days: 2 });
  expect(await restFor(150)).toMatchObject({ heating: 0, window: 0 });
});
