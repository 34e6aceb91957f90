import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../../src/common/errors.ts';
import { parseSite, readSite } from '../../../src/config/read-site.ts';
import { tempFolder } from '../disk.ts';

const sensors = { wall: { driver: 'simulated' } };

function errorsIn(source) {
  try {
    parseSite(typeof source === 'string' ? source : JSON.stringify(source), 'site.json');
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.message.split('\n  ').slice(1);
  }
  return [];
}

test('every error is reported at once, with its line, its key and a suggestion', () => {
  expect(
    errorsIn(`{
      "cycleSecond": 60,
      "timezone": "Paris",
      "rooms": {
        "b/12": {
          "volume": 180, "Comfort": {},
          "schedule": [{ "days": ["mon", "thr"], "from": "8.30am", "to": "16:30" }],
          "sensors": { "a": { "driver": "scd41" }, "b": { "driver": "mqtt", "topic": "z/+", "stale": 9 } },
          "window": { "driver": "gpio", "open": 17, "close": 27, "travelSeconds": "30" },
          "heating": { "driver": "gpio", "pin": 17, "activeLow": true }
        }
      }
    }`),
  ).toEqual([
    'line 2: cycleSecond is not a known key. Did you mean "cycleSeconds"?',
    'line 3: timezone is not a time zone. Use a name such as "Europe/Paris".',
    expect.stringMatching(/^line 5: rooms."b\/12" is unsafe in an MQTT topic/),
    'line 6: rooms."b/12".volume is not a known key. Did you mean "volumeM3"?',
    'line 6: rooms."b/12".Comfort is not a known key. Did you mean "comfort"?',
    'line 7: rooms."b/12".schedule[0].days[1] is not a day. Did you mean "thu"?',
    'line 7: rooms."b/12".schedule[0].from must be a time on the 24-hour clock, such as "08:30".',
    'line 8: rooms."b/12".sensors.a.driver is not a known driver. Did you mean "scd4x"?',
    expect.stringMatching(/^line 8: .*b.topic must be one exact topic/),
    'line 8: rooms."b/12".sensors.b.stale is not a known key. Did you mean "staleSeconds"?',
    expect.stringMatching(/^line 9: .*window.activeLow is missing. .*a wrong guess would energise it/),
    'line 9: rooms."b/12".window.travelSeconds must be a number from 0.1 to 600.',
    expect.stringMatching(/^line 10: .*heating.pin needs GPIO pin 17, which .*window.open uses already/),
  ]);
});

const heatingOn = (pin) => ({ driver: 'gpio', pin, activeLow: true });
const twoRoomsWith = (sensor) => ({
  rooms: { a: { sensors: { s: sensor } }, b: { sensors: { s: sensor } } },
});
const withRoom = (room) => ({ rooms: { a: { sensors, ...room } } });
const outdoors = (sensor) => ({ ...withRoom({}), outdoor: { sensors: { sensor } } });
const MODBUS_SENSOR = {
  driver: 'modbus',
  line: '/dev/ttyUSB0',
  registers: { co2: { table: 'input', register: 0 } },
};
const MODBUS_RELAY = { driver: 'modbus', line: '/dev/ttyUSB0', register: 0 };

