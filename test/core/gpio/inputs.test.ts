import * as v from 'valibot';
import { describe, expect, test } from 'vitest';
import { read } from '../../../src/drivers/gpio/driver.ts';
import { Lines } from '../../../src/drivers/gpio/lines.ts';
import { sensorOptions } from '../../../src/drivers/options.ts';
import { DAY_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { FakeChip } from '../../support/gpio-chip.ts';
import { watch } from '../drivers/harness.ts';

const PIN = 5;
const WIND = { input: 'wind', activeLow: true, metresPerPulse: 0.5 };
const parse = (options: object) => v.parse(sensorOptions, { driver: 'gpio', pin: PIN, ...options });

function wire(options: object, firstLevel: 0 | 1 = 1) {
  const clock = new VirtualClock(0);
  const chip = new FakeChip();
  chip.setWire(PIN, firstLevel);
  const lines = new Lines({ sysfs: () => [], chardev: () => [chip] });
  const watched = watch(clock, undefined, (context) => read(parse(options), context, lines));
  /** Holds each level for its time. */
  const play = async (...steps: [level: 0 | 1, forMs: number][]) => {
    for (const [level, forMs] of steps) {
      chip.setWire(PIN, level);
      await clock.advance(forMs);
    }
  };
  return { clock, chip, play, ...watched };
}

const times = (count: number, ...steps) => Array.from({ length: count }, () => steps).flat();

describe('a contact', () => {
  test.each(['windowOpen', 'rain', 'windAlarm', 'fire', 'armed'])(
    'gives %s in either polarity',
    async (input) => {
      for (const activeLow of [true, false]) {
        const { clock, play, samples, sampleTimesMs } = wire({ input, activeLow });
        await clock.advance(100);
        await play([0, 100]);
        expect(samples).toEqual([{ [input]: activeLow ? 0 : 1 }, { [input]: activeLow ? 1 : 0 }]);
        expect(sampleTimesMs).toEqual([20, 120]);
      }
    },
  );

  test('ignores a spike, even at the moment of a repeat', async () => {
    const { play, samples } = wire({ input: 'fire', activeLow: false }, 0);
    await play([0, 4995], [1, 15], [0, 5005], [1, 15], [0, 1000]);
    expect(samples).toEqual(times(3, { fire: 0 }));
  });

  test.each([1, 60, 3600])('repeats itself well within staleSeconds of %d', async (staleSeconds) => {
    const { clock, sampleTimesMs } = wire({ input: 'rain', activeLow: true, staleSeconds });
    await clock.advance(60_000);
    const gapsMs = [...sampleTimesMs, 60_000].map((atMs, index) => atMs - (sampleTimesMs[index - 1] ?? 0));
    expect(Math.max(...gapsMs)).toBeLessThanOrEqual(Math.min(5000, staleSeconds * 500));
  });

  test('that picks up mains hum gives a fault and no reading', async () => {
    const { play, samples, faults } = wire({ input: 'fire', activeLow: false });
    await play(...times(600, [0, 10], [1, 10]));
    expect(samples).toEqual([]);
    expect(faults).toEqual([expect.stringContaining('GPIO 5 never holds a level')]);
  });

  test('recovers from a lost line, and lets it go at the end', async () => {
    const { clock, chip, samples, faults, subscription } = wire({ input: 'rain', activeLow: true });
    chip.fault = 'ENODEV';
    await clock.advance(10_000);
    expect([samples, faults[0]]).toEqual([[], 'GPIO 5: ENODEV']);
    chip.fault = undefined;
    await clock.advance(6000);
    expect(samples).toEqual([{ rain: 0 }]);
    subscription.unsubscribe();
    expect(chip.granted.size).toBe(0);
  });
});

describe('a button', () => {
  const presses = (samples) => samples.filter(({ button }) => button === 1).length;

  test('counts once for each press, however it bounces and however long it is held', async () => {
    const { play, samples } = wire({ input: 'button', activeLow: true });
    const bounce = times(4, [0, 2], [1, 2]);
    await play([1, 100], ...bounce, [0, 60_000], ...bounce, [1, 100], [0, 50], [1, 100]);
    expect(presses(samples)).toBe(2);
  });

  test('that is down at the start, or after a fault, counts only once it has been let go', async () => {
    const { clock, chip, play, samples } = wire({ input: 'button', activeLow: true }, 0);
    await clock.advance(60_000);
    chip.fault = 'ENODEV';
    await clock.advance(6000);
    chip.fault = undefined;
    await clock.advance(60_000);
    expect(presses(samples)).toBe(0);
    await play([1, 100], [0, 100]);
    expect(presses(samples)).toBe(1);
  });
});

describe('an anemometer', () => {
  const speeds = (samples) => samples.map(({ wind }) => wind);

  test('shows a three-second gust in full, and then calm', async () => {
    const { play, samples } = wire(WIND);
    await play([1, 3000], ...times(120, [0, 10], [1, 15]), [1, 3000]);
    expect(speeds(samples)).toEqual([0, 0, 0, 6.7, 13.3, 20, 13.3, 6.7, 0]);
  });

  test('counts no bounce, on closing or on opening', async () => {
    const { play, samples } = wire(WIND);
    await play(...times(30, [0, 0.25], [1, 0.25], [0, 49.5], [1, 0.25], [0, 0.25], [1, 49.5]));
    expect(speeds(samples)).toEqual([5, 5, 5]);
  });

  test('that turns faster than its debounce time is not taken for calm', async () => {
    const { play, samples } = wire({ ...WIND, metresPerPulse: 0.1, debounceMs: 5 });
    await play(...times(1000, [0, 2], [1, 2]));
    expect(speeds(samples).at(-1)).toBe(25);
  });

  test("uses the kernel's times for edges that were queued", async () => {
    const { clock, chip, samples } = wire(WIND);
    for (let edge = 0; edge < 40; edge++) chip.setWire(PIN, edge % 2, 7e9 + edge * 25);
    await clock.advance(1000);
    expect(speeds(samples)).toEqual([10]);
  });

  test('that has not turned for three days is a fault, until it turns', async () => {
    const { clock, play, samples, sampleTimesMs, faults } = wire(WIND);
    await clock.advance(3 * DAY_MS + 5000);
    expect(sampleTimesMs.at(-1)).toBe(3 * DAY_MS - 1000);
    expect(faults.at(-1)).toContain('has not turned for 3 days');
    await play([0, 10], [1, 990]);
    expect(samples.at(-1)).toEqual({ wind: 0.2 });
  });
});

test.each([
  [{ input: 'fire' }, /activeLow/],
  [{ input: 'wind', activeLow: true }, /which needs it/],
  [{ ...WIND, input: 'rain' }, /goes with "input": "wind"/],
  [{ ...WIND, debounceMs: 20 }, /5 or less for wind/],
])('%j is refused', (options, message) => {
  expect(() => parse(options)).toThrow(message);
});
