import * as v from 'valibot';
import { expect, test } from 'vitest';
import { read } from '../../../src/drivers/mqtt/driver.ts';
import { mqttSensorOptions } from '../../../src/drivers/mqtt/options.ts';
import { sourceOf } from '../../../src/drivers/sources.ts';
import { NOW_MS, startMqttRig } from './mqtt-rig.ts';

const HOUR = 3600;
const ZIGBEE = { preset: 'zigbee2mqtt', topic: 'z/d' };
const TASMOTA = { preset: 'tasmota', topic: 't' };
const ESPHOME = { preset: 'esphome', topic: 'n' };
const SHELLY_2 = { preset: 'shelly-gen2', topic: 's' };
const TELE = 'tele/t/SENSOR';
const PROBES = {
  'DS18B20-1': { Id: '01AA', Temperature: 55 },
  'DS18B20-2': { Id: '02BB', Temperature: 20.5 },
};

const optionsOf = (json) => v.parse(mqttSensorOptions, { driver: 'mqtt', ...json });

async function start(json, retained = {}) {
  const rig = await startMqttRig();
  for (const [topic, message] of Object.entries(retained)) await rig.say(topic, message, true);
  const samples = [];
  const faults = [];
  const subscription = read(optionsOf(json), { ...rig, onFault: (fault) => faults.push(fault) }).subscribe(
    (sample) => {
      const values = Object.entries(sample).filter(([, value]) => value !== undefined);
      if (values.length > 0)
        samples.push(Object.fromEntries(values.map(([key, value]) => [key, +value.toFixed(2)])));
    },
  );
  await rig.settle();
  return { ...rig, faults, subscription, taken: () => samples.splice(0) };
}

test.each([
  [
    'the plain form',
    { topic: 'p' },
    [
      'p',
      { co2: 812, temperature: 0, humidity: 48, wind: 3, rain: false, pressure: 1013, button: 1, fire: 1 },
    ],
    { co2: 812, temperature: 0, humidity: 48, wind: 3, rain: 0 },
  ],
  [
    'paths, and a key with a dot in it',
    { topic: 'p', fields: { co2: 'air.1.ppm', pm25: 'PM2.5', pressure: 'hPa', windAlarm: '!calm' } },
    ['p', { air: [null, { ppm: '640' }], 'PM2.5': 9, hPa: 950, calm: false }],
    { co2: 640, pm25: 9, pressure: 950, windAlarm: 1 },
  ],
  ['a bare number', { topic: 'p', fields: { co2: '.' } }, ['p', '812\n'], { co2: 812 }],
  ['a bare word', { topic: 'p', fields: { rain: '.' } }, ['p', 'ON'], { rain: 1 }],
  ['32 °F', { topic: 'p', temperatureUnit: 'F' }, ['p', { temperature: 32 }], { temperature: 0 }],
  ['0 °F', { topic: 'p', temperatureUnit: 'F' }, ['p', { temperature: 0 }], { temperature: -17.78 }],
  [
    'a vane and the sun',
    { topic: 'p' },
    ['p', { windDirection: 'wsw', sun: 410 }],
    { windDirection: 247.5, sun: 410 },
  ],
  [
    'Ecowitt',
    { topic: 'p' },
    ['p', { winddir: '200', solarradiation: '95.5' }],
    { windDirection: 200, sun: 95.5 },
  ],
  ['rtl_433', { topic: 'p' }, ['p', { wind_dir_deg: 0, light_lux: 61_000 }], { windDirection: 0, sun: 500 }],
  ['lux', { topic: 'p', fields: { sun: 'lx' }, sunUnit: 'lux' }, ['p', { lx: 12_200 }], { sun: 100 }],
  ['km/h', { topic: 'p', windUnit: 'km/h' }, ['p', { wind: 36 }], { wind: 10 }],
  ['mph', { topic: 'p', windUnit: 'mph' }, ['p', { wind: 25 }], { wind: 11.18 }],
  [
    'Zigbee2MQTT, whose contact is true when shut',
    ZIGBEE,
    ['z/d', { co2: 812, temperature: 21.4, humidity: 48, contact: true, battery: 90 }],
    { co2: 812, temperature: 21.4, humidity: 48, windowOpen: 0, batteryLow: 0 },
  ],
  [
    'a contact without its preset',
    { topic: 'p', fields: { windowOpen: 'contact' } },
    ['p', { contact: false }],
    { windowOpen: 1 },
  ],
  [
    'Tasmota',
    TASMOTA,
    [
      TELE,
      {
        Time: '2026-01-05T10:00:00',
        SCD40: { CarbonDioxide: 812, eCO2: 830, Temperature: 21.4, Humidity: 48 },
      },
    ],
    { co2: 812, temperature: 21.4, humidity: 48 },
  ],
  [
    "Tasmota's units, converted once",
    { ...TASMOTA, temperatureUnit: 'F' },
    [
      TELE,
      { BME280: { Temperature: 68, Pressure: 750, SeaPressure: 760 }, TempUnit: 'F', PressureUnit: 'mmHg' },
    ],
    { temperature: 20, pressure: 999.92 },
  ],
  [
    "Tasmota's thermometer before its warm chips",
    TASMOTA,
    [
      TELE,
      {
        SHT3X: { Temperature: 20 },
        SCD30: { CarbonDioxide: 700, Temperature: 23 },
        ESP32: { Temperature: 50 },
      },
    ],
    { co2: 700, temperature: 20 },
  ],
  ['a Tasmota probe by its Id', { ...TASMOTA, probeId: '02bb' }, [TELE, PROBES], { temperature: 20.5 }],
  [
    'a Tasmota chip by its path',
    { ...TASMOTA, fields: { temperature: 'MHZ19B.Temperature' } },
    [TELE, { MHZ19B: { CarbonDioxide: 500, Temperature: 77 }, TempUnit: 'F' }],
    { co2: 500, temperature: 25 },
  ],
  ['a contact in words', ZIGBEE, ['z/d', { contact: 'open' }], { windowOpen: 1 }],
  ['ESPHome', ESPHOME, ['n/sensor/temperature/state', '21.4'], { temperature: 21.4 }],
  [
    'an ESPHome contact',
    { ...ESPHOME, fields: { windowOpen: '!binary_sensor/shut' } },
    ['n/binary_sensor/shut/state', 'OFF'],
    { windowOpen: 1 },
  ],
  [
    'Shelly Gen1 in °F',
    { preset: 'shelly-gen1', topic: 'shellies/s', temperatureUnit: 'F' },
    ['shellies/s/sensor/temperature', '68.0'],
    { temperature: 20 },
  ],
  [
    'a Shelly Gen1 contact',
    { preset: 'shelly-gen1', topic: 's' },
    ['s/sensor/state', 'close'],
    { windowOpen: 0 },
  ],
  [
    'Shelly Gen2',
    SHELLY_2,
    [
      's/events/rpc',
      { method: 'NotifyStatus', params: { 'temperature:0': { tC: 21.4 }, 'humidity:0': { rh: 48 } } },
    ],
    { temperature: 21.4, humidity: 48 },
  ],
  [
    'AirGradient',
    { preset: 'airgradient', topic: 'a' },
    ['a', { rco2: 812.33, atmp: 23, atmpCompensated: 21.4, rhum: 48, pm02: 4, boot: 6 }],
    { co2: 812.33, temperature: 21.4, humidity: 48, pm25: 4 },
  ],
])('reads %s', async (_, json, message, sample) => {
  const { say, taken, faults } = await start(json);
  await say(...message);
  expect(taken()).toEqual([sample]);
  expect(faults).toEqual([]);
});

