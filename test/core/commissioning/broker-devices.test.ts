import fc from 'fast-check';
import { connectAsync } from 'mqtt';
import { expect, onTestFinished, test } from 'vitest';
import { devicesIn, surveyBroker } from '../../../src/commissioning/broker/survey-broker.ts';
import { checkDevices } from '../../../src/commissioning/check-devices.ts';
import { starterSite } from '../../../src/commissioning/starter-site.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { outputsOf } from '../../../src/config/site.ts';
import { resolveEndpoint } from '../../../src/mqtt/endpoint.ts';
import { realClock } from '../../../src/time/real-clock.ts';
import { damagedJson, fuzzing } from '../../faults/damage.ts';
import { startAedes } from '../../support/aedes.ts';
import { deviceList, EXPOSES } from '../remote/zigbee-list.ts';
import { PiRig } from './pi-rig.ts';

const zigbee = (driver, name, more) => ({ driver, preset: 'zigbee2mqtt', topic: `site/z/${name}`, ...more });
const LIST = deviceList({
  'b12/air': EXPOSES.air,
  'b12/valve': EXPOSES.head,
  'b12/window': EXPOSES.cover,
  'b13/probe': EXPOSES.probe,
  'b13/heaters': EXPOSES.twoRelays,
  'b13/window': EXPOSES.plainCover,
  cooler: EXPOSES.narrowHead,
  plug: EXPOSES.dataPointRelay,
  roof: EXPOSES.station,
});

/** Returns a broker that holds these messages, with the client that left them there. */
async function brokerWith(retained) {
  const url = await startAedes();
  const client = await connectAsync(url, { reconnectPeriod: 0 });
  onTestFinished(() => void client.end(true));
  for (const [topic, json] of Object.entries(retained))
    await client.publishAsync(topic, typeof json === 'string' ? json : JSON.stringify(json), {
      retain: true,
      qos: 1,
    });
  return {
    url,
    client,
    survey: async () => surveyBroker(await resolveEndpoint({ url }, '.', {}), realClock),
  };
}

