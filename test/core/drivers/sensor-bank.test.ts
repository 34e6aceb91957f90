import { describe, expect, test, vi } from 'vitest';
import { adjust } from '../../../src/drivers/adjust.ts';
import { Bme280Emulator } from '../../../src/drivers/bme280/emulator.ts';
import { Mhz19Emulator } from '../../../src/drivers/mhz19/emulator.ts';
import { kindOf } from '../../../src/drivers/options.ts';
import { Scd4xEmulator } from '../../../src/drivers/scd4x/emulator.ts';
import { Scd30Emulator } from '../../../src/drivers/scd30/emulator.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { BankRig } from './bank-rig.ts';
import { watch } from './harness.ts';

const MHZ19 = { driver: 'mhz19', path: '/dev/serial0', warmUpSeconds: 0 };

describe('offsets and ignoring', () => {
  const offsets = { co2Ppm: 400, temperatureC: -15, humidityPercent: 10 };

  test("they apply to a driver's readings", async () => {
    const rig = new BankRig();
    rig.plug(Scd30Emulator);
    const { samples } = await rig.open({ driver: 'scd30', offsets, ignore: ['humidity'] });
    await rig.clock.advance(3000);
    expect(samples).toEqual([{ co2: 1200, temperature: 6 }]);
  });

  test.each([
    [
      { co2: 0, temperature: 20 },
      { co2: 0, temperature: 5 },
    ],
    [{ co2: 249 }, { co2: 249 }],
    [{ temperature: 85 }, { temperature: 85 }],
    [{ temperature: 0 }, { temperature: -15 }],
    [{ humidity: -1 }, { humidity: -1 }],
    [
      { humidity: 95, rain: 1 },
      { humidity: 100, rain: 1 },
    ],
    [{}, {}],
  ])('%o becomes %o: no fault value is made plausible, and no reading impossible', (sample, expected) => {
    expect(adjust(sample, { offsets })).toEqual(expected);
  });

  test('0 ppm with 0 °C stays recognisable as no reading', () => {
    const blank = { co2: 0, temperature: 0 };
    expect(adjust(blank, { offsets, ignore: ['co2'] })).toEqual(blank);
  });

  test('a message that holds only what is ignored is no sample', () => {
    expect(adjust({ temperature: 20, co2: undefined }, { ignore: ['temperature'] })).toBeUndefined();
  });
});