test.each([
  [ESPHOME, 'n/sensor/co2/state', ['nan', 'None', 'null', 'unavailable', 'unknown', '', ' ', '21,5', 'true']],
  [{ topic: 'p' }, 'p', ['nan', '', 'null', '7', { co2: null }, { co2: '' }, { other: 1 }]],
  [
    SHELLY_2,
    's/events/rpc',
    [{ params: { 'temperature:0': { tC: null, errors: ['read'] } } }, { params: 1 }],
  ],
  [{ preset: 'airgradient', topic: 'a' }, 'a', [{ boot: 6 }, 'null']],
  [
    { ...TASMOTA, fields: { temperature: 'MHZ19B.Temperature' } },
    TELE,
    [
      'null',
      '"text"',
      ...['C', 'F'].map((TempUnit) => ({ MHZ19B: { CarbonDioxide: 0, Temperature: 0 }, TempUnit })),
    ],
  ],
])('%j takes no failed reading for a value', async (json, topic, messages) => {
  const { say, taken } = await start(json);
  for (const message of messages) await say(topic, message);
  expect(taken()).toEqual([]);
});

test.each([undefined, '03CC'])('with probeId %s, no probe is guessed at', async (probeId) => {
  const { say, taken, faults } = await start({ ...TASMOTA, probeId });
  await say(TELE, PROBES);
  expect(taken()).toEqual([]);
  expect(faults).toEqual(['set its "probeId" to one of: 01AA, 02BB']);
});

test.each([
  ['epoch', (ms) => ms],
  ['ISO', (ms) => new Date(ms).toISOString()],
])("Zigbee2MQTT's cache is told from a report by last_seen as %s", async (_, stamp) => {
  const { say, pass, taken } = await start(ZIGBEE);
  const report = (co2, seconds) => say('z/d', { co2, last_seen: stamp(NOW_MS + seconds * 1000) });
  await report(1800, -HOUR);
  await report(1800, -HOUR);
  await report(600, 0);
  await report(610, 0);
  await pass(30);
  await report(610, 0);
  expect(taken()).toEqual([{ co2: 600 }, { co2: 610 }]);
});

