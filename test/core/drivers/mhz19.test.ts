import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { Mhz19Emulator, type Mhz19Fault } from '../../../src/drivers/mhz19/emulator.ts';
import type { Mhz19Options } from '../../../src/drivers/mhz19/options.ts';
import { encodeFrame } from '../../../src/drivers/mhz19/protocol.ts';
import { HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { BankRig } from './bank-rig.ts';
import { bytesOf, hexOf, type Watched } from './harness.ts';

const ENTRY = { driver: 'mhz19', path: '/dev/serial0' };
const ASK_SETTING = 'FF 01 7D 00 00 00 00 00 82';
const SETTING_OFF = 'FF 01 79 00 00 00 00 00 86';
const READ = 'FF 01 86 00 00 00 00 00 79';
const REPLY_544 = 'FF 86 02 20 00 00 00 00 58';
const BOOTING = 'FF 86 01 9A 3D 01 3A 98 CF';
const WARM_UP_MS = 3 * MINUTE_MS;

interface Running extends Watched {
  clock: VirtualClock;
  chip: Mhz19Emulator;
}

/** Runs the driver on a sensor in air of 544 ppm, whose warm-up is as long as the driver is told. */
async function run(settings: Partial<Mhz19Options> = {}): Promise<Running> {
  const rig = new BankRig();
  rig.air.co2Ppm = 544;
  const chip = rig.plug(Mhz19Emulator, { warmUpMs: (settings.warmUpSeconds ?? 180) * 1000 });
  return { clock: rig.clock, chip, ...(await rig.open({ ...ENTRY, ...settings })) };
}

async function runWarm(): Promise<Running> {
  const running = await run();
  await running.clock.advance(WARM_UP_MS + 1000);
  expect(running.samples.splice(0)).toEqual([{ co2: 544 }]);
  return running;
}

describe('bytes on the wire', () => {
  test.each([
    ['the example in the manual', REPLY_544, [544]],
    ['a capture from the field', 'FF 86 0D E5 3D 40 42 CF FA', [3557]],
    ['a reply with a temperature', 'FF 86 01 8B 3E 00 00 00 B0', [395]],
    ['a start byte inside the data', 'FF 86 02 FF 3F 00 00 00 3A', [767]],
    ['a checksum that wraps to zero', 'FF 86 01 3A 3F 00 00 00 00', [314]],
    ['0 ppm, which is for the room to judge', 'FF 86 00 00 00 00 00 00 7A', [0]],
    ['a false start ahead of the reply', `FF 86 ${REPLY_544}`, [544]],
    ['a false start that happens to pass the checksum', `FF 86 D3 ${REPLY_544}`, [544]],
    ['full scale, which is high air and no fault', 'FF 86 13 88 00 00 00 00 DF', [5000]],
    ['the boot marker', BOOTING, []],
    ['a bad checksum', 'FF 86 02 20 00 00 00 00 59', []],
    ['a reply cut short', 'FF 86 01 3A 3F 00 00 00', []],
    ['an echo of the request', READ, []],
  ])('%s', async (_, reply, expectedPpm) => {
    const { clock, chip, samples } = await run({ warmUpSeconds: 0 });
    chip.fault = { garbage: bytesOf(reply) };
    await clock.advance(2000);
    expect(samples).toEqual(expectedPpm.map((co2) => ({ co2 })));
  });

  test.each([
    [false, SETTING_OFF],
    [true, 'FF 01 79 A0 00 00 00 00 E6'],
  ])('self-calibration %s is checked every 12 hours, and written only if it differs', async (on, setting) => {
    const { clock, chip } = await run({ selfCalibration: on, warmUpSeconds: 0, intervalSeconds: 3600 });
    const received = vi.spyOn(chip, 'respondTo');
    chip.selfCalibration = !on;
    await clock.advance(13 * HOUR_MS);
    chip.selfCalibration = !on;
    await clock.advance(11.5 * HOUR_MS);
    const halfDay = [...Array(12).fill(READ), ASK_SETTING];
    const sent = received.mock.calls.map(([bytes]) => hexOf(bytes));
    expect(sent).toEqual([READ, ASK_SETTING, setting, ...halfDay, ...halfDay, setting]);
    expect(chip.selfCalibration).toBe(on);
  });

  test('a model that neither tells nor acknowledges its setting is sent it regardless', async () => {
    const { clock, chip, samples, faults } = await run({ warmUpSeconds: 0 });
    const received = vi
      .spyOn(chip, 'respondTo')
      .mockImplementation((bytes) => bytesOf(hexOf(bytes) === READ ? REPLY_544 : ''));
    await clock.advance(6000);
    expect(received.mock.calls.map(([bytes]) => hexOf(bytes))).toEqual([
      READ,
      ASK_SETTING,
      SETTING_OFF,
      READ,
    ]);
    expect(samples).toHaveLength(2);
    expect(faults).toEqual([]);
  });

  test.each(['FF 01 88 07 D0 00 00 00 A0', 'FF 01 99 00 00 00 07 D0 8F', 'FF 01 99 00 00 00 13 88 CB'])(
    'the checksum also gives %s, for span and range, which are never sent',
    (frame) => {
      expect(hexOf(encodeFrame(...bytesOf(frame).subarray(1, 8)))).toBe(frame);
    },
  );

  test('a reply may arrive in pieces, and a stale one is not taken for it', async () => {
    const rig = new BankRig();
    const pieces = ['FF 86 0D E5 3D 40 42 CF FA', '', 'FF', '86 02 20 00', '00 00 00 58'];
    const link = { write() {}, close() {}, takeInput: () => bytesOf(pieces.shift() ?? '') };
    rig.chips.push({ open: () => link });
    const { samples } = await rig.open({ ...ENTRY, warmUpSeconds: 0 });
    await rig.clock.advance(1000);
    expect(samples).toEqual([{ co2: 544 }]);
  });

  test('the emulator answers as the manual says, with 410 ppm until it is warm', async () => {
    const clock = new VirtualClock();
    const chip = new Mhz19Emulator(() => ({ co2Ppm: 395, temperatureC: 22, humidityPercent: 40 }), clock);
    const ask = (request: string): string => hexOf(chip.respondTo(bytesOf(request)));
    expect(ask(READ)).toBe('FF 86 01 9A 3E 00 00 00 A1');
    await clock.advance(WARM_UP_MS);
    expect(ask('FF 01 86 00 00 00 00 00 78')).toBe('');
    expect(ask('00 FF 01 86')).toBe('');
    expect(ask('00 00 00 00 00 79')).toBe('FF 86 01 8B 3E 00 00 00 B0');
  });
});

describe('warm-up', () => {
  test.each([0, 180])(
    'the first reading comes right after %i s, however long the interval',
    async (seconds) => {
      const { clock, samples, sampleTimesMs } = await run({ warmUpSeconds: seconds, intervalSeconds: 3600 });
      await clock.advance(HOUR_MS + 10 * MINUTE_MS);
      expect(samples).toEqual([{ co2: 544 }, { co2: 544 }]);
      expect(sampleTimesMs).toEqual([seconds * 1000 + 50, seconds * 1000 + 50 + HOUR_MS]);
    },
  );

  test.each<[string, Mhz19Fault, string[]]>([
    ['silence', 'silent', ['No answer from the MH-Z19']],
    ['a line that carries only noise', { garbage: bytesOf('42 4D 00 FF') }, ['not from an MH-Z19']],
    ['the boot marker', { garbage: bytesOf(BOOTING) }, []],
  ])('applies again after %s, as does the setting', async (_, fault, messages) => {
    const { clock, chip, samples, faults } = await runWarm();
    chip.fault = fault;
    chip.powerDip();
    await clock.advance(16_000);
    chip.fault = undefined;
    await clock.advance(WARM_UP_MS + MINUTE_MS);
    expect(faults.slice(0, 1)).toEqual(messages.map((message) => expect.stringContaining(message)));
    expect(new Set(samples.map(({ co2 }) => co2))).toEqual(new Set([544]));
    expect(chip.selfCalibration).toBe(false);
  });

  test('does not apply again after bad checksums, which are reported once', async () => {
    const { clock, chip, samples, faults } = await runWarm();
    chip.fault = 'badChecksum';
    await clock.advance(HOUR_MS);
    chip.fault = undefined;
    await clock.advance(5000);
    expect(samples).toEqual([{ co2: 544 }]);
    expect(faults).toEqual([expect.stringContaining('fail their checksum')]);
  });
});

describe('failures', () => {
  test('a stray byte does not shift the replies that follow', async () => {
    const { clock, chip, samples, faults } = await runWarm();
    chip.fault = { strayBytes: bytesOf('00') };
    await clock.advance(5000);
    chip.fault = undefined;
    await clock.advance(10_000);
    expect(samples).toEqual(Array(3).fill({ co2: 544 }));
    expect(faults).toEqual([]);
  });

  test('an adapter pulled in mid-request and replugged after 30 s is reopened and warmed up', async () => {
    const { clock, chip, samples, faults } = await runWarm();
    await clock.advance(4020);
    chip.unplug();
    await clock.advance(30_000);
    expect(faults[0]).toContain('Lost the serial port');
    chip.replug();
    await clock.advance(WARM_UP_MS);
    expect(samples).toEqual([]);
    await clock.advance(5000);
    expect(samples).toEqual([{ co2: 544 }]);
  });

  test('unsubscribing closes the port', async () => {
    const { chip, subscription } = await runWarm();
    expect(() => chip.open()).toThrow('in use');
    subscription.unsubscribe();
    expect(() => chip.open()).not.toThrow();
  });

  test('garbage never yields a wrong reading, and the driver recovers', async () => {
    // Rich in false starts. Garbage that is itself a whole valid frame is beyond any driver, so a run that
    // replaces the reply is kept shorter than one.
    const piece = fc.oneof(fc.constant([0xff, 0x86]), fc.tuple(fc.nat(0xff)));
    const bytes = fc.array(piece, { maxLength: 20 }).map((pieces) => Uint8Array.from(pieces.flat()));
    const fault = fc.oneof(
      bytes.map((strayBytes) => ({ strayBytes })),
      bytes.map((garbage) => ({ garbage: garbage.subarray(0, 8) })),
      fc.constantFrom<Mhz19Fault>('badChecksum', 'silent'),
    );
    const spells = fc.array(fc.record({ fault, durationMs: fc.nat(40_000) }), { minLength: 1 });
    await fc.assert(
      fc.asyncProperty(spells, async (spells) => {
        const { clock, chip, samples } = await run({ warmUpSeconds: 10 });
        for (const { fault, durationMs } of spells) {
          chip.fault = fault;
          await clock.advance(durationMs);
        }
        chip.fault = undefined;
        const countBefore = samples.length;
        await clock.advance(MINUTE_MS);
        expect(samples.length).toBeGreaterThan(countBefore);
        expect(samples).toEqual(samples.map(() => ({ co2: 544 })));
      }),
      { seed: 19, numRuns: 300 },
    );
  });
});
