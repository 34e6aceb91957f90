import { ApplicationTag, ErrorClass, ErrorCode, PropertyIdentifier as Property } from '@bacnet-js/client';
import { expect, test } from 'vitest';
import { DAY_MS } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { CALM, FRESH, lively } from '../room/rig.ts';
import { OVERRIDDEN, refusal, startDevice } from './rig.ts';

const WINDOW = 'b12.window-command';
const HEAT = 'b12.heat-to-command';
const DENIED = refusal(ErrorClass.PROPERTY, ErrorCode.WRITE_ACCESS_DENIED);
const usual = () => ({ wall: lively(FRESH), roof: CALM });
const held = (values) => Array.from({ length: 16 }, (_, index) => values[index + 1] ?? null);

async function startCalm(parts) {
  const rig = await startDevice(parts);
  await rig.run(2, usual());
  return rig;
}

test('the highest priority rules, and the room runs itself once all are relinquished', async () => {
  const { bms, state } = await startCalm();
  await bms.write(WINDOW, 40, 8);
  await bms.write(WINDOW, 70, undefined);
  expect(await bms.prioritiesOf(WINDOW)).toEqual(held({ 8: 40, 16: 70 }));
  expect(await bms.read(WINDOW)).toBe(40);
  expect(state()).toMatchObject({ window: 0.4, mode: 'override' });
  expect(state().reason).toMatch(/^The building management system asks for the window 40 % open/);
  await bms.write(WINDOW, null, 8);
  expect(state().window).toBe(0.7);
  await bms.write(WINDOW, null, 16);
  expect(state().mode).toBe('auto');
  expect(await bms.read(WINDOW)).toBeCloseTo(100 * state().window);
  expect(await bms.read(WINDOW, Property.RELINQUISH_DEFAULT)).toBeCloseTo(100 * state().window);
});

test('heat, shade and boost are commanded too', async () => {
  const room = { shade: { driver: 'simulated' }, fan: { driver: 'simulated', airflowM3PerHour: 300 } };
  const { bms, state, run } = await startCalm({ room });
  await bms.write(HEAT, 24.1, 10);
  await bms.write('b12.shade-command', 80, 10);
  await bms.write('b12.boost-command', 1, 10, ApplicationTag.ENUMERATED);
  await run(6, usual());
  expect(state()).toMatchObject({ heatToC: 24.1, heating: 1, shade: 0.8, fan: 1 });
  expect(state().reason.match(/building management system/g)).toHaveLength(3);
  expect([await bms.read('b12.shade'), await bms.read('b12.fan')]).toEqual([80, 100]);
});

test("an answered write outlasts a crash, and does not run out as an occupant's does", async () => {
  const first = await startCalm({ disk: new Disk() });
  await first.bms.write(WINDOW, 40, 8);
  await first.bms.write(WINDOW, 70, 12);
  const { bms, run } = await first.crash();
  expect(await bms.prioritiesOf(WINDOW)).toEqual(held({ 8: 40, 12: 70 }));
  expect((await run(45, usual())).window).toBe(0.4);
});

test('a write that cannot be saved is answered with an error, also when repeated, and a saved one costs no more', async () => {
  const disk = new Disk();
  const { bms } = await startCalm({ disk });
  disk.fault = 'failing';
  for (let attempt = 0; attempt < 2; attempt += 1)
    await expect(bms.write(HEAT, 21, 8)).rejects.toThrow(
      refusal(ErrorClass.DEVICE, ErrorCode.OPERATIONAL_PROBLEM),
    );
  disk.fault = undefined;
  await bms.write(HEAT, 21, 8);
  const { writes } = disk;
  for (let repeat = 0; repeat < 20; repeat += 1) await bms.write(HEAT, 21, 8);
  expect(disk.writes).toBe(writes);
});

