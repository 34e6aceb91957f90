import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { decode, encode } from '../../../src/fleet/codec.ts';
import { digestOf, signatureFor } from '../../../src/fleet/signatures.ts';
import { FleetTransport } from '../../../src/fleet/transport.ts';
import { DAY_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { FleetRig, key } from './rig.ts';

/** One gateway in virtual time, and a client that writes its own letters. */
async function gatewayWithCounter(parts = {}) {
  const rig = await FleetRig.start();
  const clock = new VirtualClock(Date.parse('2027-01-11'));
  const ran = [];
  const join = () =>
    rig.join(['a'], { clock, signedTools: { note: { onTree: (_, { args }) => ran.push(args) } }, ...parts });
  await join();
  let onReply = (_letter) => {};
  const broker = await rig.link();
  const transport = new FleetTransport(
    broker,
    'operator',
    (_from, envelope) => envelope.kind !== 'working' && onReply(envelope),
  );
  await broker.deliver({ topic: 'subscribed', payload: '', retain: false });
  const ask = (order, seal, round = 1) =>
    new Promise((resolve) => {
      onReply = (envelope) => resolve(envelope.reason ?? decode(envelope.collected.value));
      const terms = { order, round, fanOut: 2, patienceMs: 1000, marginMs: 0 };
      const branch = { members: [{ name: 'a', seal }], parent: null, depth: 0, index: 0 };
      transport.sendAndForget('a', {
        kind: 'ask',
        id: 'x',
        terms,
        branch,
        message: encode(null),
        withinMs: 5000,
      });
    });
  const signed = async (args, permit = {}, signer = key) => {
    const [[, ticket]] = await ask(orderOf('ticket'));
    const order = orderOf('note', args);
    return [
      order,
      signatureFor({ digest: digestOf(order), round: 1, gateway: 'a', ticket, ...permit }, signer),
    ];
  };
  const restart = () => {
    rig.kill('a');
    return join();
  };
  return { clock, ran, ask, signed, restart };
}

function orderOf(name, args = null) {
  return encode({
    id: String(Math.random()),
    tool: { name },
    args,
    fromClient: null,
    lifeMs: 10 * MINUTE_MS,
  });
}

test('the signature covers the key, the arguments, the gateway and the round', async () => {
  const { ran, ask, signed } = await gatewayWithCounter();
  const [order, seal] = await signed('wanted');
  const altered = encode({ ...decode(order), args: 'altered' });
  expect(await ask(order, undefined)).toMatch(/only when signed/);
  expect(await ask(altered, seal)).toMatch(/not signed for this gateway/);
  expect(await ask(...(await signed('other', { gateway: 'b' })))).toMatch(/not signed for this gateway/);
  const [ownOrder, ownSeal] = await signed('other', { own: encode(1) });
  for (const own of [encode(2), undefined])
    expect(await ask(ownOrder, { ...ownSeal, own })).toMatch(/not signed for this gateway/);
  const stranger = generateKeyPairSync('ed25519').privateKey;
  expect(await ask(...(await signed('other', {}, stranger)))).toMatch(/not signed for this gateway/);
  expect(await ask(order, seal)).toEqual([1]);
  expect(await ask(order, seal, 2)).toMatch(/not signed for this gateway/);
  expect(ran).toEqual(['wanted']);
});

test('an order runs once, however often it comes, whatever the date, and also across a restart', async () => {
  const { clock, ran, ask, signed, restart } = await gatewayWithCounter();
  const [used, unused] = [await signed('used'), await signed('unused')];
  expect([await ask(...used), await ask(...used)]).toEqual([[1], [1]]);
  for (let count = 0; count < 8; count += 1) await ask(...(await signed('crowding')));
  clock.stepWall(-DAY_MS);
  expect(await ask(...used)).toMatch(/has been used/);
  await restart();
  expect(await ask(...used)).toMatch(/has been used/);
  expect(await ask(...unused)).toMatch(/from before a restart/);
  expect(ran.filter((args) => args !== 'crowding')).toEqual(['used']);
});

test('an order expires by elapsed time, and not by the date', async () => {
  const { clock, ran, ask, signed } = await gatewayWithCounter();
  const [early, late] = [await signed('early'), await signed('late')];
  clock.stepWall(365 * DAY_MS);
  await clock.advance(9 * MINUTE_MS);
  await ask(...early);
  clock.stepWall(-3650 * DAY_MS);
  await clock.advance(MINUTE_MS);
  expect(await ask(...late)).toMatch(/has expired/);
  const [order, { ticket }] = early;
  const second = signatureFor({ digest: digestOf(order), round: 2, gateway: 'a', ticket }, key);
  expect(await ask(order, second, 2)).toMatch(/has been used/);
  expect(ran).toEqual(['early']);
});

test('with no key pinned, code and signed tools are refused, signed or not', async () => {
  const rig = await FleetRig.start();
  await rig.join(['a'], { keys: [], signedTools: { note: {} } });
  const client = await rig.client();
  for (const options of [{ code: 'export default {}' }, { name: 'note' }]) {
    for (const signing of [{ key }, {}]) {
      const { missing } = await client.run({}, { ...options, ...signing });
      expect(missing).toEqual([{ gateway: 'a', reason: expect.stringMatching(/pins no key/) }]);
    }
  }
});
