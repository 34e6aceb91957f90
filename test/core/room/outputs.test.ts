import { expect, test } from 'vitest';
import { inverted, virtualRelay } from '../../../src/actuators/relay.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { CALM, FRESH, input, OUTDOOR, ROOM, STUFFY, startGateway } from './rig.ts';

const motor = (open, close, more = {}) => ({ ...ROOM.window, open, close, ...more });
const SINGLE = { driver: 'gpio-single', pin: 17, activeLow: true };
const site = { outdoor: OUTDOOR };

async function settled(options) {
  const rig = await startGateway(options);
  await rig.run(2, { wall: FRESH, ...(options.site && { roof: CALM }) });
  rig.timeline.length = 0;
  return rig;
}

test('several windows start a second apart, and each keeps to its own widest opening', async () => {
  const windows = {
    a: motor(5, 6),
    b: motor(7, 8, { maxOpening: 0.5 }),
    c: motor(9, 10, { travelSeconds: 10 }),
  };
  const { command, clock, timeline, send } = await settled({ room: { window: undefined, windows }, site });
  await command({ window: 1 });
  await clock.advance(MINUTE_MS);
  expect(timeline.splice(0)).toEqual([
    [120, 'b12 a open', 1],
    [121, 'b12 b open', 1],
    [122, 'b12 c open', 1],
    [132, 'b12 c open', 0],
    [136, 'b12 b open', 0],
    [150, 'b12 a open', 0],
  ]);
  send({ roof: { ...CALM, rain: true } });
  await clock.advance(3000);
  expect(timeline).toEqual([
    [180, 'b12 a close', 1],
    [181, 'b12 b close', 1],
    [182, 'b12 c close', 1],
  ]);
});

test('a single-relay window is only ever planned shut or fully open', async () => {
  const { run, relays, cycles, command, state } = await settled({ room: { window: SINGLE } });
  for (const co2 of [900, 1000, 1100, 1400, 1800]) await run(8, { wall: { co2, temperature: 21 } });
  expect(relays.open.isOn()).toBe(true);
  await run(90, { wall: { ...FRESH, temperature: 19 } });
  expect(relays.open.isOn()).toBe(false);
  await run(120);
  expect(new Set(cycles.map(({ state }) => state.window))).toEqual(new Set([0, 1]));
  await command({ window: 0.3 });
  expect(state().window).toBe(1);
});

test('a single-relay window shuts for a cap that it cannot keep, and holds under a lock', async () => {
  const { gateway, run, relays, command } = await settled({ room: { window: SINGLE }, site });
  await command({ window: 1, minutes: 600 });
  await gateway.lock('b12', true);
  await run(2, { roof: { ...CALM, rain: true } });
  expect(relays.open.isOn()).toBe(true);
  await gateway.lock('b12', false);
  await command({ window: 1, minutes: 600 });
  expect(relays.open.isOn()).toBe(false);
  await run(20, { roof: CALM });
  expect(relays.open.isOn()).toBe(true);
  expect(await run(20)).toMatchObject({
    window: 0,
    reason: expect.stringContaining('weather sensor is silent'),
  });
  expect(relays.open.isOn()).toBe(false);
});

test('a single-relay window rests as its duty demands', async () => {
  const { command, clock, timeline } = await settled({ room: { window: { ...SINGLE, dutyPercent: 10 } } });
  for (const window of [1, 0, 1]) {
    await command({ window });
    await clock.advance(40_000);
  }
  await clock.advance(12 * MINUTE_MS);
  expect(timeline.filter(([, output]) => output.includes('window')).map(([seconds]) => seconds)).toEqual([
    120, 160, 790,
  ]);
});

test('a cover is told each position once, and is stopped by the fire input', async () => {
  const window = { driver: 'mqtt-cover', preset: 'zigbee2mqtt', topic: 'zigbee2mqtt/window' };
  const { command, run, timeline } = await settled({ room: { window, heating: undefined }, site });
  await command({ window: 0.4 });
  await run(3, { roof: CALM });
  await run(3, { roof: { fire: true } });
  await run(1, { roof: { fire: false } });
  expect(timeline.map(([, , level]) => level)).toEqual([0.4, 'stop', 0]);
});

