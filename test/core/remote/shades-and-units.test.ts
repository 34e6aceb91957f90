import { expect, test } from 'vitest';
import { remoteOutputsOf } from '../../../src/safe-state/site-pins.ts';
import { makeRemoteSafe } from '../../../src/service/remote-safe-state.ts';
import { LINE, startSite } from './site-rig.ts';

const SHADE = { driver: 'mqtt-cover', preset: 'zigbee2mqtt', topic: 'z/s', travelSeconds: 30 };
const AIR = { rooms: ['lab'], airflowM3PerHour: 600 };
const moveTo = (position) => `z/s/set {"position":${position}}`;

async function shadeAtRest() {
  const rig = await startSite({ shade: SHADE });
  expect(await rig.sent()).toEqual([moveTo(100)]);
  await rig.say('z/s', { position: 100 });
  await rig.pass(120, 2);
  return rig;
}

test('a cover’s 100 is a shade’s up, where a gale sends it, and the fire input stops it', async () => {
  const { command, say, sent, state } = await shadeAtRest();
  await command({ shade: 0.7, minutes: 600 });
  expect(await sent()).toEqual([moveTo(30)]);
  await say('panel', { gale: true });
  expect([await sent(), state().mode]).toEqual([[moveTo(100)], 'safety']);
  await say('panel', { fire: true });
  expect(await sent()).toEqual(['z/s/set {"state":"STOP"}']);
});

test('a shade that is lowered at its own switch stays there for half an hour', async () => {
  const { say, pass, sent, state } = await shadeAtRest();
  await say('z/s', { position: 20 });
  await pass(29 * 60, 10);
  expect([await sent(), state()]).toMatchObject([[], { shade: 0.8, mode: 'override' }]);
  await pass(120, 2);
  expect(await sent()).toContain(moveTo(100));
});

test('a Shelly is told to close for a shade that is fully down', async () => {
  const { command, sent } = await startSite({ shade: { ...SHADE, preset: 'shelly-gen1', topic: 'sh' } });
  await command({ shade: 1 });
  expect(await sent()).toEqual(['sh/roller/0/command open', 'sh/roller/0/command close']);
});

test('a Modbus shade has its own numbers for up and down', async () => {
  const stop = { register: 1, value: 9 };
  const shade = { driver: 'modbus-cover', line: LINE, register: 0, stop, upValue: 0, downValue: 255 };
  const { command, pass, unit, gateway } = await startSite({ shade });
  await command({ shade: 1 });
  await pass(1);
  expect(unit.holding).toEqual([255, 0]);
  await gateway.lock('lab', true);
  await pass(1);
  expect(unit.holding).toEqual([255, 9]);
});

test('a Modbus unit with three steps runs, fails, is counted on again, and is stopped by safe-state', async () => {
  const east = { driver: 'modbus-fan', line: LINE, register: 0, fullValue: 3, continuous: true, ...AIR };
  const { command, say, pass, unit, state, gateway, devices } = await startSite({}, { airUnits: { east } });
  expect(gateway.room('lab').settings.fan).toMatchObject({ minSpeed: 1 / 3, steps: 3 });
  await say('air', { co2: 450, temperature: 22 });
  await pass(60, 2);
  expect(unit.holding[0]).toBe(1);
  await command({ boost: true, minutes: 600 });
  await pass(1);
  expect(unit.holding[0]).toBe(3);

  const faults = () => state().alarms.filter(({ code }) => code === 'air-unit-fault');
  unit.isOn = false;
  await pass(90, 9);
  expect([faults().length, state().airUnit]).toEqual([1, 0]);
  Object.assign(unit, { isOn: true, holding: [0, 0] });
  await pass(120, 12);
  expect([faults(), unit.holding[0], state().airUnit]).toEqual([[], 3, 1]);

  const unsafe = makeRemoteSafe(remoteOutputsOf(gateway.site, {}), devices.context, false);
  await pass(1);
  expect([await unsafe, unit.holding[0]]).toEqual([[], 0]);
});

test('an MQTT unit and its boost relay stop under a lock, which waits for that', async () => {
  const east = {
    driver: 'mqtt-fan',
    topic: 'unit/speed',
    payload: '{"percent":{value}}',
    boost: { driver: 'mqtt', topic: 'unit/boost' },
    ...AIR,
  };
  const { command, pass, sent, gateway, devices, broker } = await startSite({}, { airUnits: { east } });
  expect(await sent()).toEqual(['unit/speed {"percent":0}', 'unit/boost OFF']);
  await command({ boost: true });
  await pass(1);
  expect(await sent()).toEqual(['unit/speed {"percent":100}', 'unit/boost ON']);
  await gateway.lock('lab', true);
  expect(await sent()).toEqual(['unit/speed {"percent":0}', 'unit/boost OFF']);

  await gateway.lock('lab', false);
  await command({ boost: true });
  await pass(1);
  broker.disconnect();
  await gateway.lock('lab', true);
  const confirming = devices.remote.confirmStill('lab', 'east');
  await pass(15);
  expect((await confirming).map(({ message }) => message.split(':')[0])).toEqual([
    'east/airUnit may still be moving',
    'east/boost may still be moving',
  ]);
});
