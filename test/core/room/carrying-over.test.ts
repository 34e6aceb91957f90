import { expect, test } from 'vitest';
import { relayOver, virtualRelay } from '../../../src/actuators/relay.ts';
import { Disk } from '../disk.ts';
import { CALM, FRESH, OUTDOOR, ROOM, STUFFY, startGateway } from './rig.ts';

const COLD = { co2: 500, temperature: 16 };
const HEAD = { driver: 'mqtt-valve', preset: 'zigbee2mqtt', topic: 'zigbee2mqtt/head', control: 'setpoint' };

/** A room with a thermostat head, and each change in what the head is told. */
async function startWithHead(disk, wallMs) {
  const told = [];
  const tell = (order) => void (told.at(-1) !== order && told.push(order));
  const head = { fault: undefined, set: tell, release() {}, close: async () => tell('rest') };
  const relay = (_, role) => (role === 'heat' ? relayOver(head) : virtualRelay());
  const rig = await startGateway({
    disk,
    wallMs,
    relay,
    room: { heating: HEAD },
    site: { outdoor: OUTDOOR },
  });
  return { ...rig, told };
}

test.each(['stop', 'crash'])('a head that is heating is never told "off" over a %s', async (ending) => {
  const disk = new Disk();
  const before = await startWithHead(disk);
  await before.run(2, { wall: COLD });
  if (ending === 'stop') await before.gateway.close();
  expect(before.told).toEqual(ending === 'stop' ? [1, 'rest'] : [1]);
  expect((await startWithHead(disk, before.clock.wallMs())).told).toEqual([1]);
});

test.each([
  ['a warm room', { wall: FRESH }],
  ['the fire input', { roof: { ...CALM, fire: true } }],
])('a head is left alone without a first temperature, until %s turns it off', async (_, messages) => {
  const { run, send, told } = await startWithHead();
  await run(5);
  expect(told).toEqual([]);
  send(messages);
  expect(told).toEqual([0]);
});

test('a head is driven by the clock once no temperature has come', async () => {
  const { run, told } = await startWithHead();
  await run(45);
  expect(told.slice(0, 2)).toEqual([1, 0]);
});

test.each([false, true])('the fire input ends an override; with a crash under it: %s', async (isCrashed) => {
  const setUp = { disk: new Disk(), site: { outdoor: OUTDOOR } };
  let rig = await startGateway(setUp);
  await rig.command({ window: 1, minutes: 600 });
  await rig.run(3, { wall: FRESH, roof: CALM });
  expect(rig.send({ roof: { ...CALM, fire: true } }).overrideUntilWallMs).toBe(null);
  await rig.run(2);
  if (isCrashed) rig = await startGateway(setUp);
  rig.switches.length = 0;
  const after = await rig.run(3, { roof: { ...CALM, fire: false }, wall: FRESH });
  expect(after).toMatchObject({ window: 0, mode: 'auto' });
  expect(rig.switches).not.toContain('open on');
});

test('a locked room that is renamed as it gets its first motor stays locked, and a new room is free', async () => {
  const bare = { sensors: { air: { driver: 'mqtt', topic: 'air' } } };
  const window = { ...ROOM.window, open: 5, close: 6 };
  const { gateway, reload, run, timeline } = await startGateway({ site: { rooms: { room1: bare } } });
  await gateway.lock('room1', true);
  const other = { sensors: { air: { driver: 'mqtt', topic: 'other' } } };
  await reload({ site: { rooms: { owls: { ...bare, window }, other } } });
  await run(3, { air: STUFFY });
  expect(gateway.states).toMatchObject({ owls: { locked: true }, other: { locked: false } });
  expect(timeline.filter(([, output]) => output.startsWith('owls'))).toEqual([]);
});

test("a room's own silent rain sensor is noticed between cycles that are a day apart", async () => {
  const gauge = { driver: 'mqtt', topic: 'gauge', staleSeconds: 120 };
  const room = { sensors: { ...ROOM.sensors, gauge } };
  const { run, alarms } = await startGateway({ room, site: { cycleSeconds: 86_400 } });
  expect((await run(2, { wall: STUFFY, gauge: { rain: false } })).window).toBe(1);
  expect((await run(4, { wall: STUFFY })).window).toBe(0.2);
  expect(alarms()).toContain('weather-unknown');
});

test('a renamed room keeps what it has learned, and a room with other sensors starts afresh', async () => {
  const room = (topic) => ({ sensors: { air: { driver: 'mqtt', topic } }, window: { driver: 'simulated' } });
  const { gateway, reload, run } = await startGateway({ site: { rooms: { room1: room('air') } } });
  const unlearned = gateway.learnedBy('room1');
  for (let minute = 0; minute < 120; minute += 1)
    await run(1, { air: { co2: 900 + 20 * (minute % 30), temperature: 21 + 0.1 * (minute % 4) } });
  const learned = gateway.learnedBy('room1');
  expect(learned).not.toEqual(unlearned);
  await reload({ site: { rooms: { owls: room('air'), other: room('other') } } });
  expect([gateway.learnedBy('owls'), gateway.learnedBy('other')]).toEqual([learned, unlearned]);
});
