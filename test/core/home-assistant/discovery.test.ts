import { once } from 'node:events';
import { createServer } from 'node:net';
import { Aedes } from 'aedes';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { announcedTopics } from '../../../src/hub/home-assistant/announcements.ts';
import { idOf } from '../../../src/hub/home-assistant/device-config.ts';
import { MINUTE_MS, SECOND_MS } from '../../../src/time/clock.ts';
import { startAedes } from '../../support/aedes.ts';
import { Assistant, startDiscovered } from '../../support/assistant.ts';
import { eventually, LOOPBACK } from '../../support/processes.ts';
import { Disk } from '../disk.ts';
import { FRESH } from '../room/rig.ts';

const ALWAYS = ['reason', 'mode', 'problem', 'alarms'];
const AIRED = ['quiet', 'quiet_until', 'away', 'away_until', 'presence', 'auto'];
const WINDOW = [...ALWAYS, ...AIRED, 'window', 'window_until'];
const FULL = [...WINDOW, 'heating', 'heating_until'];
const sensors = { desk: { driver: 'mqtt', topic: 'desk' } };
const WITH_HALL = { rooms: { hall: { sensors } } };

async function start(options = {}) {
  const url = await startAedes();
  const assistant = await Assistant.connect(url);
  const rig = await startDiscovered(url, options);
  return { url, assistant, rig };
}

test('ids are in the allowed characters, and differ whenever the names do', () => {
  const name = fc.string({ unit: fc.constantFrom(...'aA_- .é005f', '😀'), minLength: 1, maxLength: 5 });
  const names = new Map();
  fc.assert(
    fc.property(name, name, (gateway, room) => {
      const id = idOf(gateway, room);
      expect(id).toMatch(/^[A-Za-z0-9_-]+$/);
      expect(names.get(id) ?? [gateway, room]).toEqual([gateway, room]);
      names.set(id, [gateway, room]);
    }),
    {
      seed: 1,
      numRuns: 5000,
      examples: [
        ['a_', 'b'],
        ['a', '_b'],
        ['a__b', 'c'],
        ['a', 'b__c'],
        ['a', '_'],
        ['a', '_005f'],
      ],
    },
  );
  expect(idOf('east-wing', 'Salle 1')).toBe('casement__east-wing__Salle_00201');
});

test('a room has only the entities that it can fill', async () => {
  const rooms = {
    hall: { sensors },
    attic: { sensors: { wall: { driver: 'mqtt', topic: 'attic' } }, window: { driver: 'manual' } },
  };
  const { assistant, rig } = await start({ site: { rooms } });
  await assistant.has('b12', FULL);
  await assistant.has('hall', ALWAYS);
  await assistant.has('attic', [...ALWAYS, ...AIRED, 'advice', 'window_until']);

  await rig.run(1, { wall: FRESH, desk: { humidity: 40, windowOpen: false } });
  await assistant.has('b12', [...FULL, 'co2', 'temperature']);
  await assistant.has('hall', [...ALWAYS, 'humidity', 'contact']);
});

test('a window on a single relay opens and shuts, but takes no position', async () => {
  const { assistant } = await start({
    room: { window: { driver: 'gpio-single', pin: 17, activeLow: true } },
  });
  await assistant.has('b12', FULL);
  const keys = Object.keys(assistant.componentsOf('b12').window);
  expect(keys.filter((key) => /position|payload_open/.test(key))).toEqual(['payload_open']);
});

test("a name stays out of templates, and an entity reaches only its own room's topics", async () => {
  const name = `{{ 7*7 }} "é' {% raw %}`;
  const { assistant } = await start({
    site: {
      rooms: { [name]: { sensors, window: { driver: 'simulated' }, heating: { driver: 'simulated' } } },
    },
  });
  await assistant.has(name, FULL);
  const entries = Object.values(assistant.componentsOf(name)).flatMap(Object.entries);
  const valuesOf = (pattern) =>
    new Set(entries.filter(([key]) => pattern.test(key)).map(([, value]) => value));
  expect([...valuesOf(/template|payload/)].join()).not.toContain('7*7');
  expect(valuesOf(/topic$/)).toEqual(
    new Set(['casement/test/status', `casement/test/rooms/${name}/state`, `casement/test/rooms/${name}/set`]),
  );
  expect(valuesOf(/retain/).size).toBe(0);
  expect(valuesOf(/unique_id/).size).toBe(FULL.length);
});

test('a birth is answered with the config and then the state, and a flood only twice in ten seconds', async () => {
  const { assistant, rig } = await start();
  await assistant.shows('b12');
  await rig.clock.advance(SECOND_MS);
  await rig.settle();
  assistant.heard.length = 0;
  await Promise.all(Array.from({ length: 200 }, () => assistant.say('online')));
  await rig.settle();
  const kinds = () =>
    assistant.heard.map(({ topic }) => topic.split('/').at(-1)).filter((kind) => kind !== 'ping');
  await eventually(() => expect(kinds()).toEqual(['config', 'state']));
  await rig.clock.advance(30 * SECOND_MS);
  await rig.settle();
  expect(assistant.configs).toHaveLength(2);
});

test('a steady site sends nothing more, and a silent sensor keeps its entities, also after a restart', async () => {
  const disk = new Disk();
  const { url, assistant, rig } = await start({ disk });
  await rig.run(1, { wall: FRESH });
  await assistant.has('b12', [...FULL, 'co2', 'temperature']);
  await rig.settle();
  const sent = assistant.configs.length;
  await rig.run(60);
  await rig.settle();
  expect(assistant.configs).toHaveLength(sent);
  rig.crash();

  const next = await startDiscovered(url, { disk });
  await next.run(60);
  await next.settle();
  expect(assistant.configs.slice(sent)).toEqual([assistant.configs[sent - 1]]);
});