test('an occupant prevails for their time, and only a new command at 8 or above ends that', async () => {
  const { bms, state, command, run } = await startCalm();
  await bms.write(WINDOW, 40, 12);
  await command({ window: 0, minutes: 10 });
  await bms.write(WINDOW, 50, 12);
  expect([state().window, await bms.flagsOf(WINDOW)]).toEqual([0, OVERRIDDEN]);
  expect([(await run(11, usual())).window, await bms.flagsOf(WINDOW)]).toEqual([0.5, 0]);

  await command({ window: 0, heatToC: 23, minutes: 10 });
  await bms.write(WINDOW, 30, 8);
  expect(state()).toMatchObject({ window: 0.3, heatToC: 23 });
  await command({ window: 0, minutes: 10 });
  await bms.write(WINDOW, 30, 8);
  expect(state().window).toBe(0);
  expect(await command({ mode: 'auto' })).toEqual({
    heldBack: expect.stringContaining('building management'),
  });
});

test.each([
  ['wind', { wind: 15 }],
  ['rain', { rain: true }],
  ['the intruder alarm', { armed: true }],
])('%s outranks priority 1, which comes back afterwards', async (_, weather) => {
  const { bms, run } = await startCalm();
  await bms.write(WINDOW, 100, 1);
  expect(await run(2, { ...usual(), roof: { ...CALM, ...weather } })).toMatchObject({
    window: 0,
    mode: 'safety',
  });
  expect([await bms.read(WINDOW), await bms.flagsOf(WINDOW), await bms.read('b12.window')]).toEqual([
    100,
    OVERRIDDEN,
    0,
  ]);
  expect((await run(40, { ...usual(), roof: { ...CALM, armed: false } })).window).toBe(1);
});

test.each([
  ['a service lock', ({ gateway }, isOn) => gateway.lock('b12', isOn)],
  ['the fire input', ({ send }, fire) => send({ roof: { ...CALM, fire } })],
])('%s ends commands to motors and refuses new ones, so that none runs afterwards', async (_, hold) => {
  const rig = await startCalm();
  const { bms, run, switches } = rig;
  await bms.write(WINDOW, 0, 8);
  await bms.write(WINDOW, 100, 16);
  await bms.write(HEAT, 21, 16);
  await hold(rig, true);
  switches.length = 0;
  await expect(bms.write(WINDOW, 100, 1)).rejects.toThrow(DENIED);
  await bms.write(WINDOW, null, 8);
  await hold(rig, false);
  await run(5, usual());
  expect(switches).not.toContain('open on');
  expect([await bms.prioritiesOf(WINDOW), await bms.read(HEAT)]).toEqual([held({}), 21]);
});

test('a window that is held shut on a full class is taken back, and people are told', async () => {
  const { bms, run, state, alarms, lines } = await startCalm();
  await bms.write(WINDOW, 0, 1);
  let co2 = 450;
  let peakPpm = 0;
  for (let minute = 0; minute < 240; minute += 1) {
    // The BMS repeats itself. Thirty people add 40 ppm a minute, and an open window gives eight air changes an hour.
    if (minute % 10 === 0) await bms.write(WINDOW, 0, 1);
    co2 += 40 - ((co2 - 420) * (0.2 + 8 * state().window)) / 60;
    peakPpm = Math.max(peakPpm, co2);
    await run(1, { wall: { co2: Math.round(co2), temperature: 22 + (minute % 2) / 5 }, roof: CALM });
  }
  expect(peakPpm).toBeLessThan(2200);
  expect(co2).toBeLessThan(1200);
  expect(lines.join()).toContain('The air is stale. The building management system holds the window');
  expect([alarms(), await bms.flagsOf(WINDOW)]).toEqual([['bms-overruled'], OVERRIDDEN]);

  await bms.write(WINDOW, 60, 1);
  expect([alarms(), state().window, await bms.flagsOf(WINDOW)]).toEqual([[], 0.6, 0]);
});

test.each([
  ['a low temperature', HEAT, 12, { heatToC: 20, heating: 1 }],
  ['an open window', WINDOW, 100, { window: 0 }],
])('%s that leaves people cold is set aside, also after a restart', async (_, name, value, outcome) => {
  const first = await startDevice({ disk: new Disk() });
  const cold = { wall: lively({ co2: 450, temperature: 14 }), roof: CALM };
  await first.bms.write(name, value, 8);
  expect(await first.run(30, cold)).not.toMatchObject(outcome);
  expect(await first.run(25, cold)).toMatchObject(outcome);
  expect(first.alarms()).toEqual(expect.arrayContaining(['too-cold', 'bms-overruled']));
  const second = await first.crash();
  expect(await second.run(3, cold)).toMatchObject(outcome);
  expect(second.alarms()).toContain('bms-overruled');
});

