// Each test is a way in which a common device departs from the plain case.
import { describe, expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { startInputRig } from './inputs-rig.ts';
import { startMqttRig } from './mqtt-rig.ts';
import { openOutput } from './open-output.ts';
import { startSite } from './site-rig.ts';

const cover = (preset, topic, more) => ({ driver: 'mqtt-cover', preset, topic, travelSeconds: 10, ...more });
const methodsIn = (sent) =>
  sent.map((line) => /"Cover\.(\w+)"/.exec(line)[1]).filter((name) => name !== 'GetStatus');
const REPLIES = 's/casement/cover:0/rpc';
const uncalibrated = (state) => ({ id: 1, result: { id: 0, state, pos_control: false } });

async function start(json) {
  const rig = await startMqttRig();
  return { ...rig, output: openOutput(json, rig) };
}

describe('any cover', () => {
  test.each([
    [0.6, 57, true],
    [0.65, 70, true],
    [1, 97, true],
    [0, 3, true],
    [0.6, 54, false],
    [0, 4, false],
    [0, -1, false],
  ])('sent to %d and stopping at %d is near enough: %s', async (level, position, isNear) => {
    const { output, say, pass, sent } = await start(cover(undefined, 'w', { stateTopic: 'is' }));
    output.set(level);
    await say('is', position);
    await pass(120, 6);
    expect([(await sent()).length, output.fault === undefined]).toEqual([isNear ? 1 : 2, isNear]);
  });

  test('with end switches for its state is confirmed by them', async () => {
    const { output, say, pass } = await start(cover(undefined, 'w', { stateTopic: 'is', endsOnly: true }));
    output.set(1);
    await say('is', 'open');
    expect(output.feedback.isConfirmed).toBe(true);
    output.set(0);
    await pass(120, 6);
    expect(output.fault).toBe('the device was told 0, and reports 100');
    await say('is', 'closed');
    expect(output.fault).toBeUndefined();
  });

  test('that goes only to its ends is opened fully for air, and kept shut under a limit', async () => {
    const { command, say, pass, sent, state } = await startSite({
      window: cover('esphome', 'n/cover/w', { endsOnly: true }),
    });
    await say('air', { co2: 1800, temperature: 21 });
    await pass(600, 10);
    expect(state().window).toBe(1);
    await command({ window: 0 });
    await pass(60, 2);
    const commands = (await sent()).filter((line) => line.startsWith('n/'));
    expect(new Set(commands)).toEqual(new Set(['n/cover/w/command CLOSE', 'n/cover/w/command OPEN']));
    const window = cover('esphome', 'n/cover/w', { endsOnly: true, maxOpening: 0.5 });
    const site = { rooms: { a: { sensors: { s: { driver: 'simulated' } }, window } } };
    expect(() => parseSite(JSON.stringify(site), 'site')).toThrow(/must be 0 or 1 with "endsOnly"/);
  });
});

describe('a Shelly cover that is not calibrated', () => {
  test('Gen2 is confirmed at each end by its state', async () => {
    const { output, say, pass, sent } = await start(cover('shelly-gen2', 's'));
    for (const [level, moving, arrived] of [
      [1, 'opening', 'open'],
      [0, 'closing', 'closed'],
    ]) {
      output.set(level);
      await say(REPLIES, uncalibrated(moving));
      expect(output.feedback.isConfirmed).toBe(level === 1);
      await say('s/events/rpc', { params: { 'cover:0': { state: arrived } } });
      await pass(120, 6);
      expect([output.fault, output.feedback.position]).toEqual([undefined, level]);
    }
    expect(methodsIn(await sent())).toEqual(['Open', 'Close']);
  });

  test('Gen2 that is open shuts when it is told a narrower gap, and says why', async () => {
    const { output, say, sent } = await start(cover('shelly-gen2', 's'));
    output.set(1);
    await say(REPLIES, uncalibrated('open'));
    output.set(0.2);
    expect(methodsIn(await sent())).toEqual(['Open', 'Close']);
    expect(output.fault).toMatch(/takes no positions.*Calibrate it/);
  });

  test('Gen1 is confirmed by its runs, and its -1 alone is not shut', async () => {
    const { output, say, pass } = await start(cover('shelly-gen1', 's'));
    output.set(0);
    await say('s/roller/0/pos', '-1');
    await pass(120, 6);
    expect(output.fault).toBe('the device was told 0, and does not confirm it');
    for (const [level, run] of [
      [0, 'close'],
      [1, 'open'],
    ]) {
      output.set(level);
      for (const word of [run, 'stop']) await say('s/roller/0', word);
      await say('s/roller/0/pos', '-1');
      await pass(120, 6);
      expect([output.fault, output.feedback.position]).toEqual([undefined, level]);
    }
  });

  test.each([
    [3, 1],
    [10, 0],
  ])('Gen1 that a person closes for %d s of its 10 counts as at %d', async (seconds, position) => {
    const { output, say, pass } = await start(cover('shelly-gen1', 's'));
    await say('s/roller/0/pos', '-1');
    output.set(1);
    for (const word of ['open', 'stop', 'close']) await say('s/roller/0', word);
    await pass(seconds);
    await say('s/roller/0', 'stop');
    expect(output.feedback.position).toBe(position);
  });
});

test.each([
  [{ error: { code: -109, message: 'Safety switch engaged!' } }, 'Safety switch engaged!'],
  [{ result: { id: 0, current_pos: 70, errors: ['obstruction'] } }, 'obstruction'],
])("a Shelly's reply %j is shown, until a command is taken", async (reply, words) => {
  const { output, say } = await start(cover('shelly-gen2', 's'));
  output.set(0.4);
  await say(REPLIES, reply);
  await say(REPLIES, { result: { id: 0, state: 'stopped', current_pos: 70 } });
  expect(output.fault).toBe(`the device says: ${words}`);
  await say(REPLIES, { result: null });
  expect(output.fault).toBeUndefined();
});

describe('an ESPHome cover', () => {
  test('with no position opens and shuts, and is confirmed by its state', async () => {
    const { output, say, pass, sent } = await start(cover('esphome', 'n/cover/w'));
    output.set(1);
    await say('n/cover/w/state', 'open', true);
    output.set(0);
    await say('n/cover/w/state', 'closed', true);
    await pass(120, 6);
    expect(await sent()).toEqual(['n/cover/w/command OPEN', 'n/cover/w/command CLOSE']);
    expect(output.fault).toBeUndefined();
  });

  test('with a position is not taken for fully open when it says "open"', async () => {
    const rig = await startMqttRig();
    await rig.say('n/cover/w/position/state', '40', true);
    await rig.say('n/cover/w/state', 'open', true);
    const output = openOutput(cover('esphome', 'n/cover/w'), rig);
    await rig.settle();
    output.set(0.4);
    expect(await rig.sent()).toEqual(['n/cover/w/position/command 40']);
    expect([output.feedback.position, output.fault]).toEqual([0.4, undefined]);
  });
});

describe('Tasmota', () => {
  test.each([
    [cover('tasmota', 't'), 'stat/t/SHUTTER', { Shutter1: { Position: 100, Direction: 0 } }],
    [cover('tasmota', 't', { channel: 2 }), 'stat/t/SHUTTER2', '100'],
    [{ driver: 'mqtt', preset: 'tasmota', topic: 't' }, 'stat/t/RESULT', { POWER: 'ON' }],
    [{ driver: 'mqtt', preset: 'tasmota', topic: 't' }, 'stat/t/POWER1', { POWER1: 'ON' }],
  ])('%j is heard on %s', async (json, topic, reply) => {
    const { output, say } = await start(json);
    output.set(1);
    await say(topic, reply);
    expect(output.feedback.isConfirmed).toBe(true);
  });

  const probes = { DS18B20_1: { Id: 'A1', Temperature: 20 }, DS18B20_2: { Id: 'B2', Temperature: 35 } };
  const twins = { 'AM2301-04': { Temperature: 20 }, 'AM2301-05': { Temperature: 35 } };
  test.each([
    [probes, /"probeId" to one of: A1, B2/, { probeId: 'a1' }],
    [twins, /one of: AM2301-04.Temperature, AM2301-05/, { fields: { temperature: 'AM2301-04.Temperature' } }],
  ])('of the thermometers %j none is taken until one is named', async (message, advice, choice) => {
    const { say, pass, room, complaint, reload } = await startInputRig({ preset: 'tasmota', topic: 't' });
    await say('tele/t/SENSOR', message);
    await pass(1200, 2);
    await say('tele/t/SENSOR', message);
    expect(complaint()).toMatch(advice);
    expect(room().state.temperature).toBeNull();
    await reload('a', choice);
    await say('tele/t/SENSOR', message);
    room().decideNow();
    expect(room().state.temperature).toBe(20);
  });
});

test.each([
  ['on batteries', {}, 'sensor/temperature', 12, 14],
  ['on mains', { temperature: 'ext_temperature/0' }, 'ext_temperature/0', 2, 3],
])('a Shelly Gen1 %s is silent only once it is overdue', async (_, fields, subtopic, hours, overdueHours) => {
  const { say, pass, codes, room } = await startInputRig({ preset: 'shelly-gen1', topic: 's', fields });
  await say(`s/${subtopic}`, '20.5');
  await pass(hours * 3600);
  expect(codes()).not.toContain('sensor-silent');
  expect(room().state.temperature).toBe(20.5);
  await pass((overdueHours - hours) * 3600);
  expect(codes()).toContain('sensor-silent');
});

const RELAY = { driver: 'mqtt', topic: 'h' };
const COIL = { driver: 'modbus', line: '/dev/ttyUSB0', register: 0, table: 'holding' };
test.each([
  [RELAY, true],
  [{ ...RELAY, preset: 'esphome', topic: 'n/switch/h' }, true],
  [{ ...RELAY, preset: 'shelly-gen1' }, true],
  [{ ...RELAY, preset: 'shelly-gen2', onPayload: '{"on":true}' }, true],
  [COIL, true],
  [{ ...COIL, watchdog: { register: 1, value: 360 } }, false],
  [{ ...RELAY, preset: 'tasmota' }, false],
  [{ ...RELAY, preset: 'shelly-gen2' }, false],
  [{ ...RELAY, onPayload: 'on {offSeconds}' }, false],
  [{ ...RELAY, offTimer: false }, false],
])('a heater or a boiler on %j is said to stay on if the gateway dies: %s', async (relay, isSaid) => {
  const heater = await startSite({ heating: relay });
  const boiler = await startSite({ heating: { driver: 'simulated' } }, { boiler: relay });
  const said = [heater, boiler].flatMap(({ state }) =>
    state().alarms.filter(({ code }) => code === 'no-off-timer'),
  );
  expect(said.map(({ message }) => /^The (\w+) would stay on/.exec(message)[1])).toEqual(
    isSaid ? ['heating', 'boiler'] : [],
  );
});
