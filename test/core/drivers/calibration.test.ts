import { expect, test, vi } from 'vitest';
import { InputError } from '../../../src/common/errors.ts';
import { Mhz19Emulator } from '../../../src/drivers/mhz19/emulator.ts';
import { Scd4xEmulator } from '../../../src/drivers/scd4x/emulator.ts';
import { Scd30Emulator } from '../../../src/drivers/scd30/emulator.ts';
import { Sht4xEmulator } from '../../../src/drivers/sht4x/emulator.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { BankRig, scriptedChip } from './bank-rig.ts';
import { hexOf } from './harness.ts';

const EMULATORS = { scd4x: Scd4xEmulator, scd30: Scd30Emulator, mhz19: Mhz19Emulator, sht4x: Sht4xEmulator };
const MHZ19 = { driver: 'mhz19', path: '/dev/serial0' };

/** A chip that reads 50 ppm high, after `minutes` in air of `airPpm`. */
async function run(entry, minutes, airPpm = 400, site = {}) {
  const rig = new BankRig(site);
  rig.air.co2Ppm = airPpm;
  const chip = Object.assign(rig.plug(EMULATORS[entry.driver]), { driftPpm: 50 });
  const opened = await rig.open(entry);
  await rig.clock.advance(minutes * MINUTE_MS);
  const calibrate = (ppm = airPpm) => rig.finish(rig.bank.calibrate(opened.options, ppm));
  return { rig, chip, calibrate, ...opened };
}

test.each([
  [{ driver: 'scd4x' }, 3, 480, '36 2F 01 E0 B4', -50],
  [{ driver: 'scd30' }, 2, 450, '52 04 01 C2 50', undefined],
  [MHZ19, 3 + 20, 400, 'FF 01 87 00 00 00 00 00 78', undefined],
])(
  '%o is calibrated after %i minutes, not before, and reads on',
  async (entry, minutes, ppm, command, correctionPpm) => {
    const { rig, chip, calibrate, samples, faults } = await run(entry, minutes - 0.1, ppm);
    const received = vi.spyOn(chip, entry === MHZ19 ? 'respondTo' : 'write');
    await expect(calibrate()).rejects.toThrow('Try again in 1 min');
    await rig.clock.advance(20_000);
    expect(await calibrate()).toEqual({ readPpm: ppm + 50, correctionPpm });
    expect(received.mock.calls.filter(([bytes]) => hexOf(bytes) === command)).toHaveLength(1);
    await rig.clock.advance(7000);
    expect(samples.at(-1).co2).toBe(ppm);
    expect(faults).toEqual([]);
    await expect(calibrate()).rejects.toThrow('Try again in');
  },
);

test("the SCD4x datasheet's reply is a correction of -50 ppm", async () => {
  const { rig, calibrate } = await run({ driver: 'scd4x' }, 4, 480);
  rig.chips[0] = scriptedChip(0x62, { '3F 86': '', '36 2F 01 E0 B4': '7F CE 7B' });
  expect((await calibrate()).correctionPpm).toBe(-50);
});

test.each([
  ['can only be calibrated to 400 ppm', MHZ19, 400, 420, {}],
  ['from 400 to 2000 ppm', { driver: 'scd4x' }, 400, 0, {}],
  ['from 400 to 2000 ppm', { driver: 'scd30' }, 400, Number.NaN, {}],
  ['cannot be calibrated', { driver: 'sht4x' }, 400, 400, {}],
  ['offsets.co2Ppm first', { driver: 'scd4x', offsets: { co2Ppm: -50 } }, 400, 400, {}],
  ['reads no CO2 at all', { driver: 'scd4x' }, -50, 400, {}],
  ['Set its offsets.co2Ppm to -215 instead', MHZ19, 400, 400, { altitudeM: 1500 }],
])('refuses with "%s"', async (reason, entry, airPpm, referencePpm, site) => {
  const { chip, calibrate } = await run(entry, 25, airPpm, site);
  const refusal = await calibrate(referencePpm).catch((error) => error);
  expect(refusal).toBeInstanceOf(InputError);
  expect(refusal.message).toContain(reason);
  expect(chip.driftPpm).toBe(50);
});

test('a breath is waited out', async () => {
  const { rig, calibrate } = await run({ driver: 'scd4x' }, 10);
  rig.air.co2Ppm = 600;
  await rig.clock.advance(10_000);
  rig.air.co2Ppm = 400;
  await rig.clock.advance(2.9 * MINUTE_MS);
  await expect(calibrate()).rejects.toThrow('ranged from 450 to 650 ppm');
  await rig.clock.advance(0.3 * MINUTE_MS);
  expect((await calibrate()).readPpm).toBe(450);
});

test('steady readings from before a loss of power do not count', async () => {
  const { rig, chip, calibrate } = await run({ driver: 'scd4x' }, 10);
  chip.unplug();
  await rig.clock.advance(MINUTE_MS);
  await expect(calibrate()).rejects.toThrow('gives none');
  chip.replug();
  await rig.clock.advance(MINUTE_MS);
  await expect(calibrate()).rejects.toThrow('Try again in 3 min');
});

test.each([
  [{ driver: 'scd4x' }, (chip) => chip.powerDip(), 'refused the calibration'],
  [{ driver: 'scd4x' }, (chip) => Object.assign(chip, { fault: 'hang' }), 'hung'],
  [MHZ19, (chip) => Object.assign(chip, { fault: 'silent' }), 'No answer'],
])('%o reads on after a calibration that fails', async (entry, spoil, reason) => {
  const { rig, chip, calibrate, samples } = await run(entry, 25);
  spoil(chip);
  await expect(calibrate()).rejects.toThrow(reason);
  chip.fault = undefined;
  samples.length = 0;
  await rig.clock.advance(4 * MINUTE_MS);
  expect(samples[0].co2).toBe(450);
});

test('a reload in mid-calibration waits for it, and the old stream stays closed', async () => {
  const { rig, options, subscription } = await run({ driver: 'scd4x' }, 4);
  const calibration = rig.bank.calibrate(options, 400);
  await expect(rig.bank.calibrate(options, 400)).rejects.toThrow('under way');
  subscription.unsubscribe();
  const reopened = await rig.open({ driver: 'scd4x' });
  expect((await rig.finish(calibration)).correctionPpm).toBe(-50);
  await rig.clock.advance(MINUTE_MS);
  expect(reopened.samples.map(({ co2 }) => co2)).toEqual(Array(11).fill(400));
  expect(reopened.faults).toEqual([]);
  await expect(rig.bank.calibrate(options, 400)).rejects.toThrow('not running');
});
