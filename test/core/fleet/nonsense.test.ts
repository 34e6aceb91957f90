import { expect, test } from 'vitest';
import { askGateways, budgetToolOf, termsSchema } from '../../../src/fleet/budget/tool.ts';
import { decode, encode } from '../../../src/fleet/codec.ts';
import { statusTool } from '../../../src/fleet/tools/status.ts';
import { FleetRig, key, namesOf } from './rig.ts';

const NAMES = namesOf(7);
const ROOM = { co2: 800, temperature: 21, window: 0, heating: 0, mode: 'auto', alarms: [] };
const heatBudget = { terms: { shareWatts: 4, reserveWatts: 2, mostWatts: 6 } };

/** Seven gateways on three levels. `spoil` changes each answer that the `culprit` sends. */
async function fleetWith(culprit, spoil) {
  const rig = await FleetRig.start();
  await rig.join(NAMES, {
    tools: { status: statusTool },
    signedTools: { budget: budgetToolOf({ heatBudget }) },
    rooms: () => ({ b12: ROOM }),
  });
  const { broker } = rig.members.get(culprit);
  const publish = broker.publish.bind(broker);
  broker.publish = (message) => {
    const piece = decode(message.payload);
    const envelope = decode(piece.bytes);
    if (envelope.kind === 'answer') envelope.collected.value = spoil(decode(envelope.collected.value));
    publish({ ...message, payload: Buffer.from(encode({ ...piece, bytes: encode(envelope) })) });
  };
  return rig.client();
}

const blamed = (gateway) => [{ gateway, reason: expect.stringMatching(/^Its answer makes no sense/) }];
const withRooms = (change) => (status) =>
  encode({ ...status, rooms: status.rooms.map((room) => ({ ...room, ...change })) });

test.each([
  ['g00', 'broken bytes', () => Uint8Array.of(0x9f, 0xff, 0x1c)],
  ['g01', 'broken bytes', () => Uint8Array.of(0x82, 0x01)],
  ['g00', 'another type', () => encode('junk')],
  ['g01', 'no value', () => undefined],
  ['g02', 'a sum that is no number', (status) => encode({ ...status, sums: { ...status.sums, sumC: NaN } })],
  ['g01', 'a temperature in words', withRooms({ temperature: 'warm' })],
  ['g02', "another gateway's room", withRooms({ gateway: 'g06' })],
])('when %s answers with %s, it alone is missing', async (culprit, _, spoil) => {
  const client = await fleetWith(culprit, spoil);
  const { result, missing } = await client.run(statusTool, { name: 'status', fanOut: 2 });
  expect(missing).toEqual(blamed(culprit));
  expect(result.rooms.map(({ gateway }) => gateway)).toEqual(NAMES.filter((name) => name !== culprit));
  expect(result.sums).toMatchObject({ rooms: 6, sumC: 6 * 21 });
});

test.each([
  ['a ticket too long to send back', ([[name]]) => [[name, 'x'.repeat(100)]]],
  ['a result that is no pair', () => [null]],
  ['no result', () => []],
  ["another gateway's terms", ([[name, given]]) => [[typeof given === 'string' ? name : 'g00', given]]],
])('a signed round outlasts %s', async (_, spoil) => {
  const client = await fleetWith('g03', (results) => encode(spoil(results)));
  const { answers, missing } = await askGateways(client, { key, fanOut: 2 }, termsSchema);
  expect(missing).toEqual(blamed('g03'));
  expect(answers.size).toBe(6);
});
