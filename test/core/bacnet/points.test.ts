import { EngineeringUnits, PropertyIdentifier as Property, Reliability } from '@bacnet-js/client';
import { expect, test, vi } from 'vitest';
import { numberPoints } from '../../../src/bacnet/numbering.ts';
import { pointsOf } from '../../../src/bacnet/points.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { DEVICE } from '../../support/bms.ts';
import { Disk } from '../disk.ts';
import { CALM, FRESH, lively, ROOM } from '../room/rig.ts';
import { FAULT, startDevice } from './rig.ts';

const PLAIN = { sensors: { wall: { driver: 'mqtt', topic: 'plain' } } };
const siteOf = (names, rest = {}) =>
  parseSite(
    JSON.stringify({ ...rest, rooms: Object.fromEntries(names.map((name) => [name, PLAIN])) }),
    'site',
  );
const numbersOf = ({ points }) => Object.fromEntries(points.map(({ name, instance }) => [name, instance]));

test('a reading has its unit, and is flagged before it comes and once it is stale', async () => {
  const { bms, send, run } = await startDevice();
  expect(await bms.flagsOf('b12.co2')).toBe(FAULT);
  send({ wall: { co2: 812, temperature: 20.5 } });
  expect([await bms.read('b12.co2'), await bms.read('b12.temperature')]).toEqual([812, 20.5]);
  expect(await bms.read('b12.co2', Property.UNITS)).toBe(EngineeringUnits.PARTS_PER_MILLION);
  expect(await bms.read('b12.temperature', Property.UNITS)).toBe(EngineeringUnits.DEGREES_CELSIUS);
  expect([await bms.flagsOf('b12.co2'), await bms.flagsOf('b12.humidity')]).toEqual([0, FAULT]);

  await run(180);
  expect([await bms.read('b12.temperature'), await bms.flagsOf('b12.temperature')]).toEqual([20.5, FAULT]);
  expect(await bms.read('b12.temperature', Property.RELIABILITY)).toBe(Reliability.UNRELIABLE_OTHER);
  expect(await bms.read('b12.alarm')).toBe(1);
  expect(await bms.read('b12.alarm-text')).toContain('No sensor gives usable CO2');
  expect(await bms.read('b12.mode')).not.toBe(1);
});

test('the window is given where it is while it travels, and not where it is going', async () => {
  const { bms, run, command, clock, state } = await startDevice();
  await run(3, { wall: FRESH, roof: CALM });
  await command({ window: 1 });
  await clock.advance(15_000);
  expect(state().window).toBe(1);
  expect(await bms.read('b12.window')).toBeGreaterThan(40);
  expect(await bms.read('b12.window')).toBeLessThan(55);
  await clock.advance(30_000);
  expect([await bms.read('b12.window'), await bms.read('b12.mode')]).toEqual([100, 3]);
});

test('limits, weather, the boiler, air units and each of several windows are points', async () => {
  const window = (open) => ({ ...ROOM.window, open, close: open + 1 });
  const { bms, run, command } = await startDevice({
    room: { window: undefined, windows: { low: { ...window(5), maxOpening: 0.2 }, high: window(12) } },
    site: { airUnits: { east: { driver: 'simulated', rooms: ['b12'], airflowM3PerHour: 800 } } },
  });
  expect(await bms.flagsOf('site/outdoor.rain')).toBe(FAULT);
  const messages = { wall: lively({ co2: 500, temperature: 17 }), roof: CALM };
  await run(2, messages);
  await command({ window: 0.6, boost: true });
  await run(8, messages);
  const expected = {
    'b12.co2-limit': 1000,
    'b12.heat-to': 20,
    'b12.heating': 100,
    'b12.in-use': 1,
    'b12.window': 60,
    'window/b12/low.position': 20,
    'window/b12/high.position': 60,
    'site/outdoor.temperature': 12,
    'site/outdoor.wind': 2,
    'site/outdoor.rain': 0,
    'site/boiler.demand': 1,
    'site/boiler.rooms-heating': 1,
    'air-unit/east.speed': 100,
    'air-unit/east.fault': 0,
  };
  for (const [name, value] of Object.entries(expected))
    expect([name, await bms.read(name), await bms.flagsOf(name)]).toEqual([name, value, 0]);
  await run(1, { roof: { ...CALM, wind: 14, rain: true } });
  expect([await bms.read('site/outdoor.rain'), await bms.read('site/outdoor.wind-alarm')]).toEqual([1, 1]);
});

