import { expect, test } from 'vitest';
import { virtualRelay } from '../../../src/actuators/relay.ts';
import { reasonText } from '../../../src/language/render.ts';
import { Disk } from '../disk.ts';
import { lively, startGateway } from '../room/rig.ts';

const at = (temperature) => ({ wall: { co2: 450, temperature } });

test('the heater goes off when its minimum time ends, though the reading stays flat', async () => {
  const room = await startGateway({
    room: { heating: { driver: 'gpio', pin: 22, activeLow: true, minOnSeconds: 600 } },
  });
  await room.run(2, at(19));
  room.send(at(23));
  await room.clock.advance(8 * 60_000 - 1);
  expect(room.relays.heat.isOn()).toBe(true);
  await room.clock.advance(1);
  expect(room.relays.heat.isOn()).toBe(false);
});

test('heating goes on after a restart with the window open', async () => {
  const disk = new Disk();
  const before = await startGateway({ disk });
  await before.command({ window: 1, minutes: 60 });
  await before.run(3, at(17));
  const room = await startGateway({ disk });
  await room.command({ mode: 'auto' });
  expect(await room.run(6, at(17))).toMatchObject({ window: 0, heating: 1 });
  expect(room.relays.heat.isOn()).toBe(true);
});

test("a valve's own frost set-point, reported during a long airing, does not become the target", async () => {
  const room = await startGateway();
  await room.command({ window: 1, minutes: 60 });
  await room.run(60, { wall: { co2: 450, temperature: 16, occupied_heating_setpoint: 7, setpoint: 7 } });
  expect(await room.run(5, at(18))).toMatchObject({
    heating: 1,
    reason: expect.stringContaining('to keep 20 °C'),
  });
});

test('a real 0.0 °C is a reading, and is met with heat', async () => {
  expect((await startGateway()).send(at(0))).toMatchObject({ temperature: 0, heating: 1, mode: 'safety' });
});

test('through three steady hours, an output that drops out is driven again', async () => {
  const room = await startGateway();
  await room.run(180, { wall: lively({ co2: 450, temperature: 17 }) });
  room.relays.heat.set(false);
  await room.run(7, at(17));
  expect(room.relays.heat.isOn()).toBe(true);
});

test('a heater that cannot be switched is not said to be on', async () => {
  const relay = (_, role) =>
    virtualRelay((isOn) => {
      if (isOn && role === 'heat') throw new Error('the wire is cut');
    });
  const room = await startGateway({ relay });
  await room.run(3, { wall: { co2: 600, temperature: 17 } });
  expect(reasonText(room.gateway.stateOf('b12').reason)).toMatch(
    /heating should be on, but cannot be driven/,
  );
});
