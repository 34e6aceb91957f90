import { expect, test } from 'vitest';
import { Bme280Emulator } from '../../../src/drivers/bme280/emulator.ts';
import { lockedI2c } from '../../../src/drivers/hardware-ports.ts';
import { Scd4xEmulator } from '../../../src/drivers/scd4x/emulator.ts';
import { Scd30Emulator } from '../../../src/drivers/scd30/emulator.ts';
import { Sht3xEmulator } from '../../../src/drivers/sht3x/emulator.ts';
import { Sht4xEmulator } from '../../../src/drivers/sht4x/emulator.ts';
import { MINUTE_MS, sleep } from '../../../src/time/clock.ts';
import { BankRig } from './bank-rig.ts';

const CHIPS = [
  [Scd4xEmulator, { driver: 'scd4x' }],
  [Scd30Emulator, { driver: 'scd30' }],
  [Sht3xEmulator, { driver: 'sht3x', address: 0x44 }],
  [Sht4xEmulator, { driver: 'sht4x', address: 0x45 }],
  [Bme280Emulator, { driver: 'bme280', address: 0x76 }],
];

/** All five on one bus, where a transfer takes 1 ms, and one that fails a second, as the kernel's timeout does. */
async function startAll() {
  const rig = new BankRig();
  const wires = rig.ports.i2c(1);
  const traffic = { now: 0, most: 0 };
  async function slowly(transfer) {
    traffic.most = Math.max(traffic.most, ++traffic.now);
    const [{ status }] = await Promise.allSettled([transfer]);
    await sleep(rig.clock, status === 'fulfilled' ? 1 : 1000);
    traffic.now--;
    return transfer;
  }
  const slowBus = {
    write: (...args) => slowly(wires.write(...args)),
    read: (...args) => slowly(wires.read(...args)),
  };
  const bus = lockedI2c(slowBus, 1, rig.clock);
  rig.ports.i2c = () => bus;
  const sensors = [];
  for (const [Emulator, entry] of CHIPS) {
    sensors.push({
      chip: rig.plug(Emulator, entry.address),
      ...(await rig.open({ ...entry, intervalSeconds: 10 })),
    });
  }
  await rig.clock.advance(MINUTE_MS);
  return { clock: rig.clock, sensors, traffic };
}

test('five different chips share a bus, one transfer at a time', async () => {
  const { sensors, traffic } = await startAll();
  expect(traffic.most).toBe(1);
  for (const { samples, faults } of sensors) {
    expect(samples.map(({ temperature }) => temperature)).toEqual(Array(6).fill(expect.closeTo(21)));
    expect(faults).toEqual([]);
  }
});

test.each(CHIPS.flatMap(([, { driver }]) => ['hang', 'silent'].map((fault) => [driver, fault])))(
  'when the %s turns to "%s", only it is reported and the others keep their pace',
  async (driver, fault) => {
    const { clock, sensors, traffic } = await startAll();
    for (const sensor of sensors) {
      sensor.samples.length = 0;
      if (sensor.options.driver === driver) sensor.chip.fault = fault;
    }
    await clock.advance(10 * MINUTE_MS);
    for (const { options, samples, faults } of sensors) {
      const isBroken = options.driver === driver;
      expect(faults.length > 0).toBe(isBroken);
      if (isBroken) expect(samples).toEqual([]);
      else expect(samples.length).toBeGreaterThanOrEqual(59);
    }
    expect(traffic.most).toBe(fault === 'hang' ? 2 : 1);
  },
);

test('every chip comes back after all have been unplugged', async () => {
  const { clock, sensors } = await startAll();
  for (const { chip } of sensors) chip.unplug();
  await clock.advance(5 * MINUTE_MS);
  for (const { chip, samples } of sensors) {
    chip.replug();
    samples.length = 0;
  }
  await clock.advance(MINUTE_MS);
  expect(sensors.map(({ samples }) => samples[0]?.humidity)).toEqual(Array(5).fill(expect.closeTo(45, 1)));
});
