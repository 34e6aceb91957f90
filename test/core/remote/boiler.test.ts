import { expect, test } from 'vitest';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { startGateway } from '../room/rig.ts';
import { startSite } from './site-rig.ts';

const COLD = { co2: 450, temperature: 17 };
const VALVE = { driver: 'mqtt-valve', preset: 'zigbee2mqtt', topic: 'z/v', control: 'position' };
const WIRED = { site: { boiler: { driver: 'gpio', pin: 5, activeLow: true } } };

async function start(heating) {
  const boiler = { driver: 'mqtt', topic: 'boiler', offTimer: false, minOffSeconds: 0 };
  const rig = await startSite({ heating: { ...heating, minOffSeconds: 0 } }, { boiler });
  let last = '';
  async function fires() {
    last = (await rig.sent()).findLast((message) => message.startsWith('boiler')) ?? last;
    return last === 'boiler ON';
  }
  return { ...rig, fires };
}

test('the boiler waits three minutes for a wax head, and the room counts no heat until then', async () => {
  const { gateway, relays, run } = await startGateway(WIRED);
  const { heatSupply } = gateway.room('b12').outputs;
  await run(2, { wall: COLD });
  expect([relays.heat.isOn(), relays.boiler.isOn(), heatSupply.heatedMs]).toEqual([true, false, 0]);
  await run(8, { wall: COLD });
  expect(relays.boiler.isOn()).toBe(true);
  expect(heatSupply.heatedMs / MINUTE_MS).toBeCloseTo(7, 1);
});

test('pulses for a room with no temperature are lengthened by the wait', async () => {
  const { gateway, clock, run } = await startGateway({ ...WIRED, room: { window: undefined } });
  const { heatSupply } = gateway.room('b12').outputs;
  const { heating } = await run(60);
  const [beforeMs, startMs] = [heatSupply.heatedMs, clock.monotonicMs()];
  await run(23 * 6);
  expect((heatSupply.heatedMs - beforeMs) / (clock.monotonicMs() - startMs)).toBeCloseTo(heating, 1);
});

test('the count of heat carries on when a reload takes the boiler away', async () => {
  const { gateway, run, reload } = await startGateway(WIRED);
  await run(10, { wall: COLD });
  await reload({});
  await run(5, { wall: COLD });
  expect(gateway.room('b12').outputs.heatSupply.heatedMs / MINUTE_MS).toBeCloseTo(12, 1);
});

test('a valve that reports holds the boiler back until it is open, and counts while it is offline', async () => {
  const { say, pass, fires } = await start(VALVE);
  await say('z/v', { valve_position: 0 });
  await say('air', COLD);
  await pass(100, 2);
  expect(await fires()).toBe(false);
  await say('z/v', { valve_position: 100 });
  expect(await fires()).toBe(true);
  await say('z/v/availability', { state: 'offline' });
  await pass(600, 5);
  expect(await fires()).toBe(true);
});

test('a valve that is offline, and was never known to be open, does not count', async () => {
  const { say, pass, fires } = await start(VALVE);
  await say('z/v/availability', { state: 'offline' });
  await say('air', COLD);
  for (let minute = 0; minute < 10; minute += 1) {
    await pass(60);
    expect(await fires()).toBe(false);
  }
});

test('a motorised valve that cannot report has a minute', async () => {
  const { say, pass, fires } = await start({ driver: 'mqtt-valve', topic: 'v', control: 'position' });
  await say('air', COLD);
  await pass(50, 2);
  expect(await fires()).toBe(false);
  await pass(40);
  expect(await fires()).toBe(true);
});

test('a head that falls back to its frost setting stops the boiler', async () => {
  const { say, pass, fires } = await start({ ...VALVE, control: 'setpoint' });
  await say('air', COLD);
  await pass(1);
  await say('z/v', { occupied_heating_setpoint: 26 });
  expect(await fires()).toBe(true);
  await say('z/v', { occupied_heating_setpoint: 5 });
  expect(await fires()).toBe(false);
});

test("a relay's report does not hurry its wax head, and its off timer ends its count", async () => {
  const { say, pass, fires } = await start({ driver: 'mqtt', preset: 'tasmota', topic: 't' });
  await say('air', COLD);
  await pass(1);
  await say('stat/t/POWER', 'ON');
  await pass(170, 2);
  expect(await fires()).toBe(false);
  await pass(20);
  expect(await fires()).toBe(true);
  await pass(360, 6);
  expect(await fires()).toBe(false);
});

test('a valve that is normally open counts once its relay is off', async () => {
  const { say, pass, fires } = await start({
    driver: 'mqtt',
    topic: 'r',
    stateTopic: 'is',
    normallyOpen: true,
  });
  await say('is', 'ON');
  await say('air', COLD);
  await pass(200, 2);
  expect(await fires()).toBe(false);
  await say('is', 'OFF');
  await pass(200, 2);
  expect(await fires()).toBe(true);
});

test('a valve whose battery runs low raises an alarm, until it has a new one', async () => {
  const { gateway, say, pass } = await start(VALVE);
  const alarmsAt = async (battery) => {
    await say('z/v', { valve_position: 0, battery });
    await pass(60, 1);
    return gateway.stateOf(gateway.roomNames[0]).alarms.map(({ code }) => code);
  };
  expect([await alarmsAt(80), await alarmsAt(9), await alarmsAt(100)]).toEqual([[], ['battery-low'], []]);
});
