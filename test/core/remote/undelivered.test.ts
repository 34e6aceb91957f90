import { expect, test } from 'vitest';
import { LINE, startSite } from './site-rig.ts';

const COVER = { driver: 'mqtt-cover', topic: 'w', stateTopic: 'is', travelSeconds: 30 };
const HEAD = { driver: 'mqtt-valve', topic: 'v', control: 'setpoint' };
const NO_LINK = 'there is no link to the broker.';

async function opened(room = {}) {
  const rig = await startSite({ window: COVER, ...room });
  await rig.say('air', { co2: 450, temperature: 22 });
  await rig.command({ window: 1 });
  await rig.sent();
  /** Lets time pass until `work` ends, and returns its sentences. */
  async function outcomeOf(work, seconds = 30) {
    await rig.pass(seconds, 6);
    return (await work).map(({ message }) => message);
  }
  return { ...rig, remote: rig.devices.remote, outcomeOf };
}

test("a lock's stop arrives after a brief outage, and again for a device that was slow to return", async () => {
  const { gateway, broker, connect, pass, sent, remote, outcomeOf } = await opened();
  broker.disconnect();
  await gateway.lock('lab', true);
  const confirming = remote.confirmStill('lab');
  await pass(4);
  await connect();
  expect(await outcomeOf(confirming)).toEqual([]);
  expect(await sent()).toEqual(['w STOP', 'w STOP']);
});

test('a lock names the cover and the fan that it could not stop, and holds', async () => {
  const fan = { driver: 'mqtt', topic: 'f', airflowM3PerHour: 400, minOffSeconds: 0 };
  const { gateway, broker, say, pass, remote, outcomeOf, state } = await opened({ fan });
  gateway.room('lab').outputs.fan.force();
  await say('is', '20');
  broker.disconnect();
  await gateway.lock('lab', true);
  await pass(1);
  expect(await outcomeOf(remote.confirmStill('lab'))).toEqual([
    `lab/window may still be moving: ${NO_LINK}`,
    `lab/fan may still be moving: ${NO_LINK}`,
  ]);
  expect(state().locked).toBe(true);
});

test('a Modbus cover that misses a stop is told until it answers', async () => {
  const window = { driver: 'modbus-cover', line: LINE, register: 0, stop: { register: 1, value: 9 } };
  const { gateway, unit, pass, remote, outcomeOf } = await opened({ window });
  await pass(1);
  unit.isOn = false;
  await gateway.lock('lab', true);
  const confirming = remote.confirmStill('lab');
  await pass(8);
  unit.isOn = true;
  expect([await outcomeOf(confirming), unit.holding]).toEqual([[], [100, 9]]);
});

test('an opening that an outage held back is withdrawn by a fire that began meanwhile', async () => {
  const { broker, command, say, connect, pass, sent } = await opened();
  broker.disconnect();
  await command({ window: 0.5 });
  await say('panel', { fire: true }, true);
  await connect();
  await pass(60, 6);
  expect(new Set(await sent())).toEqual(new Set(['w STOP']));
});

test.each([
  ['is shut when the broker returns', () => {}, ['w 0', 'w 0']],
  ['is left alone after a fire', (remote) => remote.abandonWindows(), []],
])('a cover that leaves the site in an outage is named, and %s', async (_, happen, commands) => {
  const { broker, reload, connect, pass, sent, remote, outcomeOf } = await opened();
  broker.disconnect();
  const reloading = reload({}).then(() => remote.confirmClosed());
  expect(await outcomeOf(reloading)).toEqual([`lab/window may still be open: ${NO_LINK}`]);
  happen(remote);
  await connect();
  await pass(10, 2);
  expect(await sent()).toEqual(commands);
});

test.each([
  ['0', []],
  ['30', ['lab/window may still be open: the device was told 0, and reports 30.']],
])('a reload waits for a cover that reports, and that ends at %s', async (position, messages) => {
  const { reload, say, pass, remote, outcomeOf } = await opened();
  await say('is', '100');
  const reloading = reload({}).then(() => remote.confirmClosed());
  await pass(25, 2);
  await say('is', position);
  expect(await outcomeOf(reloading, 60)).toEqual(messages);
});

test('a cover that is offline is not taken for shut because the broker took the command', async () => {
  const { reload, say, remote, outcomeOf } = await opened({ window: { ...COVER, availabilityTopic: 'up' } });
  await say('up', 'offline');
  expect(await outcomeOf(reload({}).then(() => remote.confirmClosed()))).toEqual([
    'lab/window may still be open: up says that the device is offline.',
  ]);
});

test("a head's resting set-point does not follow the commands of the output that a reload puts in its place", async () => {
  const { broker, reload, connect, pass, say, sent } = await startSite({ heating: HEAD });
  await say('air', { temperature: 23 });
  await pass(2);
  await sent();
  broker.disconnect();
  await reload({ heating: { ...HEAD, offC: 8 } });
  await pass(2);
  await connect();
  await pass(30, 6);
  expect(new Set(await sent())).toEqual(new Set(['v 8']));
});
