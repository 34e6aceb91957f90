import { connectAsync } from 'mqtt';
import { expect, test } from 'vitest';
import { outputClaims } from '../../../src/actuators/options.ts';
import { startMqttRig } from './mqtt-rig.ts';
import { openOutput, outputOptions } from './open-output.ts';

const TASMOTA = { driver: 'mqtt', preset: 'tasmota', topic: 't' };
const TASMOTA_ON = ['cmnd/t/PulseTime1 460', 'cmnd/t/POWER1 ON'];
const COVER = { driver: 'mqtt-cover', preset: 'zigbee2mqtt', topic: 'z/w', travelSeconds: 45 };
const HEAD = { driver: 'mqtt-valve', preset: 'zigbee2mqtt', topic: 'z/v', control: 'setpoint' };
const setpoint = (degrees) => `z/v/set {"occupied_heating_setpoint":${degrees}}`;
const rpc = (key, method, params) =>
  `s/rpc ${JSON.stringify({ id: 1, src: `s/casement/${key}`, method, params: { id: 0, ...params } })}`;

async function start(json) {
  const rig = await startMqttRig();
  return { ...rig, output: openOutput(json, rig) };
}

test.each([
  [
    { preset: 'zigbee2mqtt', topic: 'z/r' },
    ['{"state":"ON","on_time":360,"off_wait_time":0}', '{"state":"OFF"}'].flatMap((json) => [
      `z/r/set ${json}`,
      'z/r/get {"state":""}',
    ]),
    ['z/r', { state: 'ON' }],
  ],
  [
    { preset: 'zigbee2mqtt', topic: 'z/r', field: 'state_l2', offTimer: false },
    ['ON', 'OFF'].flatMap((word) => [`z/r/set {"state_l2":"${word}"}`, 'z/r/get {"state_l2":""}']),
    ['z/r', { state_l1: 'OFF', state_l2: 'ON' }],
  ],
  [TASMOTA, [...TASMOTA_ON, 'cmnd/t/POWER1 OFF'], ['stat/t/POWER', 'ON']],
  [
    { ...TASMOTA, channel: 2, resendSeconds: 60 },
    ['cmnd/t/PulseTime2 280', 'cmnd/t/POWER2 ON', 'cmnd/t/POWER2 OFF'],
    ['stat/t/POWER2', 'ON'],
  ],
  [
    { preset: 'esphome', topic: 'n/switch/h' },
    ['n/switch/h/command ON', 'n/switch/h/command OFF'],
    ['n/switch/h/state', 'ON'],
  ],
  [
    { preset: 'shelly-gen1', topic: 'shellies/s' },
    ['shellies/s/relay/0/command on', 'shellies/s/relay/0/command off'],
    ['shellies/s/relay/0', 'on'],
  ],
  [
    { preset: 'shelly-gen2', topic: 's' },
    [
      rpc('switch:0', 'Switch.Set', { on: true, toggle_after: 360 }),
      rpc('switch:0', 'Switch.GetStatus'),
      rpc('switch:0', 'Switch.Set', { on: false }),
      rpc('switch:0', 'Switch.GetStatus'),
    ],
    ['s/casement/switch:0/rpc', { id: 1, result: { id: 0, output: true } }],
  ],
  [
    { topic: 'own', onPayload: 'run {offSeconds}', offPayload: 'halt', stateTopic: 'is', stateField: 'a.b' },
    ['own run 360', 'own halt'],
    ['is', { a: { b: 1 } }],
  ],
  [{ topic: 'own', onPayload: '0', offPayload: '1', stateTopic: 'is' }, ['own 0', 'own 1'], ['is', '0']],
])('relay %j is switched, and its report confirms', async (json, commands, report) => {
  const { output, say, pass, sent } = await start({ driver: 'mqtt', ...json });
  output.set(1);
  await say(...report);
  await pass(50, 5);
  expect(output.fault).toBeUndefined();
  output.set(0);
  expect(await sent()).toEqual(commands);
});

