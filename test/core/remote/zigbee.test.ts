import * as v from 'valibot';
import { expect, onTestFinished, test, vi } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { sensorOptions } from '../../../src/drivers/options.ts';
import { SensorBank } from '../../../src/drivers/sensor-bank.ts';
import { Broker } from '../../../src/mqtt/broker.ts';
import { resolveEndpoint } from '../../../src/mqtt/endpoint.ts';
import { zigbeeDirectoryOf } from '../../../src/mqtt/zigbee-directory.ts';
import { makeRemoteSafe } from '../../../src/service/remote-safe-state.ts';
import { realClock } from '../../../src/time/real-clock.ts';
import { startAedes } from '../../support/aedes.ts';
import { startMqttRig } from './mqtt-rig.ts';
import { openOutput, outputOptions } from './open-output.ts';
import { startSite } from './site-rig.ts';
import { deviceList, EXPOSES } from './zigbee-list.ts';

const RELAY = { driver: 'mqtt', preset: 'zigbee2mqtt', topic: 'z/d' };
const HEAD = { ...RELAY, driver: 'mqtt-valve', control: 'setpoint' };
const COVER = { ...RELAY, driver: 'mqtt-cover' };
const TUYA = { manufacturer: '_TZ3000_abcdefgh' };

async function start(json, exposes, more) {
  const rig = await startMqttRig();
  await rig.say('z/bridge/devices', deviceList({ d: exposes }, more), true);
  const output = openOutput(json, rig);
  await rig.settle();
  return { ...rig, output };
}

test('a relay that reports only changes, and answers reads, is no fault in an hour of heating', async () => {
  const { output, say, pass, sent } = await start(RELAY, EXPOSES.relay);
  output.set(1);
  for (let resends = 0; resends < 30; resends += 1) {
    expect(await sent()).toEqual([
      'z/d/set {"state":"ON","on_time":360,"off_wait_time":0}',
      'z/d/get {"state":""}',
    ]);
    await say('z/d', { state: 'ON' });
    await pass(120);
    expect(output.fault).toBeUndefined();
  }
});

test.each([
  ['countdownRelay', TUYA, {}, '{"state":"ON","countdown":360}', '{"state":"OFF","countdown":0}', false],
  ['dataPointRelay', {}, {}, '{"state":"ON"}', '{"state":"OFF"}', true],
  ['relay', TUYA, {}, '{"state":"ON"}', '{"state":"OFF"}', true],
  [
    'twoRelays',
    {},
    { field: 'state_l2' },
    '{"state_l2":"ON","on_time_l2":360,"off_wait_time_l2":0}',
    '{"state_l2":"OFF"}',
    false,
  ],
])('a %s of %j gets the timer that it has', async (exposes, maker, more, on, off, lacksOffTimer) => {
  const { output, sent } = await start({ ...RELAY, ...more }, EXPOSES[exposes], maker);
  output.set(1);
  output.set(0);
  expect((await sent()).filter((line) => line.includes('/set'))).toEqual([`z/d/set ${on}`, `z/d/set ${off}`]);
  expect(output.feedback.lacksOffTimer).toBe(lacksOffTimer);
});

test('a room says that its Tuya heater would stay on, once the list tells what it is', async () => {
  const { say, pass, state } = await startSite({ heating: RELAY });
  const codes = () => state().alarms.map(({ code }) => code);
  expect(codes()).not.toContain('no-off-timer');
  await say('z/bridge/devices', deviceList({ d: EXPOSES.dataPointRelay }, TUYA), true);
  await pass(60);
  expect(codes()).toContain('no-off-timer');
});

test.each([
  ['head', HEAD, 'current_heating_setpoint', [26, 7]],
  ['narrowHead', HEAD, 'occupied_heating_setpoint', [25, 16]],
  ['byteValve', { ...HEAD, control: 'position' }, 'valve_position', [255, 0]],
  ['byteValve', { ...HEAD, control: 'position', openValue: 200 }, 'valve_position', [200, 0]],
])('a %s as %j is told under %s, and confirms', async (exposes, json, key, values) => {
  const { output, say, sent } = await start(json, EXPOSES[exposes]);
  for (const [index, value] of values.entries()) {
    output.set(1 - index);
    expect(await sent()).toEqual([`z/d/set {"${key}":${value}}`]);
    await say('z/d', { [key]: value });
    expect([output.feedback.isConfirmed, output.feedback.isOn]).toEqual([true, index === 0]);
  }
});

test.each([
  [RELAY, 'twoRelays', 'the Acme X1 has more than one relay, so set "field" to one of: state_l1, state_l2'],
  [{ ...HEAD, control: 'position' }, 'head', 'the Acme X1 has no valve position to set'],
  [COVER, 'air', 'the Acme X1 has no cover to set'],
])('%j on a %s is a fault that names the cause', async (json, exposes, fault) => {
  const { output } = await start(json, EXPOSES[exposes]);
  expect(output.fault).toBe(fault);
});

