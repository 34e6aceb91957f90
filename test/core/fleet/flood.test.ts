import { expect, test } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { encode } from '../../../src/fleet/codec.ts';
import { RateLimiter } from '../../../src/fleet/rate-limiter.ts';
import { FleetTransport } from '../../../src/fleet/transport.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { eventually } from '../../support/processes.ts';
import { FleetRig } from './rig.ts';

function admitted(gate, count, { from = () => 'a', bytes = 100, work = () => {} } = {}) {
  let read = 0;
  for (let index = 0; index < count; index += 1) {
    gate.admit(from(index), bytes, () => {
      read += 1;
      work();
    });
  }
  return read;
}

test('a sender gets its burst and then its rate, by count and by size', async () => {
  const clock = new VirtualClock();
  const gate = new RateLimiter(clock, silentLog);
  const both = () => [admitted(gate, 5000), admitted(gate, 5000, { from: () => 'b', bytes: 32 * 1024 })];
  expect(both()).toEqual([400, 256]);
  await clock.advance(1000);
  expect(both()).toEqual([100, 64]);
});

test('short messages that are slow to read get a tenth of the time', async () => {
  const clock = new VirtualClock();
  const gate = new RateLimiter(clock, silentLog);
  const slow = { work: () => clock.stall(10) };
  expect(admitted(gate, 5000, slow)).toBeLessThan(50);
  await clock.advance(1000);
  expect(admitted(gate, 5000, slow)).toBe(11);
});

test('one long stall shuts nobody out', () => {
  const clock = new VirtualClock();
  const gate = new RateLimiter(clock, silentLog);
  admitted(gate, 1, { work: () => clock.stall(5000) });
  expect(admitted(gate, 100)).toBe(100);
});

test('ever new names gain little', () => {
  const gate = new RateLimiter(new VirtualClock(), silentLog);
  expect(admitted(gate, 50_000, { from: (index) => `n${index}` })).toBe(16 * 400);
});

test('a flood of orders is dropped with one log line, and others are still answered', async () => {
  const rig = await FleetRig.start();
  const warnings = [];
  const log = { ...silentLog, warn: (line) => warnings.push(line) };
  await rig.join(['g'], { log, clock: new VirtualClock(), tools: { tool: { onTree: () => 1 } } });
  const link = await rig.link();
  let replies = 0;
  const transport = new FleetTransport(link, 'noisy', () => (replies += 1));
  const order = encode({ id: 'x', tool: { name: 'tool' }, args: null, fromClient: null, lifeMs: 1000 });
  const terms = { order, round: 1, fanOut: 2, patienceMs: 1000, marginMs: 0 };
  const branch = { members: [{ name: 'g' }], parent: null, depth: 0, index: 0 };
  for (let count = 0; count < 2000; count += 1)
    transport.sendAndForget('g', {
      kind: 'ask',
      id: `${count}`,
      terms,
      branch,
      message: encode(null),
      withinMs: 1000,
    });
  await link.deliver({ topic: 'sent', payload: '', retain: false });

  expect((await (await rig.client()).run({}, { name: 'tool' })).result).toEqual([1]);
  await eventually(() => expect(replies).toBe(400));
  expect(warnings).toEqual([expect.stringMatching(/too fast.*noisy/)]);
});

// Each pause is what the round would cost of a gateway's rate.
test.each([
  ['that a slow gateway takes 9 ms to read', {}, 90],
  ['with a large message', { distributeToTree: () => new Uint8Array(300_000) }, 150],
  ['with a large result', { distributeToTree: () => 1, onTree: () => new Uint8Array(300_000) }, 150],
])("a tool's rounds %s are no flood", async (_, hooks, pauseMs) => {
  const rig = await FleetRig.start();
  const tool = { onTree: () => 1, ...hooks, stopLoop: (_reaped, { number }) => number === 4 };
  await rig.join(['g'], { tools: { tool } });
  const client = await rig.client();
  const startMs = performance.now();
  expect((await client.run(tool, { name: 'tool' })).missing).toEqual([]);
  expect(performance.now() - startMs).toBeGreaterThan(3 * pauseMs);
});
