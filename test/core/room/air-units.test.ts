import { expect, test } from 'vitest';
import { virtualLevel } from '../../../src/actuators/level-output.ts';
import { virtualRelay } from '../../../src/actuators/relay.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { AirUnit } from '../../../src/plant/air-unit.ts';
import { pinMapOf } from '../../../src/safe-state/site-pins.ts';
import { Cosim } from '../../../src/simulation/cosim.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { FRESH, input, lively, ROOM, STUFFY, startGateway } from './rig.ts';

const UNIT = {
  driver: 'gp8403',
  rooms: ['b12', 'b13'],
  airflowM3PerHour: 900,
  heatRecovery: 0.8,
  bypass: { driver: 'gpio', pin: 23, activeLow: true },
  boost: { driver: 'gpio', pin: 24, activeLow: true },
};
const B13 = { sensors: { desk: { driver: 'mqtt', topic: 'desk' }, panel: input('fire') } };
const setUp = (unit = {}, b13 = {}) => ({
  room: { window: undefined },
  site: { airUnits: { east: { ...UNIT, ...unit } }, rooms: { b13: { ...B13, ...b13 } } },
});
const air = (wall, desk) => ({ wall: lively(wall), desk: lively(desk), fire: 0 });
const unitOf = ({ gateway }) => gateway.plant.airUnits.get('east');
const levelsOf = ({ timeline }, role) =>
  timeline
    .filter(([, output]) => output === `east ${role}`)
    .map(([, , level]) => level)
    .filter((level, index, all) => level !== all[index - 1]);