test('Zigbee devices are written into rooms by their names, and nothing is driven until it is uncommented', async () => {
  const { url, survey } = await brokerWith({ 'site/z/bridge/devices': LIST });
  const text = starterSite([], { mqtt: { url }, devices: await survey() });
  const site = parseSite(text, 'starter');
  expect(outputsOf(site)).toEqual([]);
  expect(site).toMatchObject({
    mqtt: { url },
    outdoor: { sensors: { roof: { fields: { wind: 'gust_speed', rain: 'rain_status' } } } },
    rooms: {
      b12: { sensors: { air: zigbee('mqtt', 'b12/air') } },
      b13: { sensors: { probe: { fields: { temperature: 'temperature_1' } } } },
    },
  });
  const edited = parseSite(text.replace(/\/\/ (?=".*(b12\/|b13\/window|state_l2))/g, ''), 'edited');
  expect(outputsOf(edited)).toMatchObject([
    zigbee('mqtt-cover', 'b12/window', { endsOnly: false }),
    zigbee('mqtt-valve', 'b12/valve', { control: 'setpoint' }),
    zigbee('mqtt-cover', 'b13/window', { endsOnly: true }),
    zigbee('mqtt', 'b13/heaters', { field: 'state_l2' }),
  ]);
});

test('odd names, and more sensors than a room may have, still give a valid file', async () => {
  const names = [
    'a b',
    'a-b',
    '"\n"window": {',
    'x#',
    '/',
    '温度',
    ' /x',
    '__proto__/x',
    'constructor',
    'n'.repeat(300),
  ];
  const many = Array.from({ length: 40 }, (_, index) => `s${index}`);
  const list = deviceList(Object.fromEntries([...names, ...many].map((name) => [name, EXPOSES.air])));
  list[1].definition.model = 'X1\n"fan": 1,';
  const { url, survey } = await brokerWith({
    'z/bridge/devices': list,
    'tasmota/discovery/1/config': '[',
    'a/online': '{',
  });
  const site = parseSite(starterSite([], { mqtt: { url }, devices: await survey() }), 'starter');
  expect(Object.keys(site.rooms.room1.sensors)).toHaveLength(32);
});

test('whatever a broker holds, the starter file is valid and drives nothing', () => {
  const good = {
    'z/bridge/devices': LIST,
    'tasmota/discovery/A1/config': { t: 'tas', md: 'Generic', rl: [3, 3, 1] },
    'tasmota/discovery/A1/sensors': { sn: { SCD40: { CarbonDioxide: 600 } } },
    'two/casement-init/rpc': { result: { 'cover:0': { pos_control: false }, 'temperature:0': {} } },
    'shellies/one/roller/0/pos': -1,
  };
  const names = fc.constantFrom('scd4x', 'b12/air/set', 'caf\uFFFD', '\uFFFD/air', 'b12/air', '\uD83D');
  const property = fc.property(damagedJson(good), names, (held, name) => {
    held['more/bridge/devices'] = deviceList({ [name]: EXPOSES.air });
    const messages = new Map(Object.entries(held).map(([topic, json]) => [topic, JSON.stringify(json)]));
    const broker = { mqtt: { url: 'mqtt://127.0.0.1' }, devices: devicesIn(messages) };
    expect(outputsOf(parseSite(starterSite([{ driver: 'scd4x' }], broker), 'starter'))).toEqual([]);
  });
  fc.assert(property, fuzzing(100));
});

test('the most devices that are allowed fit a site file, and a broker with more is refused', async () => {
  const listOf = (count) => {
    const devices = Array.from({ length: count }, (_, index) => [`room${index}/air`, EXPOSES.air]);
    return new Map([['z/bridge/devices', JSON.stringify(deviceList(Object.fromEntries(devices)))]]);
  };
  const text = starterSite([], { mqtt: { url: 'mqtt://127.0.0.1' }, devices: devicesIn(listOf(1500)) });
  expect(Object.keys(parseSite(text, 'starter').rooms)).toHaveLength(1500);
  expect(() => devicesIn(listOf(1501))).toThrow('over 1500 devices');
  const lists = [...'abcde'].map((base) => [`${base}/bridge/devices`, ' '.repeat(7e6)]);
  await expect((await brokerWith(Object.fromEntries(lists))).survey()).rejects.toThrow('32 MB');
});

test('Tasmota, ESPHome and Shelly devices are found, and only asked for their state', async () => {
  const { client, survey } = await brokerWith({
    'tasmota/discovery/A1/config': { t: 'tas', md: 'Generic', rl: [3, 3, 1, 2, 0] },
    'tasmota/discovery/A1/sensors': { sn: { SCD40: { CarbonDioxide: 600 } } },
    'esp/sensor/room_co2/state': '600',
    'esp/sensor/uptime/state': '5',
    'esp/cover/vent/state': 'closed',
    'esp/switch/heater/state': 'OFF',
    'shellies/one/online': 'true',
    'two/online': 'true',
  });
  const asked = [];
  client.on('message', (topic, payload) => {
    asked.push(topic === 'two/rpc' ? JSON.parse(payload).method : String(payload));
    const result = { 'cover:0': { pos_control: true }, sys: {} };
    if (topic === 'two/rpc') client.publish(`${JSON.parse(payload).src}/rpc`, JSON.stringify({ result }));
    else client.publish('shellies/one/relay/1', 'off');
  });
  await client.subscribeAsync(['two/rpc', '+/+/command']);
  expect((await survey()).map(({ entry }) => entry)).toEqual([
    { driver: 'mqtt', preset: 'esphome', topic: 'esp', fields: { co2: 'sensor/room_co2' } },
    { driver: 'mqtt', preset: 'esphome', topic: 'esp/switch/heater' },
    { driver: 'mqtt-cover', preset: 'esphome', topic: 'esp/cover/vent', endsOnly: true },
    { driver: 'mqtt', preset: 'shelly-gen1', topic: 'shellies/one', channel: 1 },
    { driver: 'mqtt', preset: 'tasmota', topic: 'tas' },
    { driver: 'mqtt-cover', preset: 'tasmota', topic: 'tas', channel: 1 },
    { driver: 'mqtt', preset: 'tasmota', topic: 'tas', channel: 3 },
    { driver: 'mqtt-cover', preset: 'shelly-gen2', topic: 'two', channel: 0 },
  ]);
  expect(asked.sort()).toEqual(['Shelly.GetStatus', 'update']);
});

async function findingsOn(room, retained = { 'site/z/bridge/devices': LIST }) {
  const { url } = await brokerWith(retained);
  const json = { mqtt: { url }, rooms: { a: { sensors: { s: { driver: 'simulated' } }, ...room } } };
  const site = parseSite(JSON.stringify(json), 'site');
  const findings = await checkDevices({ ...new PiRig().context({ clock: realClock }), site });
  return findings.map(({ subject, level, message, fix }) => `${level} ${subject}: ${message} ${fix}`);
}

test.each([
  [{ heating: zigbee('mqtt', 'plug') }, /^warning heating a: It has no off timer.*"offTimer": false/],
  [{ heating: zigbee('mqtt', 'b13/heaters', { field: 'state_l1' }) }, /^ok .* off timer of 360 s/],
  [{ heating: zigbee('mqtt', 'b13/heaters') }, /^failure .* one of: state_l1, state_l2/],
  [{ heating: zigbee('mqtt-valve', 'cooler', { control: 'setpoint' }) }, /^warning .* under 16 °C/],
  [
    { heating: zigbee('mqtt-valve', 'typo', { control: 'setpoint' }) },
    /^warning .* lists no device at site\/z\/typo/,
  ],
  [{ window: zigbee('mqtt-cover', 'b13/window') }, /^failure window a\/window: .*"endsOnly": true/],
  [
    { sensors: { s: zigbee('mqtt', 'b13/probe') } },
    /^warning sensor a\/s: .*{"temperature":"temperature_1"}/,
  ],
  [{ heating: { driver: 'mqtt', preset: 'tasmota', topic: 't' } }, /^ok .* 360 s after the gateway dies/],
  [
    { heating: { driver: 'mqtt', preset: 'tasmota', topic: 't', offTimer: false } },
    /^warning .* no off timer/,
  ],
  [{ heating: { driver: 'mqtt-valve', topic: 'v', control: 'position' } }, /^warning .* no off timer/],
  [
    { fan: { driver: 'modbus', line: '/dev/ttyUSB0', register: 0, airflowM3PerHour: 9 } },
    /^warning fan a: .*"watchdog"/,
  ],
])('doctor on %j', async (room, finding) => {
  expect(await findingsOn(room)).toEqual([expect.stringMatching(finding)]);
});

test('doctor finds nothing in entries that match their devices, and says when it has no list', async () => {
  const room = {
    sensors: { s: zigbee('mqtt', 'b12/air') },
    window: zigbee('mqtt-cover', 'b12/window'),
    heating: zigbee('mqtt-valve', 'b12/valve', { control: 'setpoint' }),
  };
  expect(await findingsOn(room)).toEqual([]);
  expect(await findingsOn(room, {})).toEqual([expect.stringMatching(/^warning Zigbee: .* not checked/)]);
});