test.each([
  [COVER, ['z/w/set {"position":40}', 'z/w/set {"state":"STOP"}'], ['z/w', { position: 41 }]],
  [
    { preset: 'tasmota', topic: 't' },
    ['cmnd/t/ShutterPosition1 40', 'cmnd/t/ShutterStop1 '],
    ['stat/t/RESULT', { Shutter1: { Position: 40, Direction: 0 } }],
  ],
  [
    { preset: 'esphome', topic: 'n/cover/w' },
    ['n/cover/w/position/command 40', 'n/cover/w/command STOP'],
    ['n/cover/w/position/state', '40'],
  ],
  [
    { preset: 'shelly-gen1', topic: 's' },
    ['s/roller/0/command/pos 40', 's/roller/0/command stop'],
    ['s/roller/0/pos', '40'],
  ],
  [
    { preset: 'shelly-gen2', topic: 's' },
    [
      rpc('cover:0', 'Cover.GoToPosition', { pos: 40 }),
      rpc('cover:0', 'Cover.GetStatus'),
      rpc('cover:0', 'Cover.Stop'),
    ],
    ['s/events/rpc', { params: { 'cover:0': { current_pos: 40 } } }],
  ],
  [
    {
      topic: 'own',
      payload: 'go {value}',
      stopTopic: 'halt',
      shutValue: 255,
      openValue: 0,
      stateTopic: 'is',
    },
    ['own go 153', 'halt STOP'],
    ['is', '153'],
  ],
])('cover %j moves once in a day, and after its stop is sent nothing', async (json, commands, report) => {
  const { output, say, pass, sent, broker, connect } = await start({ driver: 'mqtt-cover', ...json });
  output.set(0.4);
  await say(...report);
  await pass(86_400);
  expect(output.fault).toBeUndefined();
  output.release();
  output.release();
  await pass(7200);
  broker.disconnect();
  await connect();
  await output.close();
  expect(await sent()).toEqual(commands);
});

test.each([
  [{ ...HEAD, temperatureUnit: 'F' }, [setpoint(79), setpoint(45), setpoint(64)]],
  [{ ...HEAD, preset: 'esphome', topic: 'c' }, [26, 7, 18].map((c) => `c/target_temperature/command ${c}`)],
  [
    { ...HEAD, preset: 'shelly-gen1', topic: 's' },
    [26, 7, 18].map((c) => `s/thermostat/0/command/target_t ${c}`),
  ],
  [{ ...HEAD, control: 'position' }, [100, 0].map((percent) => `z/v/set {"valve_position":${percent}}`)],
])('valve %j heats, shuts, and is left safe', async (json, commands) => {
  const { output, sent } = await start(json);
  output.set(1);
  output.set(0);
  await output.close();
  output.set(1);
  expect(await sent()).toEqual(commands);
});

test.each([
  ['shelly-gen1', ['s/roller/0/command close', 's/roller/0/command open']],
  ['shelly-gen2', ['Close', 'GetStatus', 'Open', 'GetStatus'].map((verb) => rpc('cover:0', `Cover.${verb}`))],
])('a %s cover is sent to its ends in a way that needs no known position', async (preset, commands) => {
  const { output, sent } = await start({ driver: 'mqtt-cover', preset, topic: 's' });
  output.set(0);
  output.set(1);
  expect(await sent()).toEqual(commands);
});

test('a heater is told again well within its off timer, until the gateway stops', async () => {
  const { output, say, pass, sent } = await start(TASMOTA);
  output.set(1);
  for (let period = 0; period < 3; period += 1) {
    expect(await sent()).toEqual(TASMOTA_ON);
    await say('stat/t/POWER', 'ON');
    output.set(1);
    await pass(120);
  }
  await sent();
  await output.close();
  await pass(3600);
  expect(await sent()).toEqual([]);
});

test('no command is left with the broker', async () => {
  const { output, url, settle } = await start(TASMOTA);
  output.set(1);
  await settle();
  const latecomer = await connectAsync(url);
  const topics = [];
  latecomer.on('message', (topic) => topics.push(topic));
  await latecomer.subscribeAsync('cmnd/#');
  output.set(0);
  await expect.poll(() => topics).toEqual(['cmnd/t/POWER1']);
  await latecomer.endAsync();
});

test('a silent relay is tried three times, is a fault, and recovers when it answers', async () => {
  const { output, say, pass, sent } = await start(TASMOTA);
  output.set(0);
  await pass(100, 10);
  expect(await sent()).toEqual(Array(3).fill('cmnd/t/POWER1 OFF'));
  expect(output.fault).toBe('the device was told 0, and does not confirm it');
  await say('stat/t/POWER', 'OFF');
  expect(output.fault).toBeUndefined();
});