test.each([
  [{ rooms: ['b12', 'b14'] }, /rooms\[1\] names no room. Did you mean "b1[23]"/],
  [{ rooms: ['b12', 'b12'] }, /rooms\[1\] is in the list twice/],
  [{ rooms: [] }, /needs at least one room/],
  [{ shares: { b12: 0.7, b13: 0.7 } }, /shares must add up to 1 at most/],
  [{ shares: { b12: 1 } }, /leaves no air for room b13/],
  [{ rooms: ['b12'], shares: { b13: 0.5 } }, /shares.b13 is not among the unit's "rooms"/],
  [{ airflowM3PerHour: undefined }, /airflowM3PerHour is missing/],
  [{ bypas: true }, /bypas is not a known key. Did you mean "bypass"/],
  [{ bypass: { driver: 'gpio', pin: 22, activeLow: true } }, /needs .*22.*airUnits.east.bypass/],
  [{ driver: 'mqtt-fan', topic: 'unit', fullValue: 0 }, /fullValue must be above offValue/],
])('a unit with %j is refused', (unit, message) => {
  const site = { airUnits: { east: { ...UNIT, ...unit } }, rooms: { b12: ROOM, b13: B13 } };
  expect(() => parseSite(JSON.stringify(site), 'site')).toThrow(message);
});

test('a room has one unit at most', () => {
  const unit = { driver: 'simulated', rooms: ['b12'] };
  const site = { airUnits: { east: unit, west: unit }, rooms: { b12: ROOM } };
  expect(() => parseSite(JSON.stringify(site), 'site')).toThrow('is served by air unit east already');
});

test('the law sees a room’s share of the unit and its own fan as one', async () => {
  const fan = { driver: 'simulated', airflowM3PerHour: 300 };
  const { gateway } = await startGateway(setUp({ shares: { b12: 2 / 3 }, minSpeed: 0.4 }, { fan }));
  expect(gateway.room('b12').settings.fan).toEqual({
    airPerHour: 4,
    heatRecovery: 0.8,
    ratedRecovery: 0.8,
    minSpeed: 0.4,
    steps: 20,
    hasBypass: true,
  });
  expect(gateway.room('b13').settings.fan.airPerHour).toBeCloseTo(4);
  expect(gateway.room('b13').settings.fan.heatRecovery).toBeCloseTo(0.4);
});

test('it runs for its stuffiest room, tells the others so, and stops when none needs it', async () => {
  const rig = await startGateway(setUp());
  await rig.run(10, air(FRESH, STUFFY));
  expect(rig.gateway.states.b13.fan).toBe(1);
  expect(rig.state()).toMatchObject({ fan: 0, airUnit: 1, bypass: false });
  expect(rig.gateway.room('b12').outputs.plant.airUnit.status().othersSpeed).toBe(1);
  expect(rig.state().reason).toContain('the fan is on');
  await rig.run(90, air(FRESH, FRESH));
  expect(levelsOf(rig, 'airUnit').at(-1)).toBe(0);
});

test('with no CO2 it gives the air that people usually need, and does not run flat out', async () => {
  const rig = await startGateway(setUp({ airflowM3PerHour: 3000 }));
  await rig.run(150, air({ temperature: 22 }, FRESH));
  expect(unitOf(rig).speed).toSatisfy((speed) => speed > 0 && speed < 0.5);
});

test('it speeds up at once, slows after a dwell, and opens its bypass only if no room needs the heat', async () => {
  const { gateway, clock } = await startGateway(setUp());
  const devices = { airUnitLevel: () => virtualLevel(() => {}), airUnitRelay: () => virtualRelay() };
  const [options, { store }] = [gateway.site.airUnits.east, gateway];
  const unit = new AirUnit({ name: 'own', options, clock, store, devices, onChange() {} });
  const [b12, b13] = unit.shares().map(([, share]) => share);
  for (const share of [b12, b13]) share.hold(false, 0);
  const ask = async (first, second, minutes) => {
    await clock.advance(minutes * MINUTE_MS);
    b12.ask({ speed: 0, ...first });
    b13.ask({ speed: 0, ...second });
    await clock.advance(0);
    return [unit.speed, unit.isBypassed];
  };

  expect(await ask({ speed: 0.5, bypass: true }, { needsRecovery: true }, 0)).toEqual([0.5, false]);
  expect(await ask({ speed: 0.25, bypass: true }, { speed: 0.75 }, 0.1)).toEqual([0.75, true]);
  expect(await ask({ speed: 0.02 }, {}, 1)).toEqual([0.75, true]);
  expect(await ask({ speed: 0.02 }, {}, 1)).toEqual([0.1, true]);
  expect(await ask({}, {}, 3)).toEqual([0, false]);
});

test.each([
  ['a fire input in one of its rooms', (rig, isOn) => rig.send({ fire: Number(isOn) })],
  ['a service lock of one of its rooms', (rig, isOn) => void rig.gateway.lock('b13', isOn)],
])('%s stops it at once, and the other room says why', async (_, hold) => {
  const rig = await startGateway(setUp({ continuous: true }));
  const { fire, ...readings } = air(STUFFY, FRESH);
  await rig.run(5, { ...readings, fire });
  await rig.command({ boost: true, minutes: 60 });
  await rig.clock.advance(0);
  expect([unitOf(rig).speed, levelsOf(rig, 'boost')]).toEqual([1, [1]]);

  hold(rig, true);
  expect([levelsOf(rig, 'airUnit').at(-1), levelsOf(rig, 'boost')]).toEqual([0, [1, 0]]);
  const before = levelsOf(rig, 'airUnit');
  await rig.run(20, readings);
  expect(levelsOf(rig, 'airUnit')).toEqual(before);
  expect(rig.alarms()).toContain('air-unit-stopped');
  expect(rig.state().reason).toMatch(/^The fan is off; /);
  expect(rig.gateway.states.b13.reason).toMatch(/(fire input is on|locked for service), so the fan is off/);
  expect((await rig.command({ boost: true })).heldBack).toContain('room b13');

  hold(rig, false);
  await rig.run(1, readings);
  expect(unitOf(rig).speed).toBe(1);
  expect(rig.alarms()).not.toContain('air-unit-stopped');
});

test('a unit that runs all the time does not start for a moment before a locked room has decided', async () => {
  const rig = await startGateway(setUp({ continuous: true }, { serviceLock: true }));
  await rig.run(3, air(STUFFY, FRESH));
  expect(levelsOf(rig, 'airUnit')).toEqual([0]);
  await rig.reload(setUp({ continuous: true }));
  await rig.run(90, air(FRESH, FRESH));
  expect(unitOf(rig).speed).toBe(0.1);
});

test('a failed unit raises one steady alarm, and its room airs by the window until it is back', async () => {
  let isJammed = false;
  let level = 0;
  const output = {
    ...virtualLevel((wanted) => {
      level = wanted;
    }),
    // Like a device that reports 0 whatever it is told.
    get fault() {
      return isJammed && level > 0 ? 'it reports 0' : undefined;
    },
  };
  const rig = await startGateway({ site: setUp().site, ownDevices: { airUnitLevel: () => output } });
  const readings = air(STUFFY, FRESH);
  await rig.run(5, readings);
  isJammed = true;
  await rig.run(2, readings);
  const from = rig.cycles.length;
  await rig.run(30, readings);
  for (const { state } of rig.cycles.slice(from)) {
    expect(state.alarms).toContainEqual({
      code: 'air-unit-fault',
      message: 'Air unit east cannot be driven: it reports 0',
    });
    expect([state.fan, state.airUnit, state.window > 0]).toEqual([0, 0, true]);
  }
  isJammed = false;
  await rig.run(10, readings);
  expect(rig.alarms()).not.toContain('air-unit-fault');
  expect(rig.state().fan).toBeGreaterThan(0);
});

test('a boost runs the unit at full speed for its time, and a lock refuses it', async () => {
  const rig = await startGateway(setUp());
  const readings = air(FRESH, FRESH);
  await rig.run(5, readings);
  await rig.command({ boost: true, minutes: 10 });
  expect(rig.state()).toMatchObject({ fan: 1, airUnit: 1, mode: 'override' });
  expect(rig.state().reason).toContain('boost');
  await rig.run(25, readings);
  expect([rig.state().airUnit, rig.state().mode, levelsOf(rig, 'boost')]).toEqual([0, 'auto', [1, 0]]);

  await rig.gateway.lock('b12', true);
  await expect(rig.command({ boost: true })).rejects.toThrow('its fan may not be run');
});

test('a reload leaves an unchanged unit running, and switches off one that it drops', async () => {
  const rig = await startGateway(setUp());
  await rig.run(5, air(STUFFY, FRESH));
  const before = levelsOf(rig, 'airUnit');
  await rig.reload(setUp({}, { volumeM3: 200 }));
  await rig.run(1, air(STUFFY, FRESH));
  expect(levelsOf(rig, 'airUnit')).toEqual(before);
  await rig.reload({ site: { rooms: { b13: B13 } } });
  expect(levelsOf(rig, 'airUnit')).toEqual([...before, 0]);
  expect(rig.state()).toMatchObject({ fan: null, airUnit: undefined });
});

test('cosim answers with each unit, each shade and each named window', async () => {
  const simulated = { driver: 'simulated' };
  const windows = { north: simulated, south: { ...simulated, windMetresPerSecond: 5 } };
  const site = {
    airUnits: { east: { ...simulated, rooms: ['b12'], bypass: simulated } },
    rooms: { b12: { sensors: { air: simulated }, windows, shade: simulated } },
  };
  const cosim = new Cosim(parseSite(JSON.stringify(site), 'site'), expect.unreachable);
  const set = { window: 0.5, shade: 0.4, boost: true };
  const answer = await cosim.step({
    time: '2027-01-11T08:00Z',
    outdoor: { temperature: 12, wind: 7, rain: false },
    rooms: { b12: { ...FRESH, set } },
  });
  expect(answer.airUnits).toEqual({ east: { speed: 1, bypass: false } });
  expect(answer.rooms.b12).toMatchObject({ window: 0.5, windows: { north: 0.5, south: 0 }, shade: 0.4 });
  expect(answer.rooms.b12).not.toHaveProperty('fan');
});

test.each([
  ['air-unit', 'airUnit'],
  ['bypass', 'bypass'],
  ['boost', 'boost'],
])('a locked room can jog its %s, until another room holds the unit', async (output, role) => {
  const rig = await startGateway(setUp());
  await rig.run(1, air(FRESH, FRESH));
  await rig.gateway.lock('b12', true);
  const jog = () => rig.gateway.room('b12').runByHand({ output, seconds: 300 }, new AbortController().signal);
  const running = jog();
  await rig.run(2, air(FRESH, FRESH));
  expect(levelsOf(rig, role).at(-1)).toBe(1);
  rig.send({ fire: 1 });
  expect(levelsOf(rig, role).at(-1)).toBe(0);
  expect(await running).toEqual({ ranSeconds: 120, trouble: 'room b13 has stopped the air unit' });
  await expect(jog()).rejects.toThrow('room b13 holds the air unit too');
});

test('safe-state knows the pins and channels of units and shades', () => {
  const shade = { driver: 'gpio', up: 5, down: 6, travelSeconds: 20, activeLow: false };
  const rooms = { b12: { sensors: ROOM.sensors, shade }, b13: { sensors: ROOM.sensors } };
  const { outputs, channels } = pinMapOf(
    parseSite(JSON.stringify({ airUnits: { east: UNIT }, rooms }), 'site'),
  );
  expect(outputs.map(({ pin }) => pin)).toEqual([5, 6, 23, 24]);
  expect(channels).toEqual([{ driver: 'gp8403', bus: 1, address: 0x58, channel: 0 }]);
});