test('a reading goes once its sensor is replaced by one that has had time to give it', async () => {
  const { assistant, rig } = await start();
  await rig.run(1, { wall: FRESH });
  await assistant.has('b12', [...FULL, 'co2', 'temperature']);
  await rig.reload({ room: { sensors } });
  await rig.run(20, { desk: { co2: 500 } });
  await rig.settle();
  await assistant.has('b12', [...FULL, 'co2', 'temperature']);
  await rig.run(10, { desk: { co2: 500 } });
  await assistant.has('b12', [...FULL, 'co2']);
});

test('a reload removes a room, and a component in two steps', async () => {
  const { assistant, rig } = await start({ site: WITH_HALL });
  await assistant.shows('b12', 'hall');
  await rig.reload({ room: { heating: undefined } });
  await assistant.shows('b12');
  await rig.settle();
  const heating = assistant.configs.slice(-2).map((config) => JSON.parse(config).components.heating);
  expect(heating).toEqual([{ platform: 'climate' }, undefined]);
  await assistant.has('b12', WINDOW);
});

test('what went while the service was down is removed, repeated for a latecomer, and then forgotten', async () => {
  const disk = new Disk();
  const { url, assistant, rig } = await start({ disk, site: WITH_HALL });
  await assistant.shows('b12', 'hall');
  rig.crash();
  await assistant.observer.client.unsubscribeAsync('+/device/+/config');

  const next = await startDiscovered(url, { disk, room: { heating: undefined } });
  await next.settle();
  await assistant.observer.client.subscribeAsync('+/device/+/config');
  await assistant.shows('b12', 'hall');
  await assistant.say('online');
  await assistant.shows('b12');
  await assistant.has('b12', WINDOW);

  await next.settle();
  await next.run(11);
  const sent = assistant.configs.length;
  await assistant.say('online');
  await next.settle();
  await eventually(() => expect(assistant.configs).toHaveLength(sent + 1));
  expect(announcedTopics(next.gateway.store)).toEqual(['homeassistant/device/casement__test__b12/config']);
});

test('a removal waits while Home Assistant says that it is offline', async () => {
  const { assistant, rig } = await start({ site: WITH_HALL });
  await assistant.shows('b12', 'hall');
  await assistant.say('offline');
  await rig.settle();
  await rig.reload({});
  await rig.run(30);
  await rig.settle();
  await assistant.shows('b12', 'hall');
  await assistant.say('online');
  await assistant.shows('b12');
});

test.each([
  ['discovery is turned off', { options: false }, []],
  [
    'the prefix changes',
    { options: { prefix: 'ha', statusTopic: 'ha/status' } },
    ['ha/device/casement__test__b12/config'],
  ],
  [
    'the gateway is renamed',
    { site: { gateway: 'west' } },
    ['homeassistant/device/casement__west__b12/config'],
  ],
])('no device is left behind when %s', async (_, change, topics) => {
  const disk = new Disk();
  const { url, assistant, rig } = await start({ disk });
  await assistant.shows('b12');
  rig.crash();
  await startDiscovered(url, { disk, ...change });
  await eventually(() => expect([...assistant.devices.keys()]).toEqual(topics));
});

test('rooms are announced while the disk fails, and what it held is removed when it is back', async () => {
  const disk = new Disk();
  const { url, assistant, rig } = await start({ disk, site: WITH_HALL });
  await assistant.shows('b12', 'hall');
  rig.crash();
  disk.fault = 'failing';
  const next = await startDiscovered(url, { disk, room: { heating: undefined } });
  await next.run(1, { wall: { co2: 500 } });
  await assistant.has('b12', [...FULL, 'co2']);
  disk.fault = undefined;
  await next.run(2);
  await assistant.shows('b12');
  await assistant.has('b12', [...WINDOW, 'co2']);
});

/** It hangs up on a client that writes under `homeassistant/`, and lists every such try and subscription. */
async function strictBroker() {
  const tries = [];
  const aedes = await Aedes.createBroker({
    authorizePublish(_, { topic }, allow) {
      const isForbidden = topic.startsWith('homeassistant/');
      if (isForbidden) tries.push('publish');
      allow(isForbidden ? new Error('forbidden') : null);
    },
    authorizeSubscribe(_, subscription, allow) {
      if (subscription.topic.startsWith('homeassistant/')) tries.push('subscribe');
      allow(null, subscription);
    },
  });
  const server = createServer({ noDelay: true }, (socket) => aedes.handle(socket));
  onTestFinished(() => void [server.close(), aedes.close()]);
  await once(server.listen(0, LOOPBACK), 'listening');
  return { url: `mqtt://${LOOPBACK}:${server.address().port}`, tries };
}

test('a site that never asked for it touches none of its topics', async () => {
  const { url, tries } = await strictBroker();
  const rig = await startDiscovered(url, { options: null });
  await rig.run(2, { wall: FRESH });
  await rig.settle();
  expect(tries).toEqual([]);
});

test('a broker that hangs up on discovery is tried hourly, so that the link stays up', async () => {
  const { url, tries } = await strictBroker();
  const rig = await startDiscovered(url, { isLinkAwaited: false });
  const publishes = () => tries.filter((kind) => kind === 'publish').length;
  await eventually(async () => {
    await rig.clock.advance(SECOND_MS);
    expect(rig.warnings).toContainEqual(expect.stringContaining('discovery waits an hour'));
    expect(rig.broker.isConnected).toBe(true);
  });
  await rig.clock.advance(55 * MINUTE_MS);
  await rig.settle();
  expect(publishes()).toBe(3);
  await rig.clock.advance(6 * MINUTE_MS);
  await eventually(() => expect(publishes()).toBe(4));
});
