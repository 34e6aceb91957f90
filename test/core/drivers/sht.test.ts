import { expect, test } from 'vitest';
import { Sht3xEmulator } from '../../../src/drivers/sht3x/emulator.ts';
import { Sht4xEmulator } from '../../../src/drivers/sht4x/emulator.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { BankRig, type Opened, scriptedChip } from './bank-rig.ts';

async function readOnce(driver: string, measurement: string): Promise<Opened> {
  const rig = new BankRig();
  const script =
    driver === 'sht3x'
      ? { 'F3 2D': '00 00 81', '30 A2': '', '24 00': measurement }
      : { '89': 'BE EF 92 BE EF 92', '94': '', FD: measurement };
  rig.chips.push(scriptedChip(0x44, script));
  const opened = await rig.open({ driver });
  await rig.clock.advance(2000);
  return opened;
}

test.each([
  ['sht3x', '66 66 93 80 00 A2', 25, 50.001],
  ['sht4x', '66 66 93 80 00 A2', 25, 56.501],
  ['sht3x', '33 33 88 CC CC A5', -10, 80],
  ['sht4x', '33 33 88 CC CC A5', -10, 94],
  ['sht4x', '66 66 93 FF FF AC', 25, 100],
  ['sht4x', '66 66 93 00 00 81', 25, 0],
])('on an %s, %s is %f °C and %f percent', async (driver, measurement, temperature, humidity) => {
  const { samples } = await readOnce(driver, measurement);
  expect(samples).toEqual([
    { temperature: expect.closeTo(temperature, 3), humidity: expect.closeTo(humidity, 3) },
  ]);
});

test.each([
  ['sht3x', 'FF FF AC FF FF AC', '130 °C'],
  ['sht4x', 'FF FF AC FF FF AC', '130 °C'],
  ['sht3x', '66 66 93 80 01 A2', 'checksum'],
  ['sht4x', '66 67 93 80 00 A2', 'checksum'],
])('on an %s, %s is a fault', async (driver, measurement, fault) => {
  const { samples, faults } = await readOnce(driver, measurement);
  expect(samples).toEqual([]);
  expect(faults[0]).toContain(fault);
});

test('an SHT3x that was left heating and measuring by itself gives room readings', async () => {
  const rig = new BankRig();
  Object.assign(rig.plug(Sht3xEmulator, 0x45), { isHeating: true, isPeriodic: true });
  const { samples } = await rig.open({ driver: 'sht3x', address: 0x45 });
  await rig.clock.advance(1000);
  expect(samples).toEqual([{ temperature: expect.closeTo(21), humidity: expect.closeTo(45) }]);
  // None of the commands that stretch the clock.
  expect(rig.written).toEqual(['30 93', 'F3 2D', '30 A2', '24 00']);
});

test.each([
  ['sht3x', Sht4xEmulator],
  ['sht4x', Sht3xEmulator],
])('the %s driver on the other model says so, and reads and heats nothing', async (driver, Emulator) => {
  const rig = new BankRig();
  const chip = rig.plug(Emulator);
  const { samples, faults } = await rig.open({ driver });
  await rig.clock.advance(MINUTE_MS);
  expect(samples).toEqual([]);
  expect(faults[0]).toContain('Is it an SHT3x or an SHT4x?');
  expect(chip.heaterPulses ?? 0).toBe(0);
});