test('a cover with no position is opened and shut by its state', async () => {
  const { output, pass, sent } = await start(COVER, EXPOSES.plainCover);
  output.set(1);
  output.set(0);
  await pass(600, 5);
  expect(await sent()).toEqual(['z/d/set {"state":"OPEN"}', 'z/d/set {"state":"CLOSE"}']);
  expect(output.fault).toBeUndefined();
});

test('a list of half a megabyte that comes late corrects a head, and its repeats move nothing', async () => {
  const rig = await startMqttRig();
  const others = Array.from({ length: 2000 }, (_, index) => [`other${index}`, EXPOSES.twoRelays]);
  const list = deviceList({ ...Object.fromEntries(others), d: EXPOSES.head, w: EXPOSES.cover });
  expect(JSON.stringify(list).length).toBeGreaterThan(500_000);
  openOutput(HEAD, rig).set(1);
  openOutput({ ...COVER, topic: 'z/w' }, rig).set(1);
  await rig.sent();
  for (let repeats = 0; repeats < 2; repeats += 1) await rig.say('z/bridge/devices', list, true);
  expect(await rig.sent()).toEqual(['z/d/set {"current_heating_setpoint":26}']);
});

test.each(['', '{"a":1}', '[1,null,{"friendly_name":"d","definition":{"exposes":7}}]'])(
  'the list %j leaves the usual keys in use',
  async (junk) => {
    const { output, say, sent } = await start(HEAD, EXPOSES.head);
    await say('z/bridge/devices', junk, true);
    output.set(1);
    expect(await sent()).toEqual(['z/d/set {"occupied_heating_setpoint":26}']);
  },
);

test('safe-state rests a head under its own key before it leaves', async () => {
  const rig = await startMqttRig();
  await rig.say('z/bridge/devices', deviceList({ d: EXPOSES.head }), true);
  const head = { room: 'a', role: 'heating', options: outputOptions(HEAD) };
  expect(await makeRemoteSafe([head], rig, true)).toEqual([]);
  expect((await rig.sent()).at(-1)).toBe('z/d/set {"current_heating_setpoint":18}');
});

test('a base topic and a name with slashes find their own bridge, and not another above it', async () => {
  const rig = await startMqttRig();
  await rig.say('z/bridge/state', { state: 'offline' }, true);
  await rig.say('z/east/bridge/state', { state: 'online' }, true);
  await rig.say('z/east/bridge/devices', deviceList({ 'b12/valve': EXPOSES.head }), true);
  const output = openOutput({ ...HEAD, topic: 'z/east/b12/valve' }, rig);
  await rig.settle();
  output.set(1);
  expect(await rig.sent()).toEqual(['z/east/b12/valve/set {"current_heating_setpoint":26}']);
  expect(output.fault).toBeUndefined();
  await rig.say('z/east/bridge/state', { state: 'offline' }, true);
  expect(output.fault).toBe('z/east/bridge/state says that the device is offline');
});

test('a broker that allows one connection for each login is left with the main link', async () => {
  const clientIds = [];
  const url = await startAedes({
    preConnect(_client, packet, proceed) {
      if (packet.protocolVersion === 4) clientIds.push(packet.clientId);
      packet.clientId = 'the login';
      proceed(null, true);
    },
  });
  const endpoint = await resolveEndpoint({ url }, '.', {});
  const broker = new Broker({ endpoint, clientId: 'g', clock: realClock, log: silentLog });
  onTestFinished(() => broker.disconnect());
  zigbeeDirectoryOf(broker, realClock).watch('z/d');
  broker.connect();
  await expect.poll(() => clientIds.length === 7 && broker.isConnected, { timeout: 30_000 }).toBe(true);
  await zigbeeDirectoryOf(broker, realClock).catchUp();
  await broker.catchUp();
  expect([broker.isConnected, clientIds.join()]).toEqual([true, 'g,g-zigbee,g,g-zigbee,g,g-zigbee,g']);
});

test.each([101.3, 1013, 101_300])('a pressure of %d is 1013 hPa', async (pressure) => {
  const rig = await startMqttRig();
  const samples = [];
  const options = v.parse(sensorOptions, RELAY);
  const running = new SensorBank(rig).open(options, () => {}).subscribe((sample) => samples.push(sample));
  await vi.dynamicImportSettled();
  await rig.say('z/d', { pressure });
  running.unsubscribe();
  expect(samples).toMatchObject([{ pressure: expect.closeTo(1013) }]);
});
