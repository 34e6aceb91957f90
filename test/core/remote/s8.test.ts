import * as v from 'valibot';
import { expect, test } from 'vitest';
import { emulatedPorts } from '../../../src/drivers/emulated-ports.ts';
import { EmulatedSerialPort } from '../../../src/drivers/emulated-serial-port.ts';
import { Mhz19Emulator } from '../../../src/drivers/mhz19/emulator.ts';
import { ModbusLineEmulator, respondTo } from '../../../src/drivers/modbus/emulator.ts';
import { calibrate, detect, read } from '../../../src/drivers/s8/driver.ts';
import { S8Emulator } from '../../../src/drivers/s8/emulator.ts';
import { s8Options } from '../../../src/drivers/s8/options.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { bytesOf, hexOf, watch } from '../drivers/harness.ts';

const READ = 'FE 04 00 00 00 04 E5 C6';
const READ_PERIOD = 'FE 03 00 1F 00 01 A1 C3';
const READ_ACKNOWLEDGEMENT = 'FE 03 00 00 00 01 90 05';
const AT_400 = 'FE 04 08 00 00 00 00 00 00 01 90 16 E6';

const optionsOf = (json) => v.parse(s8Options, { driver: 's8', path: '/dev/serial0', ...json });

/** `replies` replace the emulator's, by request. */
function rig(replies = {}) {
  const clock = new VirtualClock();
  const chip = new S8Emulator(() => ({ co2Ppm: 812 }), clock);
  const requests = [];
  const port = new EmulatedSerialPort((bytes) => {
    requests.push(hexOf(bytes));
    const reply = replies[hexOf(bytes)];
    return reply === undefined ? respondTo(bytes, [chip]) : bytesOf(reply);
  });
  const ports = emulatedPorts(port);
  const start = (json) => watch(clock, ports, (context) => read(optionsOf(json), context));
  return { clock, chip, port, ports, requests, start };
}

test.each([
  [AT_400, [{ co2: 400 }], undefined],
  [`00 FE ${AT_400}`, [{ co2: 400 }], undefined],
  [`${READ} ${AT_400}`, [{ co2: 400 }], undefined],
  ['FE 04 08 00 20 00 00 00 00 27 10 2C E4', [{ co2: 10_000 }], undefined],
  ['FE 04 08 00 00 00 00 00 00 FF F6 D6 AC', [], /-10 ppm/],
  ['FE 84 02 F2 F1', [], /no such address/],
  [AT_400.replace('01 90', '01 91'), [], /garbled/],
  ['', [], /No answer/],
])('the reply "%s" gives %j', async (reply, samples, fault) => {
  const { clock, start } = rig({ [READ]: reply });
  const sensor = start();
  await clock.advance(900);
  expect(sensor.samples).toEqual(samples);
  expect(sensor.faults).toEqual(fault ? [expect.stringMatching(fault)] : []);
});

test.each([
  ['FE 04 00 03 00 01 D5 C5', 'FE 04 02 01 90 AC D8'],
  [READ, AT_400],
  [READ_PERIOD, 'FE 03 02 00 B4 AC 27'],
])("the emulator answers %s as the maker's manual does", (request, reply) => {
  const chip = new S8Emulator(() => ({ co2Ppm: 400 }), new VirtualClock());
  expect(hexOf(respondTo(bytesOf(request), [chip]))).toBe(reply);
});

test.each(
  ['fatal', 'offset', 'algorithm', 'output', 'self-diagnosis', 'out of range', 'memory'].map((name, bit) => [
    bit,
    name,
  ]),
)('status bit %i withholds the reading, and names it: %s', async (bit, name) => {
  const { clock, chip, start } = rig();
  chip.status = 1 << bit;
  const { samples, faults } = start();
  await clock.advance(1000);
  expect([samples, faults]).toEqual([[], [expect.stringContaining(name)]]);
});

test('self-calibration is off unless asked for, and its EEPROM is written only to change it', async () => {
  const { clock, chip, requests, start } = rig();
  for (const selfCalibration of [undefined, false, true, true]) {
    const { subscription } = start({ selfCalibration });
    await clock.advance(1000);
    subscription.unsubscribe();
  }
  expect(requests.filter((request) => request !== READ)).toEqual([
    ...[READ_PERIOD, 'FE 06 00 1F 00 00 AC 03', READ_PERIOD],
    ...[READ_PERIOD, 'FE 06 00 1F 00 B4 AC 74', READ_PERIOD],
  ]);
  expect(chip.eepromWrites).toBe(2);
});

test('an adapter that is pulled in mid-request is opened again when it returns', async () => {
  const { clock, port, start } = rig();
  const { samples, faults } = start();
  await clock.advance(10);
  port.unplug();
  await clock.advance(30_000);
  expect([samples, faults[0]]).toEqual([[], 'Lost the serial port.']);
  port.replug();
  await clock.advance(32_000);
  expect(samples.at(-1)).toEqual({ co2: 812 });
});

test('calibrating clears the acknowledgement, commands 400 ppm, and waits to be told', async () => {
  const { clock, chip, ports, requests } = rig({ [READ_ACKNOWLEDGEMENT]: 'FE 03 02 00 20 AD 88' });
  await Promise.all([calibrate(optionsOf(), { clock, ports }, 400), clock.advance(5000)]);
  // The first read only shows whether the adapter echoes.
  expect(requests).toEqual([
    READ_ACKNOWLEDGEMENT,
    'FE 06 00 00 00 00 9D C5',
    'FE 06 00 01 7C 06 6C C7',
    READ_ACKNOWLEDGEMENT,
  ]);
  expect(chip.errorPpm).toBe(-412);
});

test('a calibration that is skipped, or to another level, is an error', async () => {
  const { clock, chip, ports, requests } = rig();
  await expect(calibrate(optionsOf(), { clock, ports }, 0)).rejects.toThrow(/400 ppm only/);
  expect(requests).toEqual([]);
  chip.isAirSteady = false;
  await Promise.all([
    expect(calibrate(optionsOf(), { clock, ports }, 400)).rejects.toThrow(/unsteady air/),
    clock.advance(20_000),
  ]);
});

test('it is told from other devices without a write, and every port is closed again', async () => {
  const { clock, chip, port } = rig();
  const stranger = { answersTo: () => true, read: (_, address) => (address < 8 ? 0 : undefined) };
  const chips = {
    '/a': new Mhz19Emulator(() => ({}), clock),
    '/b': port,
    '/c': new ModbusLineEmulator([stranger]),
  };
  const ports = { serial: async (path) => chips[path].open() };
  const [found] = await Promise.all([
    detect({ clock, ports, serialPaths: ['/a', '/b', '/c', '/d'] }),
    clock.advance(5000),
  ]);
  expect(found).toEqual([{ driver: 's8', path: '/b' }]);
  expect(chip.eepromWrites).toBe(0);
  for (const each of Object.values(chips)) expect(() => each.open()).not.toThrow();
});
