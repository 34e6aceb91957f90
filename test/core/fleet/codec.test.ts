import fc from 'fast-check';
import { expect, test } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { decode, encode, unpackedSizeOf } from '../../../src/fleet/codec.ts';
import { FleetMember } from '../../../src/fleet/member.ts';
import { statusTool } from '../../../src/fleet/tools/status.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { ProcessClock } from '../../faults/process-clock.ts';

const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom('__proto__', 'constructor', 'toString', '\uFEFFa'),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, undefined, true, false),
    fc.double().filter((number) => !Object.is(number, -0)),
    fc.maxSafeInteger(),
    text,
    fc.uint8Array(),
    fc.array(tie('value')),
    fc.array(fc.tuple(text, tie('value'))).map(Object.fromEntries),
  ),
}));

const edits = fc.array(fc.tuple(fc.nat(), fc.integer({ min: 0, max: 255 })), { minLength: 1, maxLength: 3 });

function edited(bytes, changes) {
  const copy = Uint8Array.from(bytes);
  for (const [at, byte] of changes) copy[at % copy.length] = byte;
  return copy;
}

test('every message arrives as it was sent', () => {
  const arrives = (sent) => {
    const arrived = decode(encode(sent));
    expect(arrived).toEqual(sent);
    expect(encode(arrived)).toEqual(encode(sent));
  };
  fc.assert(fc.property(value, arrives), { seed: 1, numRuns: 500 });
});

test('spoiled bytes give an error, or a value that can be sent on', () => {
  const spoiled = fc.oneof(
    fc.uint8Array(),
    fc.tuple(value, edits).map(([sent, changes]) => edited(encode(sent), changes)),
  );
  const isSound = (bytes) => {
    let arrived: unknown;
    try {
      arrived = decode(bytes);
    } catch (error) {
      expect(error.constructor).toBe(Error);
      return;
    }
    expect(unpackedSizeOf(bytes)).toBeGreaterThan(bytes.length);
    expect(encode(decode(encode(arrived)))).toEqual(encode(arrived));
  };
  fc.assert(fc.property(spoiled, isSound), { seed: 2, numRuns: 2000 });
});

test.each([
  ['claims four billion items', Uint8Array.of(0x9a, 255, 255, 255, 255), /not enough/],
  ['claims four billion bytes', Uint8Array.of(0x5a, 255, 255, 255, 255), /not enough/],
  ['has too many values', encode(Array(250_000).fill(0)), /250000 values/],
  ['is nested without end', new Uint8Array(200_000).fill(0x81), /nested/],
])('a message that %s is refused', (_, bytes, cause) => {
  expect(() => decode(bytes)).toThrow(cause);
});

test('nesting is counted by depth, and not by breadth', () => {
  const nested = (depth) =>
    depth === 0 ? 0 : [{}, { a: [] }, 1].slice(0, depth > 2 ? 3 : 0).concat([nested(depth - 1)]);
  expect(decode(encode(nested(100)))).toEqual(nested(100));
  expect(() => decode(encode(nested(101)))).toThrow('100 deep');
});

test('no spoiled order makes a gateway throw, or keep a timer', async () => {
  const order = encode({ id: 'x', tool: { name: 'status' }, args: {}, fromClient: null, lifeMs: 1000 });
  const terms = { order, round: 1, fanOut: 2, patienceMs: 1000, marginMs: 10 };
  const branch = { members: [{ name: 'g' }, { name: 'h' }], parent: null, depth: 0, index: 0 };
  const ask = encode({ kind: 'ask', id: 'x', terms, branch, message: encode(null), withinMs: 5000 });
  const piece = encode({ id: 'x', index: 0, count: 1, bytes: ask });
  const endings = new Set();
  const survives = async (changes) => {
    const clock = new VirtualClock();
    const own = new ProcessClock(clock);
    let hear = (..._message) => {};
    const broker = {
      listen(_filter, _kind, listener) {
        hear = listener;
        return () => {};
      },
      publish: ({ payload }) => endings.add(decode(decode(payload).bytes).kind),
    };
    const parts = { name: 'g', broker, clock: own, log: silentLog, keys: [], rooms: () => ({}) };
    const member = new FleetMember({ ...parts, tools: { status: statusTool } });
    hear('', 'casement/x/fleet/g', false, Buffer.from(edited(piece, changes)));
    await clock.advance(100_000);
    member.close();
    expect(own.pendingTimers).toBe(0);
  };
  await fc.assert(fc.asyncProperty(edits, survives), { seed: 3, numRuns: 1000 });
  expect([...endings].sort()).toEqual(['answer', 'ask', 'refusal', 'working']);
});
