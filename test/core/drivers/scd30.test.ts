import { expect, test } from 'vitest';
import { Scd30Emulator } from '../../../src/drivers/scd30/emulator.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { BankRig, scriptedChip } from './bank-rig.ts';

const AIR = { temperature: expect.closeTo(27.238, 3), humidity: expect.closeTo(48.807, 3) };

test.each([
  ['43 DB CB 8C 2E 8F 41 D9 70 E7 FF F5 42 43 BF 3A 1B 74', [{ co2: expect.closeTo(439.095, 3), ...AIR }]],
  ['44 96 14 00 00 81 C0 B0 94 00 00 81 42 48 55 00 00 81', [{ co2: 1200, temperature: -5.5, humidity: 50 }]],
  ['7F C0 64 00 00 81 41 D9 70 E7 FF F5 42 43 BF 3A 1B 74', [AIR]],
  ['44 96 14 00 00 81 C0 B0 94 00 00 81 42 48 55 00 01 81', []],
])('the measurement %s', async (measurement, expected) => {
  const rig = new BankRig();
  const settings = { '46 00': '00 02 E3', '53 06': '00 00 81', '00 10 00 00 81': '' };
  rig.chips.push(scriptedChip(0x61, { ...settings, '02 02': '00 01 B0', '03 00': measurement }));
  const { samples } = await rig.open({ driver: 'scd30' });
  await rig.clock.advance(1000);
  expect(samples).toEqual(expected);
});

test('stored settings are read first, and written only if they differ', async () => {
  const rig = new BankRig();
  rig.plug(Scd30Emulator).settings.set(0x4600, 60).set(0x5306, 1);
  const startUp = async (): Promise<string[]> => {
    const { subscription } = await rig.open({ driver: 'scd30' });
    await rig.clock.advance(MINUTE_MS);
    subscription.unsubscribe();
    return rig.written.splice(0).filter((hex) => hex !== '02 02' && hex !== '03 00');
  };
  expect(await startUp()).toEqual(['46 00', '46 00 00 02 E3', '53 06', '53 06 00 00 81', '00 10 00 00 81']);
  expect(await startUp()).toEqual(['46 00', '53 06', '00 10 00 00 81']);
});

test('self-calibration is switched on only when asked', async () => {
  const rig = new BankRig();
  const chip = rig.plug(Scd30Emulator);
  await rig.open({ driver: 'scd30', selfCalibration: true });
  await rig.clock.advance(1000);
  expect(chip.settings.get(0x5306)).toBe(1);
});

test('a transfer that the Pi fumbles is tried again, with no restart', async () => {
  const rig = new BankRig();
  const chip = rig.plug(Scd30Emulator);
  const { samples, faults } = await rig.open({ driver: 'scd30' });
  await rig.clock.advance(7000);
  chip.fault = 'flippedBit';
  await rig.clock.advance(1000);
  chip.fault = undefined;
  await rig.clock.advance(500);
  expect(samples).toEqual(Array(2).fill({ co2: 800, temperature: 21, humidity: 45 }));
  expect(faults).toEqual([]);
});

test('0.15 ppm is reported as a fault, once, and temperature and humidity still come', async () => {
  const rig = new BankRig();
  rig.plug(Scd30Emulator);
  rig.air.co2Ppm = 0.15;
  const { samples, faults } = await rig.open({ driver: 'scd30', offsets: { co2Ppm: 400 } });
  await rig.clock.advance(MINUTE_MS);
  expect(samples.at(-1)).toEqual({ co2: expect.closeTo(0.15), temperature: 21, humidity: 45 });
  expect(faults).toEqual([expect.stringContaining('0 ppm of CO2, which cannot be')]);
});
