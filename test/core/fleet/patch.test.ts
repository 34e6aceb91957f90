import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { isObject } from '../../../src/common/is-object.ts';
import { patchSite } from '../../../src/config/editor/patch.ts';

/** RFC 7396, on values. */
function merged(target, patch) {
  if (!isObject(patch)) return patch;
  const result = isObject(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else result[key] = merged(result[key], value);
  }
  return result;
}

test('patching the text gives what merging the values would, in any layout', () => {
  const { object } = fc.letrec((tie) => ({
    object: fc.dictionary(fc.constantFrom('a', 'b', 'c', '"'), tie('value'), { noNullPrototype: true }),
    value: fc.oneof({ maxDepth: 3 }, fc.constantFrom(null, 1, 'x,', [1, null]), tie('object')),
  }));
  const layouts = [
    (site) => JSON.stringify(site),
    (site) => JSON.stringify(site, null, 2).replaceAll('\n', ' // note, }\r\n'),
    (site) => JSON.stringify(site, null, 2).replace(/\n *}/g, ' /* , */ ,$&'),
  ];
  fc.assert(
    fc.property(object, object, fc.constantFrom(...layouts), (site, patch, layOut) => {
      const errors = [];
      const patched = parse(patchSite(layOut(site), patch), errors, { allowTrailingComma: true });
      expect([patched, errors]).toEqual([merged(site, patch), []]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('comments stay, "*" reaches every room, and a room by name wins over it', () => {
  const site = `// East wing
{
  "cycleSeconds": 60, // as agreed
  "altitudeM": 30,
  "rooms": {
    "a": {
      // Faces south.
      "volumeM3": 100
    },
    "b": { "comfort": { "co2Ppm": 1200 /* labs */ } }
  }
}`;
  const rooms = { '*': { comfort: { co2Ppm: 900 } }, b: { comfort: { co2Ppm: 800 } } };
  expect(patchSite(site, { altitudeM: null, rooms })).toBe(`// East wing
{
  "cycleSeconds": 60, // as agreed
  "rooms": {
    "a": {
      "comfort": { "co2Ppm": 900 },
      // Faces south.
      "volumeM3": 100
    },
    "b": { "comfort": { "co2Ppm": 800 /* labs */ } }
  }
}`);
});