test.each([
  [twoRoomsWith({ driver: 'scd4x' }), 'address 0x62 on I2C bus 1'],
  [twoRoomsWith({ driver: 'mhz19', path: '/dev/serial0' }), 'serial port /dev/serial0'],
  [withRoom({ sensors: { s: { driver: 'scd4x' } }, heating: heatingOn(2) }), 'GPIO pin 2'],
  [
    withRoom({ sensors: { s: { driver: 'mhz19', path: '/dev/ttyAMA0' } }, heating: heatingOn(14) }),
    'GPIO pin 14',
  ],
  [
    withRoom({ sensors: { s: { driver: 'scd4x', intervalSeconds: 300 } } }),
    'would go stale between readings',
  ],
  [withRoom({ sensors: {} }), 'needs at least one sensor'],
  [withRoom({ sensors: [{ driver: 'simulated' }] }), 'cannot be a list'],
  [withRoom({ comfort: { heatToC: 26 } }), 'would fight the heating'],
  [withRoom({ window: null }), 'window must be an object'],
  [{ ...withRoom({}), gateway: 'a#' }, 'unsafe in an MQTT topic'],
  [{ ...withRoom({}), mqtt: { url: 'localhost:1883' } }, 'must look like mqtt://'],
  [{ ...withRoom({}), mqtt: { url: 'mqtt://host', caFile: 'ca.pem' } }, 'needs TLS'],
  [{ ...withRoom({}), mqtt: { username: 'me' } }, 'the embedded broker has no login'],
  [withRoom({ heating: heatingOn(40) }), 'not a position on the header'],
  [{ ...withRoom({ heating: heatingOn(5) }), boiler: heatingOn(5) }, 'which boiler.pin uses already'],
  [
    withRoom({ sensors: { s: MODBUS_SENSOR, t: { ...MODBUS_SENSOR, unit: 2, baudRate: 19_200 } } }),
    'the same baudRate, parity and stopBits',
  ],
  [outdoors({ driver: 'gpio', pin: 5, input: 'windowOpen', activeLow: false }), 'belongs to a room'],
  [outdoors({ driver: 'mqtt', topic: 't', fields: { button: 'action' } }), 'belongs to a room'],
  [outdoors({ driver: 'sht4x', offsets: { co2Ppm: 20 } }), 'co2Ppm would do nothing'],
  [outdoors({ ...MODBUS_SENSOR, offsets: { temperatureC: 1 } }), 'no temperature is read'],
  [outdoors({ driver: 'scd4x', ignore: ['humidity'], offsets: { humidityPercent: 1 } }), 'would do nothing'],
  [withRoom({ window: { driver: 'mqtt-cover', topic: 'w', shutValue: 100 } }), 'differ from openValue'],
  [withRoom({ heating: { driver: 'mqtt-valve', topic: 'v', control: 'setpoint', onC: 6 } }), 'above offC'],
  [withRoom({ heating: { ...MODBUS_RELAY, offValue: 1 } }), 'differ from onValue'],
  [withRoom({ heating: { ...MODBUS_RELAY, onValue: 255, offValue: 2 } }), 'which for a coil'],
  [
    withRoom({ heating: { driver: 'mqtt', topic: 'h', onPayload: '1', offPayload: '1' } }),
    'differ from onPayload',
  ],
  [outdoors({ driver: 'mqtt', preset: 'tasmota', topic: 'tele/t/SENSOR' }), 'the preset adds "tele/"'],
  [withRoom({ heating: { driver: 'mqtt', preset: 'zigbee2mqtt', topic: 'z/h/set' } }), 'adds "/set"'],
  [withRoom({ holidays: [] }), 'needs a "schedule"'],
  [{ ...withRoom({}), holidays: [{ from: '01/02/2027' }] }, 'with the year first'],
  [{ ...withRoom({}), holidays: [{ from: '2027-02-30' }] }, 'not a day of the calendar'],
  [{ ...withRoom({}), holidays: [{ from: '2027-02-20', to: '2027-02-10' }] }, 'ends before it starts'],
  [{}, 'rooms is missing'],
  ['', 'A value belongs here'],
  ['7', 'The site must be an object'],
  [
    '{"rooms":{"a":{"sensors":{"s":{"driver":"simulated"}}},\n"a":{"sensors":{"s":{"driver":"simulated"}}}}}',
    'line 2: rooms.a is given twice',
  ],
  ['{"rooms":{"a":{"sensors":{"s":{"driver":"simulated"}}},"constructor":{}}}', 'is a reserved word'],
  ['{\n"gateway": "a"\n"rooms": {}}', 'line 3: A comma is missing'],
  ['{ “rooms”: {} }', 'straight double quotes'],
  ['['.repeat(100_000), 'nested over 16 deep'],
])('fault %# is named', (site, message) => {
  expect(errorsIn(site)).toEqual([expect.stringContaining(message)]);
});

test('an error never quotes a password', () => {
  const errors = errorsIn({
    ...withRoom({}),
    mqtt: { url: 'http://me:hunter2@host', password: 123456, pasword: 'hunter2' },
  });
  expect(errors).toHaveLength(3);
  expect(errors.join()).not.toMatch(/hunter2|123456/);
});

test('a BOM, CRLF, comments and trailing commas change nothing', () => {
  const path = join(tempFolder(), 'site.json');
  writeFileSync(
    path,
    '\uFEFF// Ours\r\n{ "rooms": { /* one */ "a": { "sensors": { "wall": { "driver": "simulated", }, }, }, }, }\r\n',
  );
  expect(readSite(path)).toEqual(parseSite(JSON.stringify(withRoom({})), 'clean'));
});

test('any damage to a good file gives either a site or a listed error', () => {
  const good = readFileSync('config/classroom.json', 'utf8');
  const insert = fc.oneof(
    fc.constantFrom('{', '}', '[', '"', ':', ',', 'null', ''),
    fc.json({ maxDepth: 2 }),
  );
  const property = fc.property(fc.nat(good.length), fc.nat(30), insert, (at, length, text) => {
    for (const error of errorsIn(good.slice(0, at) + text + good.slice(at + length))) {
      expect(error).toMatch(/^line \d+: \S.*[.?]$/);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each(readdirSync('config').filter((name) => !name.includes('schema')))(
  'the example %s is valid',
  (name) => {
    expect(Object.keys(readSite(join('config', name)).rooms).length).toBeGreaterThan(0);
  },
);

test('a name or topic saved as Latin-1 is refused, though a comment may be', () => {
  const path = join(tempFolder(), 'site.json');
  const roof = { driver: 'mqtt', topic: 'météo' };
  writeFileSync(path, JSON.stringify({ rooms: { préau: { sensors: { roof } } } }), 'latin1');
  expect(() => readSite(path)).toThrow(/2 errors.*not UTF-8.*roof\.topic has a letter that is not UTF-8/s);
  writeFileSync(path, `// Préau\n${JSON.stringify({ rooms: { hall: { sensors } } })}`, 'latin1');
  expect(Object.keys(readSite(path).rooms)).toEqual(['hall']);
});

test('a long list of choices is given once, and a short one or a suggestion each time', () => {
  const room = { sensors: { wall: { driver: 'simulated' } }, zzz: 1, volume: 9, simulation: { zzz: 1 } };
  const countIn = (text) => {
    try {
      parseSite(JSON.stringify({ rooms: { a: room, b: room } }), 'site');
    } catch (error) {
      return error.message.split(text).length - 1;
    }
  };
  expect(['of: template, label', 'of: people', '"volumeM3"?', 'known key'].map(countIn)).toEqual([
    1, 2, 2, 6,
  ]);
});
