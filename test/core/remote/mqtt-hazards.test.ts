import { describe, expect, test } from 'vitest';
import { startInputRig } from './inputs-rig.ts';

const ZIGBEE = { preset: 'zigbee2mqtt' };
const ONLINE = { 'z/bridge/state': 'online', 'z/d/availability': 'online' };

describe.each([
  ['fire', 'fire', { changeOnly: true }, {}],
  ['armed', 'armed', {}, {}],
  ['rain', 'rain', ZIGBEE, ONLINE],
  ['windAlarm', 'wind', ZIGBEE, {}],
])('%s (%s) from %j with %j', (input, hazard, options, retained) => {
  const start = () => startInputRig({ ...options, fields: { [input]: 's' } }, retained);

  test.each(['crash', 'outage'])('is obeyed as retained during a %s, both on and off', async (gap) => {
    const rig = await start();
    await rig.retain({ s: false });
    await rig[gap](() => rig.retain({ s: true }));
    expect(rig.hazards()).toEqual([hazard]);
    await rig[gap](() => rig.retain({ s: false }));
    expect(rig.hazards()).toEqual([]);
    await rig.retain({ s: true });
    await rig[gap](() => rig.retain({ s: false }));
    expect(rig.hazards()).toEqual([]);
  });

  test('is not ended by an all-clear that was retained before it began', async () => {
    const rig = await start();
    await rig.retain({ s: false, at: 1 });
    await rig.send({ s: true });
    for (const gap of [rig.outage, rig.crash, () => rig.reload('owls')]) {
      await gap();
      await rig.pass(1400);
      expect(rig.hazards()).toContain(hazard);
    }
    await rig.outage(() => rig.retain({ s: false, at: 2 }));
    expect(rig.hazards()).toEqual([]);
  });
});

test('a fire that a panel retained before it went offline is obeyed, and its loss is told', async () => {
  const retained = { 'z/d': { smoke: true }, 'z/d/availability': 'offline' };
  const rig = await startInputRig({ ...ZIGBEE, fields: { fire: 'smoke' } }, retained);
  await rig.pass(5);
  expect(rig.hazards()).toEqual(['fire']);
  expect(rig.complaint()).toContain('z/d/availability says that the device is offline');
});

test('a contact and a rain sensor stop counting seconds after they go offline, until they return', async () => {
  const rig = await startInputRig(ZIGBEE, ONLINE);
  const seen = () => [rig.room().sensorGroup.latest.windowOpenAt(rig.clock.monotonicMs()), rig.hazards()];
  await rig.send({ contact: false, rain: false });
  await rig.say('z/d/availability', 'offline');
  await rig.pass(4);
  expect(seen()).toEqual([undefined, ['weatherUnknown']]);
  await rig.say('z/d/availability', 'online');
  expect([...seen(), rig.complaint()]).toEqual([1, [], undefined]);
});

test('a long outage limits the opening, until the broker confirms what was last heard', async () => {
  const rig = await startInputRig(ZIGBEE);
  await rig.retain({ rain: false });
  await rig.outage(async () => {
    await rig.pass(29);
    expect(rig.hazards()).toEqual([]);
    await rig.pass(2);
    expect(rig.hazards()).toEqual(['weatherUnknown']);
  });
  expect([rig.hazards(), rig.complaint()]).toEqual([[], undefined]);
});

test('a sensor that reloads restart is never deaf', async () => {
  const rig = await startInputRig({});
  for (const co2 of [600, 700, 800]) {
    await rig.reload('a', { staleSeconds: co2 });
    await rig.send({ co2 });
    expect(rig.room().sensorGroup.read().co2).toBe(co2);
  }
});

test('a topic that is dropped and taken up again at once is still heard', async () => {
  const { broker, say, settle } = await startInputRig({});
  const heard = [];
  const stop = broker.listen('again', 'status', () => {});
  await settle();
  stop();
  await Promise.resolve();
  broker.listen('again', 'status', (text) => heard.push(text));
  await say('again', 'on');
  expect(heard).toEqual(['on']);
});
