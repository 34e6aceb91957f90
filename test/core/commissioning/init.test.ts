import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { STRANGER } from '../../../src/commissioning/accounts.ts';
import { sensorBuses, serialPorts } from '../../../src/commissioning/buses.ts';
import { starterSite } from '../../../src/commissioning/starter-site.ts';
import { survey } from '../../../src/commissioning/survey.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { outputsOf, sensorsOf } from '../../../src/config/site.ts';
import { Mhz19Emulator } from '../../../src/drivers/mhz19/emulator.ts';
import { Scd4xEmulator } from '../../../src/drivers/scd4x/emulator.ts';
import { PROJECT_FOLDER } from '../../support/processes.ts';
import { PiRig, ROOT_USER } from './pi-rig.ts';

const USB = '/dev/serial/by-id/usb-1a86_USB_Serial-if00-port0';
const CHIPS = {
  scd4x: { driver: 'scd4x', bus: 1 },
  scd30: { driver: 'scd30', bus: 3 },
  sht4x: { driver: 'sht4x', bus: 1, address: 0x44 },
  secondSht4x: { driver: 'sht4x', bus: 1, address: 0x45 },
  bme280: { driver: 'bme280', bus: 1, address: 0x76 },
  ds18b20: { driver: 'ds18b20', id: '28-0316a2795aff' },
  mhz19: { driver: 'mhz19', path: '/dev/serial/by-id/usb-"odd"\\x20name' },
};

const look = (pi: PiRig, changes = {}) =>
  pi.finish(survey({ ...pi.context(), account: ROOT_USER, ...changes }));

test('screen, camera and EEPROM buses are passed over', () => {
  const pi = new PiRig();
  const adapters = {
    0: 'Synopsys DesignWare I2C adapter',
    2: 'bcm2835 (i2c@7e805000)',
    3: '3.i2c',
    5: 'SMBus I801 adapter at 2000',
    6: 'DPDDC-B',
    10: 'i2c-22-mux (chan_id 1)',
    11: '107d508200.i2c',
    20: 'fef04500.i2c',
    21: 'fef09500.i2c',
    22: 'bcm2835 (i2c@7e205000)',
    23: 'i2c-1-mux (chan_id 0)',
  };
  for (const [bus, name] of Object.entries(adapters)) pi.addBus(Number(bus), name);
  expect(sensorBuses(pi.machine)).toEqual([1, 3, 23]);
});

test("a Pi 5's header port is not its serial0", () => {
  const pi = new PiRig();
  pi.addPort('/dev/serial0', 'ttyAMA10');
  pi.write('/dev/ttyAMA0');
  expect(serialPorts(pi.machine)).toEqual(['/dev/ttyAMA0']);
});

test('chips are found by stable names, and neither a console nor a port in use is opened', async () => {
  const pi = new PiRig();
  pi.plug(Scd4xEmulator);
  pi.plug(Mhz19Emulator);
  pi.addPort(USB, 'ttyUSB0');
  pi.addPort('/dev/serial0', 'ttyS0');
  pi.write('/sys/class/tty/console/active', 'ttyS0 tty1\n');
  pi.addPort('/dev/serial/by-id/usb-login', 'ttyUSB1');
  pi.write('/run/systemd/units/invocation:serial-getty@ttyUSB1.service');
  pi.addPort('/dev/serial/by-id/usb-zigbee', 'ttyACM0');
  pi.write('/proc/412/comm', 'zigbee2mqtt\n');
  pi.write('/proc/412/fd/0');
  symlinkSync('/dev/ttyACM0', pi.machine.pathOf('/proc/412/fd/21'));

  // The emulated MH-Z19 would answer on any port.
  const { sensors, notes } = await look(pi);
  expect(sensors).toEqual([{ driver: 'mhz19', path: USB }, CHIPS.scd4x]);
  expect(notes).toEqual([
    expect.stringMatching(/serial0 .* login console.*do_serial_cons 1/),
    expect.stringMatching(/usb-login .* login console/),
    expect.stringMatching(/usb-zigbee .* zigbee2mqtt has it open/),
  ]);
});

test('a bus that cannot be searched is not reported as empty', async () => {
  const pi = new PiRig();
  const loadPackage = () => {
    throw new Error('Cannot find module');
  };
  expect(await look(pi, { account: STRANGER })).toMatchObject({
    i2cBuses: [],
    notes: [expect.stringContaining('sudo')],
  });
  expect((await look(pi, { loadPackage })).notes).toEqual([
    expect.stringContaining('"i2c-bus" does not load'),
  ]);
  pi.remove('/sys/class/i2c-dev');
  expect((await look(pi)).notes).toEqual([expect.stringContaining('do_i2c 0')]);
});

test('every starter file is valid and drives nothing, and so is valid with any of its examples', () => {
  fc.assert(
    fc.property(fc.subarray(Object.values(CHIPS)), fc.infiniteStream(fc.boolean()), (found, choices) => {
      const text = starterSite(found);
      const site = parseSite(text, 'starter');
      expect(outputsOf(site)).toEqual([]);
      expect(sensorsOf(site)).toMatchObject(found.length > 0 ? found : [{ driver: 'simulated' }]);
      parseSite(
        text.replace(/\/\/ (?=")/g, (mark) => (choices.next().value ? '' : mark)),
        'edited',
      );
    }),
    { seed: 1, numRuns: 60 },
  );
  const edited = parseSite(starterSite([]).replace(/\/\/ (?=")/g, ''), 'edited');
  expect(outputsOf(edited)).toMatchObject([{ open: 17 }, { pin: 22 }]);
  expect(starterSite([])).toContain('SIMULATED');
});

test.each([
  [['scd4x'], {}],
  [['scd4x', 'scd30', 'mhz19'], {}],
  [['scd4x', 'bme280'], { scd4x: ['temperature'] }],
  [['scd30', 'ds18b20'], { scd30: ['temperature'] }],
  [['scd4x', 'bme280', 'sht4x'], { scd4x: ['temperature', 'humidity'], bme280: ['temperature', 'humidity'] }],
])('with %j, the chips that warm themselves ignore %j', (names, ignored) => {
  const { sensors } = parseSite(starterSite(names.map((name) => CHIPS[name])), 'starter').rooms.room1;
  const ignoring = Object.entries(sensors).filter(([, { ignore }]) => ignore?.length);
  expect(Object.fromEntries(ignoring.map(([name, { ignore }]) => [name, ignore]))).toEqual(ignored);
});

test("the guide's site file is valid, and has the starter file's outputs", () => {
  const guide = readFileSync(join(PROJECT_FOLDER, 'docs/guide/getting-started.md'), 'utf8');
  const [, example] = /```jsonc\n([^`]+)```/.exec(guide);
  const edited = parseSite(starterSite([]).replace(/\/\/ (?=")/g, ''), 'edited');
  expect(outputsOf(parseSite(example, 'guide'))).toMatchObject(outputsOf(edited));
  expect(example).toContain('"kind"');
});
