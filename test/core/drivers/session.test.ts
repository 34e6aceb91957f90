import { expect, test, vi } from 'vitest';
import { emulatedPorts } from '../../../src/drivers/emulated-ports.ts';
import { type DriverSession, keepRunning } from '../../../src/drivers/session.ts';
import { HOUR_MS, sleep } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { type Watched, watch } from './harness.ts';

const forever = new Promise<never>(() => {});

function start(
  run: (session: DriverSession, clock: VirtualClock) => Promise<never>,
): Watched & { clock: VirtualClock } {
  const clock = new VirtualClock();
  return {
    clock,
    ...watch(clock, emulatedPorts(), (context) => keepRunning(context, (session) => run(session, clock))),
  };
}

test('a failing session is reported and restarted after pauses that double from 1 s to 30 s', async () => {
  const startsMs: number[] = [];
  const { clock, faults } = start(async (_, clock) => {
    startsMs.push(clock.monotonicMs());
    throw new Error('broken');
  });
  await clock.advance(100_000);
  expect(startsMs).toEqual([0, 1000, 3000, 7000, 15_000, 31_000, 61_000, 91_000]);
  expect(faults).toEqual(Array(8).fill('broken'));
});

test('a hung session is reported, released and replaced', async () => {
  const release = vi.fn();
  const { clock, faults, sampleTimesMs } = start(async (session) => {
    session.onEnd(release);
    session.emit({ co2: 500 });
    await session.sleep(HOUR_MS);
    return forever;
  });
  await clock.advance(HOUR_MS + 11_000);
  expect(faults).toEqual([expect.stringContaining('hung')]);
  expect(release).toHaveBeenCalledOnce();
  expect(sampleTimesMs).toEqual([0, HOUR_MS + 11_000]);
});

test('a stalled process is not taken for a hung session', async () => {
  const { clock, faults } = start(async (session) => {
    for (;;) await session.sleep(1000);
  });
  clock.stall(HOUR_MS);
  await clock.advance(1000);
  expect(faults).toEqual([]);
});

test('a port that opens after its session has ended is closed, and the session goes no further', async () => {
  const close = vi.fn();
  const carryOn = vi.fn(() => forever);
  const { clock, faults, subscription } = start(async (session, clock) => {
    await sleep(clock, 500);
    session.onEnd(close);
    await session.sleep(1);
    return carryOn();
  });
  subscription.unsubscribe();
  await clock.advance(HOUR_MS);
  expect(close).toHaveBeenCalledOnce();
  expect(carryOn).not.toHaveBeenCalled();
  expect(faults).toEqual([]);
});