describe('pressure', () => {
  test.each([
    ['scd4x', Scd4xEmulator, 987, 'E0 00 03 DB 42'],
    ['scd30', Scd30Emulator, 1013, '00 10 03 F5 DB'],
  ])(
    'an %s is told a measured pressure, and not corrected as well',
    async (driver, Emulator, hPa, command) => {
      const rig = new BankRig();
      rig.air.pressureHpa = hPa;
      rig.plug(Bme280Emulator);
      rig.plug(Emulator);
      const { samples } = await rig.open({ driver });
      await rig.open({ driver: 'bme280' });
      await rig.clock.advance(MINUTE_MS);
      expect(rig.written.filter((hex) => hex === command)).toHaveLength(1);
      expect(samples.at(-1).co2).toBe(800);
    },
  );

  test('the altitude stands in before, between and instead of believable measurements', async () => {
    const rig = new BankRig({ altitudeM: 1950 });
    const chip = rig.plug(Scd4xEmulator);
    const barometer = rig.plug(Bme280Emulator);
    await rig.open({ driver: 'scd4x', intervalSeconds: 100 });
    await rig.open({ driver: 'bme280', intervalSeconds: 100 });
    const toldAfter = async (hours: number): Promise<number> => {
      await rig.clock.advance(hours * HOUR_MS);
      return chip.ambientPressureHpa;
    };
    rig.air.pressureHpa = 1013;
    expect(await toldAfter(2)).toBe(800);
    rig.air.pressureHpa = 780;
    expect(await toldAfter(2)).toBe(780);
    chip.powerDip();
    barometer.unplug();
    expect(await toldAfter(2)).toBe(780);
    expect(await toldAfter(2)).toBe(800);
  });

  test.each([
    [2, 1],
    [20, 24],
  ])(
    'a pressure that keeps jumping by %i hPa costs an SCD30 at most %i writes a day',
    async (jumpHpa, most) => {
      const rig = new BankRig({ altitudeM: 540 });
      rig.plug(Bme280Emulator);
      rig.plug(Scd30Emulator);
      await rig.open({ driver: 'bme280', intervalSeconds: 100 });
      await rig.open({ driver: 'scd30', intervalSeconds: 100 });
      for (let step = 0; step < 288; step++) {
        rig.air.pressureHpa = 950 + (step % 2) * jumpHpa;
        await rig.clock.advance(DAY_MS / 288);
      }
      const writes = rig.written.filter((hex) => hex.startsWith('00 10')).length;
      expect(writes).toBeGreaterThan(most / 2);
      expect(writes).toBeLessThanOrEqual(most);
    },
  );

  test.each([
    [1000, {}, {}, 1112],
    [1000, { offsets: { co2Ppm: -100 } }, {}, 1012],
    [400, { selfCalibration: true }, {}, 400],
    [1000, { selfCalibration: true }, {}, 1067],
    [240, {}, {}, 240],
    [1000, {}, { ignore: ['pressure'] }, 1000],
  ])(
    'at 950 hPa, %i ppm from an MH-Z19 with %o, and a barometer with %o, is %i',
    async (ppm, own, other, expected) => {
      const rig = new BankRig();
      rig.air.co2Ppm = ppm;
      rig.plug(Bme280Emulator);
      rig.plug(Mhz19Emulator, { warmUpMs: 0 });
      await rig.open({ driver: 'bme280', ...other });
      const { samples } = await rig.open({ ...MHZ19, ...own });
      await rig.clock.advance(6000);
      expect(samples.at(-1).co2).toBeCloseTo(expected, 0);
    },
  );
});

describe('opening', () => {
  test('warm-up applies to any sensor, and again after it may have lost power', async () => {
    const rig = new BankRig();
    const chip = rig.plug(Scd4xEmulator);
    const { samples } = await rig.open({ driver: 'scd4x', warmUpSeconds: 60 });
    for (let round = 0; round < 2; round++) {
      await rig.clock.advance(59_000);
      expect(samples).toEqual([]);
      await rig.clock.advance(30_000);
      expect(samples.splice(0)).not.toEqual([]);
      chip.powerDip();
    }
  });

  test.each([
    [{ driver: 'scd4x' }, Scd4xEmulator],
    [MHZ19, Mhz19Emulator],
  ])('%o can be closed at any moment and opened again', async (entry, Emulator) => {
    const rig = new BankRig();
    rig.plug(Emulator, { warmUpMs: 0 });
    for (const afterMs of [0, 10, 40, 600, 6000]) {
      const first = await rig.open(entry);
      await rig.clock.advance(afterMs);
      first.subscription.unsubscribe();
      first.samples.length = 0;
      const second = await rig.open(entry);
      await rig.clock.advance(10_000);
      second.subscription.unsubscribe();
      expect([first.samples[0], second.samples[0]?.co2]).toEqual([undefined, 800]);
    }
  });

  test('a driver that fails to load is a fault of its sensor, and is tried again', async () => {
    const rig = new BankRig();
    rig.plug(Scd30Emulator);
    const { options, subscription } = await rig.open({ driver: 'scd30' });
    subscription.unsubscribe();
    vi.spyOn(kindOf(options), 'load').mockRejectedValueOnce(new Error('The card is unreadable.'));
    const { samples, faults } = watch(rig.clock, rig.ports, ({ onFault }) => rig.bank.open(options, onFault));
    await rig.clock.advance(5000);
    expect(faults).toEqual(['The "scd30" driver failed: The card is unreadable.']);
    expect(samples).toHaveLength(1);
  });
});
