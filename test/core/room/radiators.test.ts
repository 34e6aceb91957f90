import { expect, test } from 'vitest';
import { virtualRelay } from '../../../src/actuators/relay.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { DAY_MS, HOUR_MS } from '../../../src/time/clock.ts';
import { FRESH, input, lively, MONDAY_NOON_MS, ROOM, startGateway } from './rig.ts';

const relay = (pin, more = {}) => ({ driver: 'gpio', pin, activeLow: true, ...more });
const RADIATORS = { door: relay(20), sill: relay(21) };
const COLD = { co2: 450, temperature: 16 };
const SCHOOL = [{ days: ['mon', 'tue', 'wed', 'thu', 'fri'], from: '08:00', to: '16:00' }];
const WEEK_MS = 7 * DAY_MS;

test.each([
  [{ radiators: RADIATORS }, {}, /radiators cannot go with "heating"/],
  [
    { heating: undefined, radiators: { a: relay(20), b: relay(20) } },
    {},
    /radiators.b.pin needs .*radiators.a/,
  ],
  [
    { heating: undefined, radiators: RADIATORS },
    { heatBudget: { limitKw: 5 } },
    /radiators.door needs "powerKw"/,
  ],
  [
    { heating: undefined, radiators: { a: relay(20, { powerKw: 2 }), b: relay(21, { powerKw: 2 }) } },
    { heatBudget: { limitKw: 3 } },
    /cannot cover the 4 kW/,
  ],
])('a room with %j is refused', (room, site, message) => {
  const json = { ...site, rooms: { b12: { ...ROOM, ...room } } };
  expect(() => parseSite(JSON.stringify(json), 'site')).toThrow(message);
});

test('radiators heat together, and one that fails is named while the other fires the boiler', async () => {
  const [door, sill] = [virtualRelay(), virtualRelay()];
  const rig = await startGateway({
    room: { window: undefined, heating: undefined, radiators: RADIATORS },
    site: { boiler: relay(4) },
    relay: (_, __, { name }) => ({ door, sill })[name],
  });
  await rig.run(5, { wall: lively(COLD) });
  expect([door, sill, rig.relays.boiler].map(({ isOn }) => isOn())).toEqual([true, true, true]);

  door.set(false);
  door.set = () => {
    throw new Error('the line is busy');
  };
  await rig.run(5, { wall: lively(COLD) });
  expect([sill.isOn(), rig.relays.boiler.isOn()]).toEqual([true, true]);
  expect(rig.state().alarms).toContainEqual({
    code: 'heating-fault',
    message: 'The heating cannot be driven: door: the line is busy',
  });
});

test('while a minimum time holds the relay against the law, the reason says so', async () => {
  const heating = relay(20, { minOnSeconds: 600, minOffSeconds: 600 });
  const rig = await startGateway({ room: { window: undefined, heating } });
  const afterMinutes = async (minutes, temperature) => {
    const { reason } = await rig.run(minutes, { wall: lively({ co2: 450, temperature }) });
    return [rig.relays.heat.isOn(), reason];
  };
  expect(await afterMinutes(2, 19)).toEqual([true, 'The heating is on to keep 20 °C.']);
  expect(await afterMinutes(7, 24)).toEqual([true, 'The heating stays on for its minimum on time.']);
  expect(await afterMinutes(3, 24)).toEqual([false, expect.stringMatching(/^The heating is off at 24/)]);
  expect(await afterMinutes(7, 19)).toEqual([false, 'The heating waits out its minimum off time.']);
  expect(await afterMinutes(3, 19)).toEqual([true, 'The heating is on to keep 20 °C.']);
});

/** A warm room whose valve has been shut for a week, from a Monday noon on. */
async function afterWarmWeek(room = {}, site = {}) {
  const sensors = { ...ROOM.sensors, panel: { ...input('fire') } };
  const rig = await startGateway({
    room: { window: undefined, sensors, ...room },
    site: { boiler: relay(4), ...site },
  });
  rig.clock.stall(WEEK_MS - 2 * HOUR_MS);
  const summer = { wall: lively({ ...FRESH, temperature: 24 }), fire: 0 };
  const switches = () =>
    rig.timeline.map(
      ([seconds, , on]) => `${new Date(MONDAY_NOON_MS + seconds * 1000).toISOString().slice(8, 16)} ${on}`,
    );
  return { ...rig, summer, switches };
}

test.each([
  ['that is always in use, late in the morning', {}, ['18T11:00 1', '18T11:04 0']],
  ['with a timetable, once it is empty', { schedule: SCHOOL }, ['18T16:00 1', '18T16:04 0']],
])('a valve is exercised in a room %s, without the boiler', async (_, room, expected) => {
  const rig = await afterWarmWeek(room);
  const boiler = [];
  rig.gateway.plant.boiler.demandListeners.add(() => boiler.push('demand'));
  await rig.run(26 * 60, rig.summer);
  expect([rig.switches(), boiler]).toEqual([expected, []]);
  expect(rig.cycles.filter(({ state }) => state.reason.includes('does not seize'))).toHaveLength(4);
  expect(rig.gateway.room('b12').outputs.heatSupply.heatedMs).toBe(0);
});

test.each([
  ['a heater with a rated power', { heating: relay(22, { powerKw: 2 }) }, {}],
  ['a heater that is told not to be', { heating: relay(22, { exercise: false }) }, {}],
  ['a valve in a locked room', { serviceLock: true }, {}],
  ['a valve under the fire input', {}, { fire: 1 }],
])('%s is not exercised', async (_, room, messages) => {
  const rig = await afterWarmWeek(room);
  await rig.run(150, { ...rig.summer, ...messages });
  expect(rig.switches()).toEqual([]);
});

test('the fire input ends an exercise at once, and a call for heat takes the open valve over', async () => {
  const burning = await afterWarmWeek();
  await burning.run(61, burning.summer);
  expect(burning.relays.heat.isOn()).toBe(true);
  burning.send({ fire: 1 });
  expect(burning.relays.heat.isOn()).toBe(false);

  const asked = await afterWarmWeek();
  await asked.run(61, asked.summer);
  await asked.command({ heatToC: 26 });
  await asked.run(6, asked.summer);
  expect([asked.switches(), asked.relays.boiler.isOn()]).toEqual([['18T11:00 1'], true]);
});

test('exercises keep within a heat budget', async () => {
  const heating = (pin) => relay(pin, { powerKw: 2, exercise: true });
  const rooms = { b13: { sensors: { desk: { driver: 'mqtt', topic: 'desk' } }, heating: heating(23) } };
  const rig = await afterWarmWeek({ heating: heating(22) }, { heatBudget: { limitKw: 3 }, rooms });
  await rig.run(90, { ...rig.summer, desk: lively({ ...FRESH, temperature: 24 }) });
  expect(rig.timeline.map(([, output, on]) => `${output} ${on}`)).toEqual([
    'b12 heat 1',
    'b12 heat 0',
    'b13 heat 1',
    'b13 heat 0',
  ]);
});
