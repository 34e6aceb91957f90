import { deflateSync, inflateSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expand } from '../../../src/store/segments/field.ts';
import { MalformedPack, openPack, pack, unpack } from '../../../src/store/segments/pack.ts';
import { ValuePool } from '../../../src/store/segments/value-pool.ts';

const awkward = fc.constantFrom(
  '],"parts":[',
  '{"scale":',
  '\\',
  '"}',
  '21.5 °C 🌡',
  { a: 1, parts: [2] },
  -0.5,
  2 ** 44,
);
const records = fc.array(
  fc.record({ body: fc.oneof(fc.jsonValue(), awkward, fc.array(awkward), fc.integer()) }),
);

test('a skimmed pack holds what a parsed one does, pooled or not', () => {
  const pool = new ValuePool();
  const property = fc.property(records, fc.constantFrom(0, 1, 2, 12), (written, levels) => {
    const packed = pack(written, levels);
    expect(expand(openPack(packed).compact(), written.length)).toEqual(unpack(packed));
    expect(expand(openPack(packed).compact(pool), written.length)).toEqual(unpack(packed));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a pool gives equal values of different packs as one', () => {
  const pool = new ValuePool();
  const read = (...levels) => openPack(pack(levels.map((ppm) => ({ cause: ['air', ppm] })))).compact(pool);
  expect(read(900, 800)[1]).toBe(read(800)[0]);
});

test('a pack that is cut short anywhere within its column is malformed', () => {
  const text = inflateSync(pack([{ body: { a: [1, 'x2'] } }, { body: null }]));
  for (let length = 0; length < text.length - 2; length++)
    expect(() => openPack(deflateSync(text.subarray(0, length)))).toThrow(MalformedPack);
});
