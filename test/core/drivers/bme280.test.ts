import { expect, test } from 'vitest';
import { Bme280Emulator } from '../../../src/drivers/bme280/emulator.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { BankRig, type Opened, scriptedChip } from './bank-rig.ts';

const TRIM = '70 6B 43 67 18 FC 7D 8E 43 D6 D0 0B 27 0B 8C 00 F9 FF 8C 3C F8 C6 70 17 00 4B';
const HUMIDITY_TRIM = '6A 01 00 13 29 03 1E';
const DATA = '65 5A C0 7E ED 00 75 30';
const DRY_SAMPLE = { temperature: expect.closeTo(21), pressure: expect.closeTo(950, 1) };
const SAMPLE = { ...DRY_SAMPLE, humidity: expect.closeTo(45, 1) };

async function readOnce(registers: Record<string, string>): Promise<Opened> {
  const rig = new BankRig();
  const writes = { 'E0 B6': '', 'F2 01': '', 'F4 25': '' };
  rig.chips.push(
    scriptedChip(0x76, { ...writes, D0: '60', '88': TRIM, E1: HUMIDITY_TRIM, F7: DATA, ...registers }),
  );
  const opened = await rig.open({ driver: 'bme280' });
  await rig.clock.advance(2000);
  return opened;
}

test.each([
  [HUMIDITY_TRIM, DATA, 25.0825, 1006.5326, 55.001],
  [HUMIDITY_TRIM, '65 5A C0 61 A8 00 8C A0', -12.6436, 949.1633, 83.826],
  ['6A 01 05 13 C9 FC E2', DATA, 25.0825, 1006.5326, 54.448],
])('trim %s and data %s are %f °C, %f hPa and %f percent', async (E1, F7, celsius, hPa, percent) => {
  expect((await readOnce({ E1, F7 })).samples).toEqual([
    {
      temperature: expect.closeTo(celsius, 4),
      pressure: expect.closeTo(hPa, 4),
      humidity: expect.closeTo(percent, 3),
    },
  ]);
});

test.each([
  ['the "not measured" pattern', { F7: '80 00 00 80 00 00 80 00' }, 'does not measure'],
  ['a data line stuck high', { F7: 'FF'.repeat(8) }, 'outside its range'],
  ['a data line stuck low', { F7: '00'.repeat(8) }, 'outside its range'],
  ['blank trim', { '88': '00'.repeat(26) }, 'outside its range'],
  ['a BME680', { D0: '61' }, 'its id is 0x61'],
])('%s is a fault', async (_, registers, fault) => {
  const { samples, faults } = await readOnce(registers);
  expect(samples).toEqual([]);
  expect(faults[0]).toContain(fault);
});

test('humidity that was skipped is left out', async () => {
  const { samples } = await readOnce({ F7: '65 5A C0 7E ED 00 80 00' });
  expect(samples.map(Object.keys)).toEqual([['temperature', 'pressure']]);
});

test.each([
  [0x58, {}, 1],
  [0x56, {}, 1],
  [0x58, { ignore: ['humidity'] }, 0],
])('a BMP280 with id %i and %o gives no humidity, and %i warning', async (id, settings, warnings) => {
  const rig = new BankRig();
  rig.plug(Bme280Emulator, 0x77, id);
  const { samples, faults } = await rig.open({ driver: 'bme280', address: 0x77, ...settings });
  await rig.clock.advance(MINUTE_MS);
  expect(samples).toEqual(Array(6).fill(DRY_SAMPLE));
  expect(faults).toEqual(Array(warnings).fill(expect.stringContaining('is a BMP280')));
});

test('a power dip between readings loses nothing', async () => {
  const rig = new BankRig();
  const chip = rig.plug(Bme280Emulator);
  const { samples } = await rig.open({ driver: 'bme280' });
  await rig.clock.advance(5000);
  chip.powerDip();
  await rig.clock.advance(10_000);
  expect(samples).toEqual([SAMPLE, SAMPLE]);
});

test('a chip that answers but does not measure is a fault', async () => {
  const rig = new BankRig();
  rig.plug(Bme280Emulator).isStalled = true;
  const { samples, faults } = await rig.open({ driver: 'bme280' });
  await rig.clock.advance(MINUTE_MS);
  expect(samples).toEqual([]);
  expect(faults[0]).toContain('does not measure');
});

test('a bit flipped at any one moment never reaches a reading, though the chip has no checksum', async () => {
  for (let atMs = 1; atMs <= 40; atMs++) {
    const rig = new BankRig();
    const chip = rig.plug(Bme280Emulator);
    const { samples } = await rig.open({ driver: 'bme280' });
    await rig.clock.advance(atMs - 1);
    chip.fault = 'flippedBit';
    await rig.clock.advance(1);
    chip.fault = undefined;
    await rig.clock.advance(5000);
    expect(samples).toEqual([SAMPLE]);
  }
});
