import fc from 'fast-check';
import * as v from 'valibot';
import { describe, expect, test } from 'vitest';
import type { I2cFault } from '../../../src/drivers/emulated-i2c-chip.ts';
import { emulatedPorts } from '../../../src/drivers/emulated-ports.ts';
import type { Air, I2cChip } from '../../../src/drivers/emulation.ts';
import { read as scd4x } from '../../../src/drivers/scd4x/driver.ts';
import { Scd4xEmulator, type Scd4xEmulatorOptions } from '../../../src/drivers/scd4x/emulator.ts';
import { type Scd4xOptions, scd4xOptions } from '../../../src/drivers/scd4x/options.ts';
import { command, encodeWords, withArgument, wordAt } from '../../../src/drivers/sensirion-words.ts';
import { HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { scriptedChip } from './bank-rig.ts';
import { bytesOf, hexOf, type Watched, watch } from './harness.ts';

const AIR: Air = { co2Ppm: 1450, temperatureC: 20.626, humidityPercent: 50.001 };
const SAMPLE = { co2: 1450, temperature: expect.closeTo(20.626, 3), humidity: expect.closeTo(50.001, 3) };
const READY = '80 06 04';
const MEASUREMENT = '05 AA D1 60 00 D4 80 00 A2';

interface Running extends Watched {
  clock: VirtualClock;
  written: string[];
}

function run(clock: VirtualClock, chip: I2cChip, settings: Partial<Scd4xOptions> = {}): Running {
  const written: string[] = [];
  const tapped: I2cChip = {
    address: chip.address,
    read: (length) => chip.read(length),
    write(bytes) {
      written.push(hexOf(bytes));
      return chip.write(bytes);
    },
  };
  const options = v.parse(scd4xOptions, { driver: 'scd4x', ...settings });
  return { clock, written, ...watch(clock, emulatedPorts(tapped), (context) => scd4x(options, context)) };
}

function runEmulated(
  settings?: Partial<Scd4xOptions>,
  options?: Scd4xEmulatorOptions,
): Running & { chip: Scd4xEmulator } {
  const clock = new VirtualClock();
  const chip = new Scd4xEmulator(() => AIR, clock, options);
  return { chip, ...run(clock, chip, settings) };
}

/** A chip that refuses all but starting and reading. */
function runScripted(status: string, measurement: string): Running {
  const chip = scriptedChip(0x62, { '21 B1': '', 'E4 B8': status, 'EC 05': measurement });
  return run(new VirtualClock(), chip);
}

describe('bytes on the wire', () => {
  test("the CRC gives Sensirion's check values", () => {
    expect(hexOf(encodeWords([0xbeef, 0, 0xffff]))).toBe('BE EF 92 00 00 81 FF FF AC');
  });

  test.each([
    ['01 F4 33 66 67 A2 5E B9 3C', 500, 25.003, 37.002],
    [MEASUREMENT, 1450, 20.626, 50.001],
    ['00 00 81 66 67 A2 5E B9 3C', 0, 25.003, 37.002],
  ])('%s is %i ppm, %f °C and %f percent', async (measurement, co2, temperature, humidity) => {
    const { clock, samples } = runScripted(READY, measurement);
    await clock.advance(1000);
    expect(samples).toEqual([
      { co2, temperature: expect.closeTo(temperature, 3), humidity: expect.closeTo(humidity, 3) },
    ]);
  });

  test.each([
    ['a chip that is not ready', '80 00 A2', MEASUREMENT, 'stopped measuring'],
    ['a corrupt status', '80 06 05', MEASUREMENT, 'checksum'],
    ['a corrupt CO2 word', READY, '05 AB D1 60 00 D4 80 00 A2', 'checksum'],
    ['a corrupt temperature word', READY, '05 AA D1 61 00 D4 80 00 A2', 'checksum'],
    ['a corrupt humidity word', READY, '05 AA D1 60 00 D4 80 00 A3', 'checksum'],
    ['a short reply', READY, '05 AA D1', 'checksum'],
  ])('%s gives a fault and no sample', async (_, status, measurement, fault) => {
    const { clock, samples, faults } = runScripted(status, measurement);
    await clock.advance(16_500);
    expect(samples).toEqual([]);
    expect(faults.at(-1)).toContain(fault);
  });

  test.each([
    [false, ['24 16 00 00 81']],
    [true, []],
  ])(
    'start-up makes self-calibration %s, writing only a change, and persists nothing',
    async (selfCalibration, setting) => {
      const { clock, chip, written } = runEmulated({ selfCalibration });
      await clock.advance(MINUTE_MS);
      expect([...new Set(written)]).toEqual([
        '36 F6',
        '3F 86',
        '36 46',
        '23 13',
        ...setting,
        '21 B1',
        'E4 B8',
        'EC 05',
      ]);
      expect(chip.selfCalibration).toBe(selfCalibration);
    },
  );

  test('a chip that was stored with self-calibration off has it switched on when asked', async () => {
    const chip = scriptedChip(0x62, { '23 13': '00 00 81', '24 16 00 01 B0': '', '21 B1': '' });
    const { clock, written, faults } = run(new VirtualClock(), chip, { selfCalibration: true });
    await clock.advance(1000);
    expect(written).toContain('24 16 00 01 B0');
    expect(faults).toEqual([]);
  });

  test.each([
    [0x2427, 1950, '24 27 07 9E 09'],
    [0x241d, 0x07e6, '24 1D 07 E6 48'],
  ])(
    "the framing also gives the datasheet's example for command %i, which is never sent",
    (code, word, hex) => {
      expect(hexOf(withArgument(command(code, 1), word).bytes)).toBe(hex);
    },
  );

  test.each([
    ['F8 96 31 9F 07 C2 3B BE 89', 273325796834238],
    ['14 40 51', 0x1440],
    ['04 40 3F', 0x0440],
  ])('the framing also reads the serial number or variant %s', (hex, expected) => {
    const bytes = bytesOf(hex);
    const words = Array.from({ length: bytes.length / 3 }, (_, index) => wordAt(bytes, index));
    expect(words.reduce((number, word) => number * 0x10000 + word)).toBe(expected);
  });

  test('a chip that refuses its setting is read regardless, with a warning', async () => {
    const { clock, samples, faults } = runScripted(READY, MEASUREMENT);
    await clock.advance(MINUTE_MS);
    expect(samples).toHaveLength(12);
    expect(faults).toEqual([expect.stringContaining('refused its self-calibration setting')]);
  });

  test('the emulator keeps the waits and modes of the datasheet', async () => {
    const clock = new VirtualClock();
    const chip = new Scd4xEmulator(() => AIR, clock, { alreadyMeasuring: true });
    const ask = async (command: string, length: number): Promise<string> => {
      await chip.write(bytesOf(command));
      await expect(chip.read(length)).rejects.toThrow('No answer');
      await clock.advance(1);
      return hexOf(await chip.read(length));
    };
    expect(await ask('E4 B8', 3)).toBe(READY);
    expect(await ask('EC 05', 9)).toBe(MEASUREMENT);
    expect(await ask('E4 B8', 3)).toBe('80 00 A2');
    await expect(ask('EC 05', 9)).rejects.toThrow('No answer');
    await expect(chip.write(bytesOf('21 B1'))).rejects.toThrow('No answer');
    await chip.write(bytesOf('3F 86'));
    await clock.advance(499);
    await expect(chip.write(bytesOf('21 B1'))).rejects.toThrow('No answer');
    await clock.advance(1);
    await chip.write(bytesOf('21 B1'));
  });
});

describe('timing', () => {
  test('the first reading comes as soon as the chip has one, and the rest at the interval', async () => {
    const { clock, sampleTimesMs } = runEmulated({ intervalSeconds: 3600 });
    await clock.advance(2 * HOUR_MS + MINUTE_MS);
    const [firstMs = Number.NaN] = sampleTimesMs;
    expect(firstMs).toBeLessThan(6000);
    expect(sampleTimesMs).toEqual([firstMs, firstMs + HOUR_MS, firstMs + 2 * HOUR_MS]);
  });

  test('an interval shorter than the chip allows gives each measurement once', async () => {
    const { clock, samples, faults } = runEmulated({ intervalSeconds: 1 });
    await clock.advance(62_000);
    expect(samples).toEqual(Array(12).fill(SAMPLE));
    expect(faults).toEqual([]);
  });

  test('unsubscribing leaves the bus alone', async () => {
    const { clock, written, subscription } = runEmulated();
    await clock.advance(MINUTE_MS);
    subscription.unsubscribe();
    written.length = 0;
    await clock.advance(HOUR_MS);
    expect(written).toEqual([]);
  });
});

describe('failures', () => {
  test('a chip left measuring by a restart is stopped first, and starts at the first attempt', async () => {
    const { clock, chip, samples, faults } = runEmulated({}, { alreadyMeasuring: true });
    await clock.advance(6000);
    expect(samples).toEqual([SAMPLE]);
    expect(faults).toEqual([]);
    expect(chip.selfCalibration).toBe(false);
  });

  test('a chip stuck at "not ready" after a power dip is started and set up again', async () => {
    const { clock, chip, samples, faults } = runEmulated();
    await clock.advance(11_000);
    chip.powerDip();
    await clock.advance(21_000);
    expect(samples).toHaveLength(2);
    expect(faults).toEqual([expect.stringContaining('stopped measuring')]);
    await clock.advance(7000);
    expect(samples).toHaveLength(3);
    expect(chip.selfCalibration).toBe(false);
  });

  test('a moment of bad CRCs costs no restart', async () => {
    const { clock, chip, samples, faults } = runEmulated();
    await clock.advance(10_000);
    chip.fault = 'flippedBit';
    await clock.advance(2000);
    expect(samples).toHaveLength(1);
    chip.fault = undefined;
    await clock.advance(300);
    expect(samples).toHaveLength(2);
    expect(faults).toEqual([]);
  });

  test.each<[I2cFault | 'unplugged', string]>([
    ['silent', 'No answer'],
    ['unplugged', 'No answer'],
    ['hang', 'hung'],
    ['flippedBit', 'checksum'],
  ])('an hour of "%s" is reported, and readings resume afterwards', async (fault, message) => {
    const { clock, chip, samples, faults } = runEmulated();
    await clock.advance(6000);
    if (fault === 'unplugged') chip.unplug();
    else chip.fault = fault;
    await clock.advance(HOUR_MS);
    expect(samples).toHaveLength(1);
    expect(faults[0]).toContain(message);
    chip.fault = undefined;
    chip.replug();
    await clock.advance(MINUTE_MS);
    expect(samples[1]).toEqual(SAMPLE);
  });

  test('garbage never yields a wrong reading, and the driver recovers', async () => {
    // Garbage that starts like a good status gets past the first check and is read as a measurement too.
    const garbage = fc
      .tuple(fc.constantFrom('', READY), fc.uint8Array({ maxLength: 9, size: 'max' }))
      .map(([start, rest]) => ({ garbage: Uint8Array.of(...bytesOf(start), ...rest) }));
    const fault = fc.oneof(
      garbage,
      fc.constantFrom<I2cFault | undefined>('flippedBit', 'silent', 'hang', undefined),
    );
    const spells = fc.array(fc.record({ fault, durationMs: fc.nat(40_000) }), { minLength: 1 });
    await fc.assert(
      fc.asyncProperty(spells, async (spells) => {
        const { clock, chip, samples } = runEmulated();
        for (const { fault, durationMs } of spells) {
          chip.fault = fault;
          await clock.advance(durationMs);
        }
        chip.fault = undefined;
        const countBefore = samples.length;
        await clock.advance(MINUTE_MS);
        expect(samples.length).toBeGreaterThan(countBefore);
        expect(samples).toEqual(samples.map(() => SAMPLE));
      }),
      { seed: 62, numRuns: 200 },
    );
  });
});