test('a 0–10 V fan runs at part speed where that is enough', async () => {
  const fan = { driver: 'gp8403', airflowM3PerHour: 2000 };
  const { run, timeline, cycles } = await settled({ room: { window: undefined, fan } });
  let co2 = 450;
  for (let minute = 0; minute < 180; minute += 1) {
    const speed = timeline.findLast(([, output]) => output === 'b12 fan')?.[2] ?? 0;
    co2 += (2400 - ((speed * 2000) / 150 + 0.2) * (co2 - 420)) / 60;
    await run(1, { wall: { co2: Math.round(co2), temperature: 21 + minute / 1000 } });
  }
  const late = cycles.slice(-90).map(({ state }) => state);
  expect(Math.max(...late.map((state) => state.co2))).toBeLessThan(1050);
  expect(Math.max(...late.map((state) => state.fan))).toBeLessThan(1);
  expect(late.find((state) => state.fan > 0).reason).toMatch(/the fan is at \d+ %/);
});

test('a valve that is normally open is powered to stop the heat, and is left without power', async () => {
  const coil = virtualRelay();
  const valve = inverted(coil);
  valve.set(true);
  expect([valve.isOn(), coil.isOn()]).toEqual([true, false]);
  valve.set(false);
  expect([valve.isOn(), coil.isOn()]).toEqual([false, true]);
  await valve.close();
  expect(coil.isOn()).toBe(false);
});

test.each([
  ['three lamps', { amber: 6 }, ['green', 'amber', 'amber', 'red', 'green', '']],
  ['an RGB lamp', { blue: 6 }, ['green', 'red green', 'red green', 'red', 'green', 'blue']],
])('%s follow the air, and never show green without a reading', async (_, third, expected) => {
  const indicator = { driver: 'gpio', red: 5, green: 7, activeLow: false, ...third };
  const { run, relays, command } = await startGateway({ room: { indicator } });
  const lit = () => ['red', 'amber', 'green', 'blue'].filter((lamp) => relays[lamp]?.isOn()).join(' ');
  const seen = [];
  for (const co2 of [900, 1100, 980, 1600, 900, undefined]) {
    await run(co2 ? 2 : 20, { wall: { co2, temperature: 21 } });
    seen.push(lit());
  }
  expect(seen).toEqual(expected);
  await run(1, { wall: STUFFY });
  await command({ quiet: true });
  expect(lit()).toBe('');
});

test('the button reverses the window for half an hour, and a press under a lock is dropped', async () => {
  const room = { sensors: { ...ROOM.sensors, button: input('button') } };
  const { gateway, send, run } = await settled({ room });
  expect(send({ button: 1 })).toMatchObject({ window: 1, mode: 'override' });
  expect(send({ button: 1 })).toMatchObject({ window: 0, mode: 'override' });
  expect(await run(31, { wall: FRESH })).toMatchObject({ mode: 'auto' });
  await gateway.lock('b12', true);
  send({ button: 1 });
  await gateway.lock('b12', false);
  expect(await run(1, { wall: FRESH })).toMatchObject({ window: 0, mode: 'auto' });
});

test('a wind alarm contact shuts the window at once, and holds like wind', async () => {
  const outdoor = { sensors: { mast: input('windAlarm') } };
  const { send, run, command } = await startGateway({ site: { outdoor } });
  await command({ window: 1, minutes: 120 });
  expect(send({ windAlarm: 1 })).toMatchObject({ window: 0, mode: 'safety' });
  expect(await run(9, { windAlarm: 0 })).toMatchObject({ window: 0 });
  expect(await run(2, { windAlarm: 0 })).toMatchObject({ window: 1 });
});

test('a rain input that has never been read limits the opening, until it is', async () => {
  const outdoor = { sensors: { roof: { ...input('rain'), staleSeconds: 60 } } };
  const { run, command } = await startGateway({ site: { outdoor } });
  await command({ window: 1 });
  expect(await run(3)).toMatchObject({ window: 0.2, mode: 'safety' });
  expect(await run(1, { rain: 0 })).toMatchObject({ window: 1 });
});
