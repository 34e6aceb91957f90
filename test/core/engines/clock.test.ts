import { IANAZone } from 'luxon';
import { expect, test } from 'vitest';
import { every, HOUR_MS, MINUTE_MS, sleep } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { Zone } from '../../../src/time/zone.ts';

test('timers fire by due time, then in the order set, and a cancelled one does not', async () => {
  const clock = new VirtualClock();
  const fired = [];
  clock.after(20, () => fired.push('late'));
  clock.after(10, () => fired.push('first'));
  clock.after(10, () => fired.push('cancelled')).cancel();
  clock.after(10, () => fired.push('second'));
  await clock.advance(20);
  expect(fired).toEqual(['first', 'second', 'late']);
});

test('a chain of promises runs before time moves on', async () => {
  const clock = new VirtualClock();
  const times = [];
  void (async () => {
    for (let round = 0; round < 3; round += 1) {
      for (let hop = 0; hop < 50; hop += 1) await undefined;
      await sleep(clock, 5);
      times.push(clock.monotonicMs());
    }
  })();
  await clock.advance(100);
  expect(times).toEqual([5, 10, 15]);
});

test('a period keeps its phase after a stall, and skips what it missed', async () => {
  const clock = new VirtualClock();
  const times = [];
  every(clock, 10, () => times.push(clock.monotonicMs()));
  clock.stall(35);
  await clock.advance(15);
  expect(times).toEqual([35, 40, 50]);
});

test.each([
  ['Europe/Paris', '2027-03-28T00:59Z', 1],
  ['Europe/Paris', '2027-03-28T01:00Z', 2],
  ['America/Denver', '2027-01-01T00:00Z', -7],
  ['Asia/Kathmandu', '2027-01-01T00:00Z', 5.75],
  ['UTC', '2027-01-01T00:00Z', 0],
])('%s at %s is %d hours from UTC', (name, time, hours) => {
  const zone = new Zone(name);
  const wallMs = Date.parse(time);
  expect(zone.localMs(wallMs) - wallMs).toBe(hours * HOUR_MS);
  expect(zone.wallMs(zone.localMs(wallMs))).toBe(wallMs);
});

test.each([
  ['Europe/Paris', '2027-03-26'],
  ['Australia/Lord_Howe', '2027-04-02'],
  ['Asia/Gaza', '2027-03-25'],
  ['America/Santiago', '2027-09-03'],
])('%s, asked all through a change of its clocks, agrees with another library', (name, day) => {
  const zone = new Zone(name);
  const times = Array.from({ length: 4 * 24 * 2 }, (_, step) => Date.parse(day) + (step * HOUR_MS) / 2);
  const offsets = times.map((wallMs) => zone.localMs(wallMs) - wallMs);
  expect(offsets).toEqual(times.map((wallMs) => IANAZone.create(name).offset(wallMs) * MINUTE_MS));
  expect(new Set(offsets).size).toBe(2);
});

test('timers of one moment fire in the order they were set, whatever is set or cancelled between them', async () => {
  const clock = new VirtualClock();
  const fired = [];
  const set = (delayMs, name) => clock.after(delayMs, () => fired.push(name));
  set(10, 'a');
  set(10, 'cancelled').cancel();
  clock.after(10, () => set(0, 'd'));
  set(5, 'early');
  set(10, 'b');
  set(10, 'c');
  await clock.advance(10);
  set(0, 'e');
  await clock.advance(0);
  expect(fired).toEqual(['early', 'a', 'b', 'c', 'd', 'e']);
});
