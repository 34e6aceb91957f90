import { expect, test } from 'vitest';
import { Gp8403Emulator } from '../../../src/actuators/gp8403/emulator.ts';
import { switchLatchOff } from '../../../src/actuators/open.ts';
import { emulatedPorts } from '../../../src/drivers/emulated-ports.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { hexOf } from '../drivers/harness.ts';
import { openOutput } from './open-output.ts';

function start(json = {}) {
  const clock = new VirtualClock();
  const chip = new Gp8403Emulator();
  const writes = [];
  const write = (bytes) => chip.write(bytes).then(() => writes.push(hexOf(bytes)));
  const ports = emulatedPorts({ address: chip.address, write });
  return { clock, chip, writes, ports, output: openOutput({ driver: 'gp8403', ...json }, { clock, ports }) };
}

test.each([
  [0, 0, '02 00 00', 0],
  [0, 0.5, '02 00 80', 5.001],
  [0, 1, '02 F0 FF', 10],
  [1, 1, '04 F0 FF', 10],
])('channel %i at %d is the range, then %s', async (channel, level, bytes, volts) => {
  const { clock, chip, writes, output } = start({ channel, minVolts: 0 });
  output.set(level);
  await clock.advance(0);
  expect(writes).toEqual(['01 11', bytes]);
  expect(chip.volts(channel)).toBeCloseTo(volts, 3);
});

test('the least level still turns the fan, and closing delivers the last', async () => {
  const { clock, chip, output } = start();
  output.set(0.001);
  await clock.advance(0);
  expect(chip.volts(0)).toBeCloseTo(2, 1);
  output.set(1);
  output.set(0);
  await output.close();
  expect(chip.volts(0)).toBe(0);
});

test('range and value come back after a power dip, seen or unseen', async () => {
  const { clock, chip, output } = start();
  output.set(1);
  await clock.advance(0);
  chip.powerDip();
  await clock.advance(60_000);
  expect(chip.volts(0)).toBe(10);

  chip.isConnected = false;
  chip.powerDip();
  await clock.advance(60_000);
  expect(output.fault).toMatch(/No answer at I2C address 0x58/);
  chip.isConnected = true;
  await clock.advance(2000);
  expect([chip.volts(0), output.fault]).toEqual([10, undefined]);
});

test('the safe state zeroes one channel, and leaves the other', async () => {
  const { clock, chip, ports, output } = start();
  output.set(1);
  openOutput({ driver: 'gp8403', channel: 1 }, { clock, ports }).set(1);
  await clock.advance(0);
  await switchLatchOff({ driver: 'gp8403', bus: 1, address: 0x58, channel: 1 }, ports);
  expect([chip.volts(0), chip.volts(1)]).toEqual([10, 0]);
});