test('a valve in a steady room is told again on a timer, and when it reconnects', async () => {
  const { output, say, pass, sent } = await start(HEAD);
  output.set(1);
  await say('z/v', { occupied_heating_setpoint: 26 });
  await pass(3 * 3600, 6);
  expect(await sent()).toEqual(Array(7).fill(setpoint(26)));
  await say('z/v/availability', { state: 'offline' }, true);
  expect(output.fault).toBe('z/v/availability says that the device is offline');
  await say('z/v/availability', { state: 'online' }, true);
  expect(await sent()).toEqual([setpoint(26)]);
  expect(output.fault).toBeUndefined();
});

test("a head's own frost set-point never becomes the target, and is not fought without end", async () => {
  const { output, say, pass, sent } = await start(HEAD);
  output.set(1);
  for (let round = 0; round < 6; round += 1) {
    await say('z/v', { occupied_heating_setpoint: 26 });
    await say('z/v', { occupied_heating_setpoint: 7 });
    await pass(150);
  }
  expect(await sent()).toEqual(Array(3).fill(setpoint(26)));
  expect(output.fault).toBe('the device was told 26, and reports 7');
  await pass(900);
  expect(await sent()).toEqual([setpoint(26)]);
});

test('a device that was offline before the gateway started is a fault', async () => {
  const rig = await startMqttRig();
  await rig.say('tele/t/LWT', 'Offline', true);
  const output = openOutput(TASMOTA, rig);
  await rig.settle();
  expect(output.fault).toMatch(/offline/);
});

test('after an outage only the latest level is sent, and once', async () => {
  const { output, broker, connect, say, pass, sent } = await start(TASMOTA);
  await say('tele/t/LWT', 'Online', true);
  broker.disconnect();
  output.set(1);
  output.set(0);
  await pass(600);
  expect(output.fault).toBe('there is no link to the broker');
  await connect();
  expect(await sent()).toEqual(['cmnd/t/POWER1 OFF']);
  await say('stat/t/POWER', 'OFF');
  expect(output.fault).toBeUndefined();
});

test('a link that is still being made at start-up is no fault', async () => {
  const rig = await startMqttRig();
  rig.broker.disconnect();
  const output = openOutput(TASMOTA, rig);
  output.set(1);
  await rig.pass(5);
  expect(output.fault).toBeUndefined();
  await rig.pass(10);
  expect(output.fault).toMatch(/no link/);
});

test('a cover that stops short is run once more, and a flapping link does not keep it running', async () => {
  const { output, say, pass, sent } = await start(COVER);
  output.set(0);
  await say('z/w', { position: 30 });
  await pass(59);
  expect(await sent()).toHaveLength(1);
  await pass(600, 10);
  expect(await sent()).toHaveLength(1);
  expect(output.fault).toBe('the device was told 0, and reports 30');
  for (let flaps = 0; flaps < 10; flaps += 1) await say('z/w/availability', { state: 'online' });
  expect(await sent()).toHaveLength(3);
});

test('a stop that could not be sent is a fault, and is not sent once the move must be over', async () => {
  const { output, broker, connect, pass, sent } = await start(COVER);
  output.set(1);
  await pass(15);
  await sent();
  broker.disconnect();
  output.release();
  await pass(5);
  expect(output.fault).toMatch(/broker/);
  await pass(120);
  await connect();
  await pass(7200);
  expect(await sent()).toEqual([]);
});

test('a battery valve is not moved by small changes, but always shuts', async () => {
  const { output, sent } = await start({ driver: 'mqtt-valve', topic: 'v', control: 'position' });
  for (const level of [0.5, 0.53, 0.46, 0.65, 0.04, 0, Number.NaN]) output.set(level);
  expect(await sent()).toEqual(['v 50', 'v 65', 'v 4', 'v 0']);
});

test('options that would toggle, or lose the value, are refused', () => {
  expect(() => outputOptions({ driver: 'mqtt', topic: 't', onPayload: 'TOGGLE' })).toThrow(/must not toggle/);
  expect(() => outputOptions({ ...COVER, payload: 'OPEN' })).toThrow(/must hold {value}/);
  expect(() => outputOptions({ ...COVER, topic: 'z/#' })).toThrow(/one exact topic/);
});

test('one relay cannot be given out twice, however it is spelt', () => {
  const [unnumbered, first, second] = [undefined, 1, 2].map((channel) =>
    outputClaims(outputOptions({ ...TASMOTA, channel })),
  );
  expect(first).toEqual(unnumbered);
  expect(second).not.toEqual(first);
});