test('a wrong date on either host costs one Zigbee report at most', async () => {
  const { say, clock, taken } = await start(ZIGBEE);
  clock.stepWall(400 * 86_400_000);
  for (const co2 of [600, 610, 620]) await say('z/d', { co2, last_seen: NOW_MS + co2 });
  expect(taken()).toEqual([{ co2: 610 }, { co2: 620 }]);
});

test('a retained measurement is never fresh, and a retained state only while its device is online', async () => {
  const { say, pass, taken } = await start(
    { ...ESPHOME, fields: { windowOpen: 'binary_sensor/w', button: null } },
    { 'n/status': 'offline', 'n/sensor/co2/state': '1800', 'n/binary_sensor/w/state': 'ON' },
  );
  await pass(HOUR);
  expect(taken()).toEqual([]);
  await say('n/status', 'online', true);
  expect(taken()).toEqual([{ windowOpen: 1 }]);
  await pass(72 * HOUR);
  taken();
  await pass(960);
  expect(taken()).toEqual(Array(3).fill({ windowOpen: 1 }));
});

test('an unchanged contact stays fresh for a day, and its temperature does not', async () => {
  const { say, pass, taken } = await start(ZIGBEE);
  await say('z/d', { contact: false, temperature: 20 });
  taken();
  await pass(24 * HOUR);
  expect(taken()).toEqual(Array(66).fill({ windowOpen: 1 }));
  await pass(HOUR);
  taken();
  await pass(24 * HOUR);
  expect(taken()).toEqual([]);
});

test.each([
  ['its device is offline', (rig) => rig.say('z/d/availability', { state: 'offline' })],
  ['its bridge is offline', (rig) => rig.say('z/bridge/state', 'offline')],
  ['nobody listens', (rig) => rig.subscription.unsubscribe()],
  [
    'a change may have been missed',
    (rig) => {
      rig.broker.disconnect();
      return rig.connect();
    },
  ],
])('a state is no longer held once %s', async (_, event) => {
  const rig = await start(ZIGBEE);
  await rig.say('z/d', { rain: true });
  await rig.pass(1300);
  expect(rig.taken()).toEqual([{ rain: 1 }, { rain: 1 }]);
  await event(rig);
  await rig.pass(2 * HOUR);
  expect(rig.taken()).toEqual([]);
});

test('"all clear" is repeated only by a sign of life, or while availability vouches for the device', async () => {
  const { say, pass, taken } = await start({ ...ZIGBEE, fields: { fire: 'smoke' } });
  await say('z/d', { rain: false, smoke: false });
  await pass(2 * HOUR);
  await say('z/d', { linkquality: 90 });
  expect(taken()).toEqual(Array(2).fill({ rain: 0, fire: 0 }));
  await say('z/bridge/state', 'online');
  await say('z/d/availability', 'online');
  taken();
  await pass(3900);
  expect(taken()).toEqual(Array(3).fill({ rain: 0, fire: 0 }));
});

test('with no availability, a retained contact counts for a day from the start, and no measurement or all-clear does', async () => {
  const retained = { p: { windowOpen: true, co2: 1800, wind: 3, rain: false, windAlarm: false } };
  const { pass, taken, broker, connect } = await start({ topic: 'p', changeOnly: true }, retained);
  expect(taken()).toEqual([{ windowOpen: 1 }]);
  await pass(25 * HOUR);
  taken();
  broker.disconnect();
  await connect();
  await pass(HOUR);
  expect(taken()).toEqual([]);
});

test('an old message never replaces a live state', async () => {
  const { say, taken } = await start(ZIGBEE);
  await say('z/d', { contact: false, last_seen: NOW_MS });
  await say('z/d', { contact: true, last_seen: NOW_MS - 300_000 });
  expect(taken()).toEqual([{ windowOpen: 1 }, { windowOpen: 1 }]);
});

test("a plain weather station's silence is not hidden", async () => {
  const { say, pass, taken } = await start({ topic: 'p' });
  await say('p', { rain: false });
  await pass(HOUR);
  expect(taken()).toEqual([{ rain: 0 }]);
});

test('a button counts each live press once, and is not silent between them', async () => {
  const { say, pass, taken } = await start(
    { ...ZIGBEE, fields: { button: 'action' } },
    { 'z/d': { action: 'single' } },
  );
  expect(taken().filter(({ button }) => button === 1)).toEqual([]);
  for (const action of ['single', '', null, 'hold', 'release', 'on_press', 'on_press_release'])
    await say('z/d', { action });
  expect(taken()).toEqual([{ button: 1 }, { button: 1 }]);
  await pass(3900);
  expect(taken()).toEqual(Array(3).fill({ button: 0 }));
});

test('options that could not work are refused, and a source follows its field', () => {
  expect(() => optionsOf({ ...ZIGBEE, probeId: '01' })).toThrow(/needs "preset": "tasmota"/);
  expect(() => optionsOf({ ...ESPHOME, fields: { co2: 'sensor/#' } })).toThrow(/without \+ or #/);
  expect(sourceOf(optionsOf({ ...ZIGBEE, fields: { fire: 'smoke' } }), 'fire')).toBe('z/d smoke');
});
