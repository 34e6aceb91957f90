import { expect, test } from 'vitest';
import { Disk } from '../disk.ts';
import { CALM, FRESH, lively, OUTDOOR, ROOM, SHUT_IN_RAIN, STUFFY, startGateway } from './rig.ts';

async function openRoom({ site, ...options } = {}) {
  const room = await startGateway({ room: SHUT_IN_RAIN, ...options, site: { outdoor: OUTDOOR, ...site } });
  expect((await room.run(2, { wall: STUFFY, roof: CALM })).window).toBe(1);
  room.switches.length = 0;
  return room;
}

test.each([{ rain: true }, { rain: 'ON' }, { wind: 10.1 }])(
  '%j shuts at once, over an override, and holds',
  async (bad) => {
    const room = await openRoom();
    await room.command({ window: 1, minutes: 60 });
    expect(room.send({ roof: { ...CALM, ...bad } })).toMatchObject({ window: 0, mode: 'safety' });
    expect(room.switches).toEqual(['close on']);
    expect((await room.run(9, { wall: STUFFY, roof: CALM })).window).toBe(0);
    expect(await room.run(1, { wall: STUFFY, roof: CALM })).toMatchObject({ window: 1, mode: 'override' });
  },
);

test('each gust starts the hold again', async () => {
  const room = await openRoom();
  for (let gust = 0; gust < 4; gust += 1) {
    room.send({ roof: { wind: 14 } });
    await room.run(8, { wall: STUFFY, roof: CALM });
  }
  expect(room.switches).toEqual(['close on', 'close off']);
});

test("rain at a room's own sensor shuts that room", async () => {
  const room = await startGateway({ room: SHUT_IN_RAIN });
  expect(room.send({ wall: { ...STUFFY, rain: true } })).toMatchObject({ window: 0, mode: 'safety' });
});

test.each([
  ['a rain gap of 0', SHUT_IN_RAIN, 'must be shut'],
  ['no rain gap', {}, 'is shut'],
  ['no motor', { window: { driver: 'manual' } }, 'should be shut'],
])('rain on a fresh room with %s orders no more than it must', async (_, room, words) => {
  const rig = await startGateway({ room });
  expect(rig.send({ wall: { ...FRESH, rain: true } }).reason).toContain(`stopped, so the window ${words};`);
});

test('a rain gap is kept in rain, but not in wind', async () => {
  const room = await openRoom({ room: { window: { ...ROOM.window, rainGap: 0.1 } } });
  expect(room.send({ roof: { rain: true } }).window).toBe(0.1);
  expect(room.send({ roof: { wind: 20 } }).window).toBe(0);
});

test('a weather sensor that falls silent limits the opening', async () => {
  const room = await openRoom();
  expect(await room.run(17, { wall: STUFFY })).toMatchObject({ window: 0.2, mode: 'safety' });
  expect(room.alarms()).toEqual(['air-stale', 'weather-unknown', 'sensor-silent']);
  expect(room.send({ roof: CALM })).toMatchObject({ window: 1, alarms: [{ code: 'air-stale' }] });
});

test('rain that was last reported is believed for hours, but not for good', async () => {
  const room = await openRoom();
  room.send({ roof: { rain: true } });
  expect((await room.run(6 * 60, { wall: lively(STUFFY) })).window).toBe(0);
  expect((await room.run(20, { wall: lively(STUFFY) })).window).toBe(0.2);
});

test('a restart in rain opens nothing, unless the sensor has left the site file', async () => {
  const disk = new Disk();
  await (await openRoom({ disk })).run(1, { roof: { rain: true } });
  expect(
    (await startGateway({ disk, room: SHUT_IN_RAIN, site: { outdoor: OUTDOOR } })).send({ wall: STUFFY })
      .window,
  ).toBe(0);
  expect((await startGateway({ disk })).send({ wall: STUFFY }).window).toBe(1);
});

test('the ice lock-out follows rain near freezing, until five mild hours have passed', async () => {
  const room = await openRoom({ site: { safety: { iceLockout: true } } });
  const at = (temperature) => ({
    wall: lively({ co2: 1220, temperature: 22 }),
    roof: { ...CALM, temperature },
  });
  expect((await room.run(5, at(1))).window).toBeGreaterThan(0);
  await room.run(1, { roof: { rain: true, temperature: 4 } });
  expect((await room.run(60, at(4))).window).toBeGreaterThan(0);
  expect((await room.run(600, at(1))).reason).toContain('iced');
  expect((await room.run(299, at(6))).window).toBe(0);
  expect((await room.run(2, at(6))).window).toBeGreaterThan(0);
});

test('frost shuts and heats over an override, and lets go two degrees higher', async () => {
  const room = await openRoom();
  await room.command({ window: 1, minutes: 60 });
  expect(await room.confirm({ wall: { temperature: 6 } })).toMatchObject({
    window: 0,
    heating: 1,
    mode: 'safety',
  });
  expect(room.alarms()).toEqual(['frost']);
  expect(room.send({ wall: { temperature: 8 } }).mode).toBe('safety');
  expect(room.send({ wall: { temperature: 9 } }).mode).toBe('override');
});

test('one detector that falls silent in a fire is not overruled by another', async () => {
  const detector = (topic) => ({ driver: 'mqtt', topic, staleSeconds: 60, fields: { fire: 'fire' } });
  const room = await startGateway({ site: { outdoor: { sensors: { a: detector('a'), b: detector('b') } } } });
  room.send({ a: { fire: true } });
  await room.run(10, { b: { fire: false }, wall: STUFFY });
  expect([room.alarms()[0], room.switches]).toEqual(['fire', []]);
});

test('the intruder alarm shuts the window for as long as it is set', async () => {
  const room = await openRoom();
  expect(room.send({ roof: { armed: true } })).toMatchObject({ window: 0, mode: 'safety' });
  expect(room.send({ roof: { armed: false } })).toMatchObject({ window: 1, mode: 'auto' });
});

test('fire stops the motor and the heat, and nothing moves until it is cleared', async () => {
  const room = await startGateway({ site: { outdoor: OUTDOOR } });
  await room.run(1, { wall: FRESH });
  room.send({ wall: { co2: 1800, temperature: 17 } });
  await room.clock.advance(2000);
  room.switches.length = 0;
  room.send({ roof: { fire: true } });
  expect(room.switches).toEqual(['open off', 'heat off']);

  await expect(room.command({ window: 0 })).rejects.toThrow('fire input');
  await room.run(24 * 60, { wall: lively({ co2: 500, temperature: 3 }), roof: { rain: true } });
  expect(room.switches).toHaveLength(2);
  room.send({ roof: { fire: false } });
  expect(room.switches.slice(2)).toEqual(['close on', 'heat on']);
});

test('under service lock the window neither re-zeroes nor shuts for rain, and heating goes on', async () => {
  const room = await startGateway({ room: { serviceLock: true }, site: { outdoor: OUTDOOR } });
  expect((await room.run(30, { wall: { co2: 1800, temperature: 15 }, roof: { rain: true } })).mode).toBe(
    'safety',
  );
  expect(room.switches).toEqual(['heat on']);
});

test.each(['failing', 'hung'])('with a %s disk the room is still controlled, and says so', async (fault) => {
  const disk = new Disk();
  const room = await startGateway({ disk });
  disk.fault = fault;
  await room.run(3, { wall: STUFFY });
  expect(room.switches).toEqual(['close on', 'close off', 'open on', 'open off']);
  expect(room.alarms()).toEqual(['storage-fault']);
});
