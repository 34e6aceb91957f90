import fc from 'fast-check';
import { expect } from 'vitest';
import { InputError } from '../../src/common/errors.ts';

const MAX_CPU_MS = 1000;
const MAX_MESSAGE = 30_000;

/** `SEED=7 RUNS=20000 npx vitest run fuzz` looks further. */
export function fuzzing(usualRuns: number) {
  return { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? usualRuns) };
}

/** Any JSON, and often the kinds that careless code trips on. */
export const awkwardJson = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(
    null,
    '',
    '__proto__',
    'constructor',
    '\u0000',
    '#',
    -1,
    0,
    0.5,
    1e308,
    true,
    [],
    [null],
    {},
  ),
  fc.constantFrom('{"toString":1}', '{"__proto__":{}}', '{"length":1e9}').map((text) => JSON.parse(text)),
);

function pathsIn(json: unknown): string[][] {
  if (typeof json !== 'object' || json === null) return [];
  return Object.entries(json).flatMap(([key, value]) => [
    [key],
    ...pathsIn(value).map((path) => [key, ...path]),
  ]);
}

/** Good JSON with a few values replaced, removed, or copied from elsewhere in it. */
export function damagedJson(good: object) {
  const path = fc.constantFrom(...pathsIn(good));
  const at = (json, keys) => keys.reduce((value, key) => value?.[key], json);
  const value = fc.oneof(
    awkwardJson,
    fc.constant(undefined),
    path.map((keys) => at(good, keys)),
  );
  return fc.array(fc.tuple(path, value), { minLength: 1, maxLength: 3 }).map((edits) => {
    let text = JSON.stringify(good);
    for (const [keys, value] of edits) {
      const json = JSON.parse(text);
      const parent = at(json, keys.slice(0, -1));
      if (
        typeof parent === 'object' &&
        parent !== null &&
        !(Array.isArray(parent) && Number.isNaN(+keys.at(-1)))
      )
        parent[keys.at(-1)] = value;
      text = JSON.stringify(json);
    }
    return JSON.parse(text);
  });
}

/** Good text with a few stretches replaced by the format's own words, or by anything. */
export function damagedText(good: string, words: string[]) {
  const insert = fc.oneof(fc.constantFrom('', ...words), fc.string({ unit: 'binary', maxLength: 3 }));
  const edit = fc.tuple(fc.noBias(fc.nat(good.length)), fc.nat(8), insert);
  return fc
    .array(edit, { minLength: 1, maxLength: 4 })
    .map((edits) =>
      edits.reduce((text, [at, length, word]) => text.slice(0, at) + word + text.slice(at + length), good),
    );
}

/** Resolves to the result, or to nothing after a refusal fit for a user. Either must come quickly. */
export async function readOrRefuse<Result>(read: () => Result): Promise<Awaited<Result> | undefined> {
  const before = process.cpuUsage();
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    expect(error.message).not.toMatch(/\[object |Cannot read prop|is not a function|Invalid type/);
    expect(error.message.length).toBeLessThan(MAX_MESSAGE);
    return undefined;
  } finally {
    expect(process.cpuUsage(before).user / 1000).toBeLessThan(MAX_CPU_MS);
  }
}
