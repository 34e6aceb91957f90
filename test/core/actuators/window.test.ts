import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Stagger } from '../../../src/actuators/stagger.ts';
import { Window } from '../../../src/actuators/window.ts';
import { HOUR_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

const TRAVEL_MS = 30_000;

/** A motor with end stops, which notes each run and whether both relays were ever on. */
function rig({
  saved = 0,
  physical = saved ?? 0.5,
  commit = async () => {},
  closeMs = TRAVEL_MS,
  hasCrashed = false,
  ...options
} = {}) {
  const clock = new VirtualClock();
  const motor = { position: physical, runs: [], shorted: false, broken: false, saved };
  if (saved !== null && !hasCrashed) motor.saved = { parked: saved };
  const since = {};
  const relay = (direction, other) => ({
    isOn: () => since[direction] !== undefined,
    set(on) {
      if (motor.broken === true || motor.broken === direction) throw new Error('write failed');
      const nowMs = clock.monotonicMs();
      if (on) {
        motor.shorted ||= since[other] !== undefined;
        since[direction] ??= nowMs;
      } else if (since[direction] !== undefined) {
        const travel = (nowMs - since[direction]) / (direction === 'open' ? TRAVEL_MS : closeMs);
        motor.position = Math.min(1, Math.max(0, motor.position + (direction === 'open' ? travel : -travel)));
        motor.runs.push([direction, since[direction], nowMs]);
        since[direction] = undefined;
      }
    },
  });
  const relays = { open: relay('open', 'close'), close: relay('close', 'open') };
  const cell = {
    get: () => motor.saved,
    set(value) {
      motor.saved = value;
    },
    commit,
  };
  // With a known position, it has had its first pause by time 0.
  const headStartMs = saved === null ? 0 : 1000;
  clock.stall(-headStartMs);
  const window = new Window({
    relays,
    clock,
    travelSeconds: 30,
    closeSeconds: closeMs / 1000,
    reversePauseSeconds: 1,
    dutyPercent: 100,
    rezeroHours: 24,
    stagger: new Stagger(clock),
    saved: cell,
    ...options,
  });
  clock.stall(headStartMs);
  return { clock, motor, relays, window };
}

test('it opens by time, and a full close runs into the end stop', async () => {
  const { clock, motor, window } = rig();
  for (const target of [0.5, 0, 0.5, 0]) {
    window.moveTo(target);
    await clock.advance(60_000);
    expect(motor.saved).toBe(target);
  }
  expect(motor.runs.slice(2)).toEqual([
    ['open', 120_000, 135_000],
    ['close', 180_000, 199_500],
  ]);
});

test('the first close after a start shuts a window that is wider open than was saved', async () => {
  const { clock, motor, window } = rig({ saved: 0.2, physical: 1 });
  window.moveTo(0);
  await clock.advance(60_000);
  expect(motor.position).toBe(0);
});

test('a known position needs no move at start', async () => {
  const { clock, motor, window } = rig({ saved: 0.4 });
  window.moveTo(0.4);
  await clock.advance(60_000);
  expect(motor.runs).toEqual([]);
});

test.each([
  [0, ['close']],
  [0.3, ['close', 'open']],
  [0.8, ['close', 'open']],
  [1, ['open']],
])('after a crash, the first move to %d ends there wherever the window really was', async (target, runs) => {
  for (const physical of [0, 0.6, 1]) {
    const { clock, motor, window } = rig({ saved: 0.6, physical, hasCrashed: true });
    window.moveTo(0.6);
    await clock.advance(60_000);
    window.moveTo(target);
    await clock.advance(120_000);
    expect(motor.runs.map(([direction]) => direction)).toEqual(runs);
    expect([motor.position, motor.saved]).toEqual([expect.closeTo(target), expect.closeTo(target)]);
    expect(window.isPositionUncertain).toBe(false);
  }
});

test('a run to the open end stop that is called off proves nothing', async () => {
  const { clock, motor, window } = rig({ saved: 0.2, physical: 0.7, hasCrashed: true });
  window.moveTo(1);
  await clock.advance(3000);
  window.moveTo(0.5);
  await clock.advance(120_000);
  expect(motor.position).toBeCloseTo(0.5);
});

test('a position is parked only between an orderly end and the next start, and never while in doubt', () => {
  const orderly = rig({ saved: 0.4 });
  expect(orderly.motor.saved).toBe(0.4);
  orderly.window.close();
  expect(orderly.motor.saved).toEqual({ parked: 0.4 });

  const crashed = rig({ saved: 0.4, hasCrashed: true });
  crashed.window.close();
  expect(crashed.motor.saved).toBe(0.4);
});

test('after a crash in mid-travel it closes fully before it opens', async () => {
  const before = rig();
  before.window.moveTo(1);
  await before.clock.advance(10_000);
  expect(before.motor.saved).toBeNull();

  const { clock, motor, window } = rig({ saved: null, physical: 1 });
  window.moveTo(0.2);
  await clock.advance(60_000);
  expect(motor.runs).toEqual([
    ['close', 1000, 35_500],
    ['open', 36_500, 42_500],
  ]);
  expect(motor.position).toBeCloseTo(0.2);
});

test('a new target in the same direction does not click the relay', async () => {
  const { clock, motor, window } = rig();
  window.moveTo(0.3);
  await clock.advance(5000);
  window.moveTo(0.6);
  await clock.advance(60_000);
  expect(motor.runs).toEqual([['open', 0, 18_000]]);
});

test('a hung disk delays an opening by one second, and a closing not at all', async () => {
  const { clock, motor, relays, window } = rig({ commit: () => new Promise(() => {}) });
  window.moveTo(0.1);
  await clock.advance(10_000);
  expect(motor.runs).toEqual([['open', 1000, 4000]]);
  window.moveTo(0);
  expect(relays.close.isOn()).toBe(true);
});

test('an opening that is taken back before it begins never runs', async () => {
  const { clock, motor, window } = rig();
  window.moveTo(1);
  window.moveTo(0);
  await clock.advance(60_000);
  expect(motor).toMatchObject({ runs: [], saved: 0 });
});

test('steps of the wall clock during travel change nothing', async () => {
  const { clock, motor, window } = rig();
  window.moveTo(1);
  await clock.advance(5000);
  clock.stepWall(3 * HOUR_MS);
  await clock.advance(5000);
  clock.stepWall(-HOUR_MS);
  await clock.advance(60_000);
  expect(motor.runs).toEqual([['open', 0, 30_000]]);
});

test('releasing stops the motor at once, and nothing moves until the next command', async () => {
  const { clock, motor, window } = rig();
  window.moveTo(1);
  await clock.advance(3000);
  window.release();
  await clock.advance(HOUR_MS);
  expect(motor).toMatchObject({ runs: [['open', 0, 3000]], saved: null });
});

test('a run that something else switched off is done again from shut', async () => {
  const { clock, motor, relays, window } = rig();
  window.moveTo(0.5);
  await clock.advance(3000);
  relays.open.set(false);
  await clock.advance(120_000);
  expect(motor.runs.map(([direction]) => direction)).toEqual(['open', 'close', 'open']);
  expect(motor.position).toBeCloseTo(0.5);
});

test('an output that never reads back on rests the motor ever longer', async () => {
  const { clock, motor, relays, window } = rig();
  relays.open.isOn = () => false;
  window.moveTo(1);
  await clock.advance(4 * HOUR_MS);
  const runningMs = motor.runs.reduce((sum, [, startMs, endMs]) => sum + endMs - startMs, 0);
  expect(runningMs / (4 * HOUR_MS)).toBeLessThan(0.1);
  expect(window.fault).toBe('its open relay did not stay on');
});

test('while one relay cannot be switched off, the other is never switched on', async () => {
  const { clock, motor, relays, window } = rig();
  window.moveTo(1);
  await clock.advance(3000);
  motor.broken = 'open';
  window.moveTo(0);
  await clock.advance(60_000);
  expect([window.fault, relays.close.isOn()]).toEqual(['write failed', false]);
  motor.broken = false;
  await clock.advance(60_000);
  expect([window.fault, motor.position, motor.shorted]).toEqual([undefined, 0, false]);
});

test('any commands keep the interlock, the pause and the run limit, and end where asked', async () => {
  const step = fc.record({
    target: fc.oneof(
      fc.constantFrom(0, 1, 'release', 'break'),
      fc.integer({ min: 2, max: 99 }).map((n) => n / 100),
    ),
    waitMs: fc.constantFrom(0, 100, 900, 2000, 9000, 31_000),
  });
  const property = fc.asyncProperty(
    fc.array(step, { maxLength: 25 }),
    fc.constantFrom(0, 0.4, 1),
    async (steps, last) => {
      const { clock, motor, window } = rig();
      for (const { target, waitMs } of steps) {
        if (target === 'release') window.release();
        else if (target === 'break') {
          motor.broken = true;
          window.moveTo(0.77);
          motor.broken = false;
        } else window.moveTo(target);
        await clock.advance(waitMs);
      }
      window.moveTo(last);
      await clock.advance(120_000);

      expect(motor.shorted).toBe(false);
      expect(Math.abs(motor.position - last)).toBeLessThanOrEqual(0.011);
      const retryMs = steps.some(({ target }) => target === 'break') ? 5000 : 0;
      for (const [index, [, startMs, endMs]] of motor.runs.entries()) {
        expect(endMs - startMs).toBeLessThanOrEqual(1.15 * TRAVEL_MS + retryMs + 1);
        if (index > 0) expect(startMs - motor.runs[index - 1][2]).toBeGreaterThanOrEqual(999.999);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('a window that closes faster than it opens is reckoned by each speed', async () => {
  const { clock, motor, window } = rig({ closeMs: 20_000 });
  for (const target of [0.8, 0.3]) {
    window.moveTo(target);
    await clock.advance(60_000);
    expect(motor.position).toBeCloseTo(target);
  }
});

test('no series of commands runs the motor past its duty, and the last is still obeyed', async () => {
  const commands = fc.array(
    fc.tuple(fc.constantFrom(0, 0, 0.005, 0.3, 1), fc.integer({ min: 100, max: 40_000 })),
    {
      minLength: 60,
      maxLength: 200,
    },
  );
  await fc.assert(
    fc.asyncProperty(commands, async (steps) => {
      const { clock, motor, window } = rig({ dutyPercent: 30 });
      for (const [target, pauseMs] of steps) {
        window.moveTo(target);
        await clock.advance(pauseMs);
      }
      window.moveTo(0.6);
      await clock.advance(HOUR_MS);
      for (const [, fromMs] of motor.runs) {
        const overlaps = motor.runs.map(
          ([, startMs, endMs]) => Math.min(endMs, fromMs + 600_000) - Math.max(startMs, fromMs),
        );
        expect(overlaps.filter((ms) => ms > 0).reduce((sum, ms) => sum + ms, 0)).toBeLessThanOrEqual(180_001);
      }
      // Moves of under 1 % are not made.
      expect(Math.abs(motor.position - 0.6)).toBeLessThan(0.0101);
    }),
    { seed: 4, numRuns: 60 },
  );
});

test('a hot motor waits to open, but never to shut', async () => {
  const { clock, motor, window } = rig({ dutyPercent: 10 });
  window.moveTo(1);
  await clock.advance(40_000);
  window.moveTo(0);
  await clock.advance(40_000);
  window.moveTo(1);
  await clock.advance(HOUR_MS);
  expect(motor.runs).toEqual([
    ['open', 0, 30_000],
    ['close', 40_000, 74_500],
    ['open', 674_500, 704_500],
  ]);
});

test('a window that has been open for a day sheds its drift on its next move, and not before', async () => {
  const { clock, motor, window } = rig({ isSavedPositionExact: true });
  window.moveTo(0.5);
  await clock.advance(23 * HOUR_MS);
  window.moveTo(0.6);
  await clock.advance(5 * HOUR_MS);
  expect(motor.runs.map(([direction]) => direction)).toEqual(['open', 'open']);
  motor.position = 0.75;
  for (const target of [0.4, 0.5]) {
    window.moveTo(target);
    await clock.advance(HOUR_MS);
  }
  expect(motor.runs.slice(2).map(([direction]) => direction)).toEqual(['close', 'open', 'open']);
  expect(motor.position).toBeCloseTo(0.5);
});
