import { expect, test } from 'vitest';
import { startMqttRig } from './mqtt-rig.ts';
import { openOutput } from './open-output.ts';

const TASMOTA = { driver: 'mqtt', preset: 'tasmota', topic: 't' };
const ON = ['cmnd/t/PulseTime1 460', 'cmnd/t/POWER1 ON'];

async function heldOn() {
  const rig = await startMqttRig();
  const output = openOutput(TASMOTA, rig);
  output.set(1);
  await rig.say('stat/t/POWER', 'ON');
  output.hold();
  await rig.sent();
  return { ...rig, output };
}

test('a held relay has its off timer renewed, and is not switched off at its close', async () => {
  const { output, pass, say, sent } = await heldOn();
  await pass(120);
  expect(await sent()).toEqual(ON);
  await say('stat/t/POWER', 'ON');
  await output.close();
  expect(await sent()).toEqual([]);
});

test('a held relay that has dropped is not switched on again, until it is set', async () => {
  const { output, pass, say, sent } = await heldOn();
  await say('stat/t/POWER', 'OFF');
  await pass(600, 10);
  expect(await sent()).toEqual([]);
  output.set(1);
  expect(await sent()).toEqual(ON);
});

test.each([
  [60, ON],
  [400, []],
])('after an outage of %d s, a held relay is sent %j', async (seconds, expected) => {
  const { broker, connect, pass, sent } = await heldOn();
  broker.disconnect();
  await pass(seconds);
  await connect();
  await pass(5);
  expect([...new Set(await sent())]).toEqual(expected);
});

test.each([0, 1])('a command of %d that an outage has kept back is withdrawn by a hold', async (level) => {
  const rig = await startMqttRig();
  const output = openOutput(TASMOTA, rig);
  rig.broker.disconnect();
  output.set(level);
  output.hold();
  await rig.connect();
  await rig.pass(300, 5);
  expect(await rig.sent()).toEqual([]);
});

test('after a start, a held relay is kept on only once it says that it is on', async () => {
  const rig = await startMqttRig();
  openOutput(TASMOTA, rig).hold();
  await rig.pass(130);
  await rig.say('stat/t/POWER', 'OFF');
  expect(await rig.sent()).toEqual([]);
  await rig.say('stat/t/POWER', 'ON');
  expect(await rig.sent()).toEqual(ON);
});
