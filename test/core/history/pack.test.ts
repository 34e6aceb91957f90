import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openNoisySchool } from '../../../bench/speed/noisy-school.ts';
import { pack, unpack } from '../../../src/store/segments/pack.ts';
import { VolatileStorage } from '../../../src/store/volatile-storage.ts';
import { HOUR_MS } from '../../../src/time/clock.ts';

/** Compared as text, so that the order of keys counts too. */
function expectLossless(bodies: unknown[]) {
  const json = JSON.stringify(bodies.map((body, sequence) => ({ sequence, stream: 's', wallMs: 0, body })));
  expect(JSON.stringify(unpack(pack(JSON.parse(json))))).toBe(json);
}

const number = fc.oneof(
  fc.integer().map((hundredths) => hundredths / 100),
  fc.maxSafeInteger(),
  fc.double(),
);
const text = fc.string({ unit: fc.constantFrom(...'00159..-e °\ud800'), maxLength: 30 });
const field = fc.oneof(number, text, fc.jsonValue({ maxDepth: 2 }));
const room = fc.dictionary(fc.constantFrom('co2', 'reason', 'length', 'steps', '__proto__', '7'), field);

test('records come back exactly, whatever fields and rooms they gain or lose', () => {
  const cycles = fc.array(fc.record({ rooms: fc.array(room, { maxLength: 3 }) }));
  fc.assert(
    fc.property(fc.oneof(cycles, fc.array(number), fc.array(text), fc.array(fc.jsonValue())), expectLossless),
    {
      seed: 1,
      numRuns: 1000,
    },
  );
});

test('deep nesting is kept', () => {
  expectLossless([JSON.parse(`${'['.repeat(1000)}1${']'.repeat(1000)}`)]);
});

test('a changed byte is noticed', () => {
  const packed = pack([{ sequence: 1, stream: 's', wallMs: 0, body: 'text' }]);
  packed[20] ^= 1;
  expect(() => unpack(packed)).toThrow('malformed');
});

test("a noisy school's morning packs to under 10 bytes a room-record", async () => {
  const storage = new VolatileStorage(60);
  const { gateway, clock } = await openNoisySchool(12, storage);
  gateway.start();
  await clock.advance(9 * HOUR_MS);
  const records = JSON.parse(JSON.stringify(await storage.read('cycle', 0, 60)));
  const packed = pack(records);
  expect(unpack(packed)).toEqual(records);
  expect(packed.length / (60 * 12)).toBeLessThan(10);
});