test('numbers stay as rooms come and go, across a restart, and the revision says that the list has changed', async () => {
  const { bms, reloadSite, crash, gateway } = await startDevice({
    disk: new Disk(),
    site: { rooms: { hall: PLAIN } },
  });
  const before = await bms.discover();
  const [revision] = await bms.values(DEVICE, Property.DATABASE_REVISION);
  await reloadSite({ rooms: { art: PLAIN } });
  const between = await bms.discover();
  expect([between.has('hall.co2'), between.has('art.co2')]).toEqual([false, true]);
  expect(between.get('b12.co2')).toEqual(before.get('b12.co2'));
  expect(await bms.values(DEVICE, Property.DATABASE_REVISION)).toEqual([revision + 1]);
  await expect(bms.values(before.get('hall.co2'), Property.PRESENT_VALUE)).rejects.toThrow('Code:31');
  await gateway.store.commit();
  await crash();
  expect(await bms.discover()).toEqual(before);
});

test('among 2,000 rooms no number is given twice or changed, and none that has been retired is given again', () => {
  const names = Array.from({ length: 2000 }, (_, index) => `room ${index}`);
  const first = numberPoints(pointsOf(siteOf(names.slice(1000))), undefined);
  const second = numberPoints(pointsOf(siteOf(names.slice(0, 1000))), first.numbering);
  const all = numberPoints(pointsOf(siteOf(names)), second.numbering);
  expect(numbersOf(all)).toEqual({ ...numbersOf(first), ...numbersOf(second) });
  expect(new Set(all.points.map(({ instance }) => instance)).size).toBe(all.points.length);
  expect(all.points.every(({ instance }) => instance < 4_194_303)).toBe(true);
  // Some of these names do want the same number, or the test would prove nothing.
  expect(numbersOf(numberPoints(pointsOf(siteOf(names)), undefined))).not.toEqual(numbersOf(all));
});

test('a gateway that has lost its data gives the numbers that installations already rely on', () => {
  expect(numbersOf(numberPoints(pointsOf(siteOf(['hall', 'b12'])), undefined))['b12.co2']).toBe(4134101);
});

test('once every number is taken, a new room is left out and the others are served', () => {
  const owners = Array.from({ length: 41_942 }, (_, index) => [`old ${index}`, index + 1]);
  const { points } = numberPoints(pointsOf(siteOf(['new', 'old 0'])), { owners, revision: 1, digest: '' });
  expect(new Set(points.map(({ owner }) => owner))).toEqual(new Set(['old 0']));
});

test('no name of a room can clash with another object', () => {
  const site = siteOf(['outdoor', 'site', 'boiler', 'a', 'a.co2'], { outdoor: PLAIN });
  const names = pointsOf(site).map(({ name }) => name);
  expect(new Set(names).size).toBe(names.length);
});

test('the device is silent while its numbers cannot be read, and starts when they can', async () => {
  const disk = new Disk();
  disk.fault = 'failing';
  const { bms, lines, run } = await startDevice({ disk });
  expect(lines).toContain('BACnet is silent until the database can be read.');
  disk.fault = undefined;
  await run(2, { wall: FRESH });
  await vi.waitFor(() => expect(lines.join()).toContain('BACnet device 1201'));
  await bms.discover();
  expect(await bms.read('b12.co2')).toBe(450);
});
