import fc from 'fast-check';
import { expect, test } from 'vitest';
import { childrenOf, levelsOf } from '../../../src/fleet/tree.ts';
import { FleetRig, key, namesOf } from './rig.ts';

const never = () => new Promise(() => {});
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function fleetOf(count, tool) {
  const rig = await FleetRig.start();
  await rig.join(namesOf(count), { tools: { tool } });
  const client = await rig.client();
  return { rig, run: (options = {}) => client.run(tool, { name: 'tool', fanOut: 3, ...options }) };
}

test('a tree holds each gateway once, at its index, within its fan-out and levels', () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 400 }), fc.integer({ min: 2, max: 12 }), (size, fanOut) => {
      const members = namesOf(size).map((name) => ({ name }));
      const walk = (branch) => {
        const children = childrenOf(branch, fanOut);
        expect(children.length).toBeLessThanOrEqual(fanOut);
        return [branch, ...children.flatMap(walk)];
      };
      const nodes = walk({ members, parent: null, depth: 0, index: 0 });
      expect(nodes.map((node) => [node.members[0], node.index])).toEqual(
        members.map((each, at) => [each, at]),
      );
      expect(Math.max(...nodes.map(({ depth }) => depth)) + 1).toBe(levelsOf(size, fanOut));
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('by default a message of any type is copied, returned and gathered, in one round', async () => {
  const message = {
    id: 7,
    text: 'é',
    bytes: new Uint8Array([0, 255]),
    list: [1.5, null, [true]],
    inner: { id: 8 },
  };
  const { run } = await fleetOf(5, { distributeToTree: () => message });
  expect(await run()).toEqual({
    result: Array(5).fill(message),
    answered: namesOf(5),
    missing: [],
    rounds: 1,
  });
});

test('every hook gets what it is promised, round after round', async () => {
  const inits = [];
  const { run } = await fleetOf(6, {
    checkArguments: async ([step]) => ({ step: Number(step) }),
    initOnClient: ({ step }) => step * 100,
    initOnTree(args, fromClient, node) {
      inits.push([node.name, node.parent, node.depth, args, fromClient]);
      node.storage.set('sum', 0);
    },
    distributeToTree: (last) => (last?.total ?? 0) + 1,
    distributeOnTree: (message, descendants) => [message, ...descendants.map((count) => message + count)],
    onTree(part, { storage }) {
      storage.set('sum', storage.get('sum') + part);
      return storage.get('sum');
    },
    collateOnTree: ([own, ...below]) => [own, ...below.flat()],
    reapOnClient: (sums) => ({ sums, total: sums.reduce((a, b) => a + b) }),
    stopLoop: ({ total }) => total > 20,
  });
  const { result, rounds } = await run({ args: ['2'], fanOut: 2 });
  // The root's children have 2 and 1 descendants. The first round's parts are 1, 3, 3, 3, 2 and 2.
  expect([rounds, result.sums]).toEqual([2, [16, 20, 20, 20, 18, 18]]);
  expect(inits.sort()).toHaveLength(6);
  expect(inits[2]).toEqual(['g02', 'g01', 2, { step: 2 }, 200]);
});

test.each([
  ['the root', ['g00']],
  ['an inner node and a leaf', ['g01', 'g12']],
  ['a whole line from the root', ['g00', 'g01', 'g02']],
])('when %s dies mid-round, each survivor works once and is counted once', async (_, victims) => {
  const worked = [];
  const { rig, run } = await fleetOf(13, {
    async onTree(_part, { name }) {
      worked.push(name);
      await pause(50);
      if (victims.includes(name)) rig.kill(name);
      return name;
    },
  });
  const { result, answered, missing } = await run({ deadlineMs: 3000 });
  const survivors = namesOf(13).filter((name) => !victims.includes(name));
  expect([result, answered]).toEqual([survivors, survivors]);
  expect(missing.map(({ gateway }) => gateway)).toEqual(victims);
  expect(worked.sort()).toEqual(namesOf(13));
});

test.each([
  ['onTree', 'hangs', never, /over its time/],
  ['onTree', 'throws', () => Promise.reject(new Error('no luck')), /no luck/],
  ['initOnTree', 'hangs', never, /over its time/],
  ['initOnTree', 'throws', () => Promise.reject(new Error('no luck')), /no luck/],
])('an inner node whose %s %s costs its own answer only', async (hook, _, fault, reason) => {
  const tool = { initOnTree() {}, onTree: (_part, { name }) => name };
  const sound = tool[hook];
  tool[hook] = (...args) => (args.at(-1).name === 'g01' ? fault() : sound(...args));
  const { run } = await fleetOf(13, tool);
  const { result, missing } = await run({ deadlineMs: 2000 });
  expect(result).toEqual(namesOf(13).filter((name) => name !== 'g01'));
  expect(missing).toEqual([{ gateway: 'g01', reason: expect.stringMatching(reason) }]);
});

test('each gateway gets its own arguments, and no others', async () => {
  const rig = await FleetRig.start();
  const tool = { onTree: (_part, { ownArgs }) => ownArgs };
  await rig.join(namesOf(3), { signedTools: { tool } });
  const argsByGateway = new Map([
    ['g00', 5],
    ['g02', { six: 6 }],
  ]);
  const client = await rig.client();
  expect((await client.run(tool, { name: 'tool', key, argsByGateway })).result).toEqual([
    5,
    null,
    { six: 6 },
  ]);
  await expect(client.run(tool, { name: 'tool', argsByGateway })).rejects.toThrow('needs a key');
});

test('a late answer from a node that was given up on is not counted as well', async () => {
  const { rig, run } = await fleetOf(13, {
    // The round is still open when the late answer comes.
    onTree: (_part, { name }) => (name === 'g12' ? pause(900).then(() => name) : name),
  });
  const { broker } = rig.members.get('g01');
  const publish = broker.publish.bind(broker);
  broker.publish = (message) =>
    message.topic.endsWith('/g00') ? setTimeout(publish, 600, message) : publish(message);
  const { result } = await run({ deadlineMs: 3000 });
  expect(result).toEqual(namesOf(13).filter((name) => name !== 'g01'));
});

test('names those that are offline, unknown, or online without having joined', async () => {
  const { rig, run } = await fleetOf(3, { onTree: (_part, { name }) => name });
  await rig.link('a-stranger');
  rig.kill('g01');
  await pause(100);
  const { result, missing } = await run({
    gateways: ['a-stranger', ...namesOf(3), 'typo'],
    deadlineMs: 2000,
  });
  expect(result).toEqual(['g00', 'g02']);
  expect(Object.fromEntries(missing.map(({ gateway, reason }) => [gateway, reason]))).toEqual({
    'a-stranger': expect.stringMatching(/has not joined/),
    g01: 'It is offline.',
    typo: expect.stringMatching(/knows no gateway/),
  });
});

test('a long message goes in pieces, and one over the limit is refused', async () => {
  let size = 300_000;
  const bytesOf = () => Uint8Array.from({ length: size }, (_, at) => at % 251);
  const { run } = await fleetOf(4, { distributeToTree: bytesOf });
  const { result } = await run();
  expect(result.map((bytes) => Buffer.compare(bytes, bytesOf()))).toEqual([0, 0, 0, 0]);
  size = 3_000_000;
  await expect(run()).rejects.toThrow(/2 MB at most/);
});

test("a tool's own fault is reported as such", async () => {
  const { run } = await fleetOf(5, { distributeOnTree: () => [] });
  await expect(run()).rejects.toThrow(/distributeOnTree must return 4 parts/);
  await expect(run({ fanOut: 1 })).rejects.toThrow(/fanOut must be a whole number from 2 to 64/);
});

test('junk on its topic does not disturb a member', async () => {
  const { rig, run } = await fleetOf(2, { onTree: () => 1 });
  const broker = await rig.link();
  const junk = ['', '{}', Buffer.alloc(60_000, 0x81), Buffer.from([0x9a, 255, 255, 255, 255])];
  for (const payload of junk) await broker.deliver({ topic: 'casement/x/fleet/g00', payload, retain: false });
  expect((await run()).result).toEqual([1, 1]);
});

test('a gateway leaves a large silent branch to the client, which names every one of it', async () => {
  const rig = await FleetRig.start();
  const tool = { onTree: (_part, { name }) => name };
  await rig.join(['a', 'z'], { tools: { tool } });
  const broker = await rig.link();
  const online = (name) =>
    broker.deliver({ topic: `casement/${name}/status`, payload: 'online', retain: true });
  await Promise.all(namesOf(400).map(online));
  const { result, missing } = await (await rig.client()).run(tool, {
    name: 'tool',
    fanOut: 20,
    deadlineMs: 4000,
  });
  expect([result, missing.length]).toEqual([['z'], 401]);
  expect(missing[0]).toEqual({ gateway: 'a', reason: expect.stringMatching(/too many gateways/) });
});