test('a command to a room that is already stale gets its time, and then a wandering value does not renew it', async () => {
  const { bms, run, state, alarms } = await startDevice();
  const stale = { wall: lively({ co2: 1700, temperature: 22 }), roof: CALM };
  await run(20, stale);
  expect(alarms()).toContain('air-stale');
  await bms.write(WINDOW, 5, 8);
  expect((await run(10, stale)).mode).toBe('override');
  await bms.write(WINDOW, 6, 8);
  expect((await run(7, stale)).mode).toBe('auto');
  await bms.write(WINDOW, 7, 8);
  expect(state().mode).toBe('auto');
  await bms.write(WINDOW, 100, 8);
  expect(state()).toMatchObject({ mode: 'override', window: 1 });
});

test('a low temperature stands in a room that is not in use', async () => {
  const { bms, run, alarms } = await startDevice({
    room: { schedule: [{ days: ['tue'], from: '08:00', to: '16:00' }] },
  });
  await bms.write(HEAT, 12, 8);
  expect(await run(90, { wall: lively({ co2: 420, temperature: 14 }), roof: CALM })).toMatchObject({
    heatToC: 12,
  });
  expect(alarms()).toEqual([]);
});

test('a window is not held shut on people whose CO2 cannot be measured', async () => {
  const { bms, run, alarms, switches } = await startCalm();
  await bms.write(WINDOW, 0, 8);
  switches.length = 0;
  await run(120, { wall: { temperature: 22 }, roof: CALM });
  expect(alarms()).toEqual(expect.arrayContaining(['co2-missing', 'bms-overruled']));
  expect(switches).toContain('open on');
});

test('a BMS teaches the room nothing of what people prefer', async () => {
  const { bms, run, state, clock } = await startCalm();
  for (let day = 0; day < 4; day += 1) {
    await bms.write(HEAT, 22 + day / 2, 8);
    clock.stepWall(DAY_MS);
    await run(2, usual());
  }
  expect(state().preferences).toBeNull();
});

test('values out of range or of the wrong type, and points that take no command, are refused', async () => {
  const { bms, state } = await startCalm();
  const outOfRange = refusal(ErrorClass.PROPERTY, ErrorCode.VALUE_OUT_OF_RANGE);
  for (const value of [-1, 101, Number.NaN, Number.POSITIVE_INFINITY])
    await expect(bms.write(WINDOW, value, 8)).rejects.toThrow(outOfRange);
  await expect(bms.write(HEAT, 5, 8)).rejects.toThrow(outOfRange);
  await expect(bms.write(WINDOW, '50', 8, ApplicationTag.CHARACTER_STRING)).rejects.toThrow(
    refusal(ErrorClass.PROPERTY, ErrorCode.INVALID_DATA_TYPE),
  );
  await expect(bms.write('b12.co2', 400, 8)).rejects.toThrow(DENIED);
  expect(state().mode).toBe('auto');
});

test('nothing can be written by default', async () => {
  const { bms, state } = await startCalm({ bacnet: { writable: undefined } });
  await expect(bms.write(WINDOW, 50, 8)).rejects.toThrow(DENIED);
  expect(state().mode).toBe('auto');
});

test.each([
  ['is made read-only', (options) => ({ ...options, writable: false })],
  ['is removed', () => undefined],
])('commands end when the device %s, and do not come back with it', async (_, change) => {
  const { bms, run, options, reloadSite, restartDevice } = await startCalm();
  await bms.write(WINDOW, 50, 8);
  for (const bacnet of [change(options), options]) {
    await reloadSite({ bacnet });
    await restartDevice();
    expect((await run(1, usual())).mode).toBe('auto');
  }
  expect(await bms.prioritiesOf(WINDOW)).toEqual(held({}));
});
