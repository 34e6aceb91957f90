import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { encode } from '../../../src/fleet/codec.ts';
import { statusTool } from '../../../src/fleet/tools/status.ts';
import { FleetTransport } from '../../../src/fleet/transport.ts';
import { HOUR_MS } from '../../../src/time/clock.ts';
import { eventually } from '../../support/processes.ts';
import { FleetRig } from './rig.ts';

/** One gateway, and a party that is both its parent and all of its descendants. */
async function surrounded(replyTo = () => undefined) {
  const rig = await FleetRig.start();
  const fragile = { distributeOnTree: (message) => Array(65).fill(message) };
  await rig.join(['g'], { tools: { status: statusTool, fragile } });
  const waiting = new Map();
  const asked = [];
  const transport = new FleetTransport(await rig.link(), 'x', (_from, envelope) => {
    if (envelope.kind === 'ask') {
      const reply = replyTo(envelope);
      asked.push(envelope.id);
      if (reply) transport.sendAndForget('g', { id: envelope.id, ...reply });
    } else if (envelope.kind !== 'working') waiting.get(envelope.id)?.(envelope);
  });
  const ask = ({ descendants = 0, fanOut = 64, message = encode(null), tool = 'status', args }) => {
    const id = randomUUID();
    const order = encode({ id, tool: { name: tool }, args, fromClient: null, lifeMs: HOUR_MS });
    const terms = { order, round: 1, fanOut, patienceMs: HOUR_MS, marginMs: 0 };
    const members = ['g', ...Array(descendants).fill('x')].map((name) => ({ name }));
    const branch = { members, parent: null, depth: 0, index: 0 };
    transport.sendAndForget('g', { kind: 'ask', id, terms, branch, message, withinMs: HOUR_MS });
    return new Promise((resolve) => waiting.set(id, resolve));
  };
  return { ask, asked };
}

const answerOf = (value, missing = []) => ({ kind: 'answer', collected: { value, missing } });

test.each([
  ['objects', {}],
  ['byte strings', new Uint8Array()],
])('short answers that would unpack into millions of %s are refused unread', async (_, empty) => {
  const value = encode([Array(30_000).fill(empty)]);
  const { ask } = await surrounded(() => answerOf(value));
  expect(await ask({ descendants: 64, tool: 'fragile' })).toMatchObject({
    reason: expect.stringMatching(/too much/),
  });
  expect(await ask({})).toMatchObject({ kind: 'answer' });
});

test('an answer cannot name as missing a gateway outside its own branch', async () => {
  const missing = ['g', 'x', 'x', 'elsewhere'].map((gateway) => ({ gateway, reason: 'Gone.' }));
  const { ask } = await surrounded(() => answerOf(undefined, missing));
  expect((await ask({ descendants: 1 })).collected.missing).toEqual([{ gateway: 'x', reason: 'Gone.' }]);
});

test('a round that has failed waits for nobody', async () => {
  // Standing in for the first child fails the round, and the other 63 never answer.
  const { ask } = await surrounded(({ branch }) =>
    branch.index === 1 ? { kind: 'refusal', reason: 'No.' } : undefined,
  );
  for (let round = 0; round < 6; round += 1)
    expect((await ask({ descendants: 65, tool: 'fragile' })).reason).toMatch(/must return 2 parts/);
});

test('an unsigned order, which outlasts its round, must be short', async () => {
  const { ask } = await surrounded();
  const { reason } = await ask({ tool: 'ticket', args: Array(100_000).fill({}) });
  expect(reason).toMatch(/4 kB at most/);
});

test('a ninth round at once is refused', async () => {
  const { ask, asked } = await surrounded();
  for (let round = 0; round < 8; round += 1) void ask({ descendants: 1 });
  await eventually(() => expect(asked).toHaveLength(8));
  expect((await ask({})).reason).toMatch(/busy/);
});
