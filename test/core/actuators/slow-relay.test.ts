import { expect, test } from 'vitest';
import { virtualRelay } from '../../../src/actuators/relay.ts';
import { SlowRelay } from '../../../src/actuators/slow-relay.ts';
import { DAY_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

function rig({ last, minOnSeconds = 300 } = {}) {
  const clock = new VirtualClock(DAY_MS);
  const switches = [];
  const relay = virtualRelay((on) => switches.push([on, Math.round(clock.monotonicMs() / 1000) / 60]));
  const saved = { get: () => last, set() {}, commit: async () => {} };
  return {
    clock,
    switches,
    relay,
    heater: new SlowRelay({ relay, clock, saved, minOnSeconds, minOffSeconds: 300 }),
  };
}

test('it starts at once, and goes off when its minimum ends with no further reading', async () => {
  const { clock, heater, switches } = rig({ minOnSeconds: 600 });
  heater.drive(1);
  await clock.advance(2 * MINUTE_MS);
  heater.drive(0);
  await clock.advance(DAY_MS);
  expect(switches).toEqual([
    [true, 0],
    [false, 10],
  ]);
});

test.each([
  [0.5, [0, 7.5, 15, 22.5]],
  [0.1, [0, 5, 50, 55]],
  [0.9, [0, 45, 50, 95]],
])('a share of %d switches at minutes %j', async (share, minutes) => {
  const { clock, heater, switches } = rig();
  heater.drive(share);
  await clock.advance(100 * MINUTE_MS);
  expect(switches.slice(0, 4).map(([, minute]) => minute)).toEqual(minutes);
});

test.each([
  ['was on at the crash', { on: true, wallMs: 0 }, 5],
  ['went off two minutes ago', { on: false, wallMs: DAY_MS - 2 * MINUTE_MS }, 3],
  ['went off long ago', { on: false, wallMs: 0 }, 0],
  ['went off at what is now a future date', { on: false, wallMs: 9 * DAY_MS }, 5],
])('a relay that %s keeps its minimum off time across the restart', async (_, last, minute) => {
  const { clock, heater, switches } = rig({ last });
  heater.drive(1);
  await clock.advance(DAY_MS);
  expect(switches).toEqual([[true, minute]]);
});

test('being switched off from outside counts as a real switch', async () => {
  const { clock, heater, relay, switches } = rig();
  heater.drive(1);
  await clock.advance(MINUTE_MS);
  relay.set(false);
  heater.drive(1);
  await clock.advance(DAY_MS);
  expect(switches).toEqual([
    [true, 0],
    [false, 1],
    [true, 6],
  ]);
});

test('a failed write is a fault until a later decision gets through', () => {
  const { heater, relay } = rig();
  const { set } = relay;
  relay.set = () => {
    throw new Error('write failed');
  };
  heater.drive(1);
  expect(heater.fault).toBe('write failed');
  relay.set = set;
  heater.drive(1);
  expect([heater.fault, relay.isOn()]).toEqual([undefined, true]);
});
