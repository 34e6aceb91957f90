import fc from 'fast-check';
import sqlite from 'node-sqlite3-wasm';
import { expect, onTestFinished, test } from 'vitest';
import { matcherFor } from '../../../src/store/containers/selector.ts';

const reading = {
  room: "b'12",
  co2: 900,
  isOpen: true,
  note: null,
  at: { floor: 2 },
  tags: ['x'],
  'pm-2': 4,
};

test.each([
  [{}, true],
  [{ template: { co2: 900, at: { floor: 2 }, tags: ['x'], note: null } }, true],
  [{ template: { co2: '900' } }, false],
  [{ template: { tags: [] } }, false],
  [{ template: { missing: null } }, false],
  [{ template: { missing: undefined } }, false],
  [{ template: { co2: 900 }, where: 'co2 > 900' }, false],
  [{ where: `room = 'b''12' and at.floor = 2 AND isOpen = true AND "pm-2" > -1e3` }, true],
  [{ where: 'co2 BETWEEN ? AND ?', parameters: [900, 901] }, true],
  [{ where: 'room LIKE :start', parameters: { start: 'b_1%' } }, true],
  [{ where: "room LIKE 'b.*'" }, false],
  [{ where: 'room = ?', parameters: ["x' OR 1 = 1 OR room = 'x"] }, false],
  [{ where: 'room = ?', parameters: ['room'] }, false],
  [{ where: "co2 = '900' OR co2 <> '900'" }, false],
  [{ where: 'note IS NULL AND co2 IS NOT NULL' }, true],
  [{ where: 'missing = 1 OR co2 = 900' }, true],
])('%j selects a reading: %s', (selector, isSelected) => {
  expect(matcherFor(selector)(reading)).toBe(isSelected);
});

test.each(['= 1', '<> 1', '= other', 'IN (1)', 'NOT IN (1)', "LIKE '%'", 'BETWEEN 0 AND 1', 'IS NULL'])(
  'a missing field does not match "%s", nor its negation',
  (condition) => {
    for (const field of ['missing', 'constructor', 'room.length'])
      expect(matcherFor({ where: `${field} ${condition} OR NOT ${field} ${condition}` })(reading)).toBe(
        false,
      );
  },
);

test.each([
  [{ co2: 900 }, 'go inside "template"'],
  ['co2 > 1', 'A selector is an object'],
  [{ where: '' }, 'needs a field or a value at its end'],
  [{ where: 'co2 > 1; DROP' }, 'needs AND or OR at character 8, not ;'],
  [{ where: "room = 'b" }, 'a field or a value at character 8'],
  [{ where: 'note = NULL' }, 'a field or a value'],
  [{ where: '(co2 > 1' }, 'needs ) at its end'],
  [{ where: 'co2 > ?' }, 'Parameter 1'],
  [{ where: 'co2 > :limit', parameters: { limit: {} } }, 'Parameter :limit'],
  [{ where: 'co2 > ?', parameters: [1, 2] }, '1 "?" for 2 parameters'],
  [{ where: `${'('.repeat(33)}a = 1${')'.repeat(33)}` }, '32 deep'],
  [{ where: 'a'.repeat(4097) }, '4096 characters'],
])('bad selector %# is refused', (selector, message) => {
  expect(() => matcherFor(selector)).toThrow(message);
});

test('a pattern with many wildcards does not backtrack', () => {
  expect(matcherFor({ where: `a LIKE '${'%a'.repeat(100)}%b'` })({ a: 'a'.repeat(60_000) })).toBe(false);
});

test('queries select what SQLite selects', () => {
  const database = new sqlite.Database();
  onTestFinished(() => database.close());
  const number = fc.constantFrom('a', 'b', '0', '1', '2');
  const text = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 4 });
  const words = (...parts) =>
    fc
      .tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)))
      .map((all) => all.join(' '));
  const not = fc.constantFrom('', 'NOT');
  const { where } = fc.letrec((tie) => ({
    where: fc.oneof(
      { maxDepth: 4 },
      words(number, fc.constantFrom('=', '<>', '<', '<=', '>', '>='), number),
      words(number, not, 'IN (', number, ',', number, ')'),
      words(number, not, 'BETWEEN', number, 'AND', number),
      words(
        's',
        not,
        'LIKE',
        text('x', 'y', '%', '_').map((pattern) => `'${pattern}'`),
      ),
      { weight: 4, arbitrary: words(not, tie('where'), fc.constantFrom('AND', 'OR'), tie('where')) },
      words(not, '(', tie('where'), ')'),
    ),
  }));
  const row = fc.record({ a: fc.nat(2), b: fc.nat(2), s: text('x', 'y') }, { requiredKeys: [] });
  const property = fc.property(where, row, (query, value) => {
    const { a = null, b = null, s = null } = value;
    const rows = database.all(`SELECT 1 FROM (SELECT ? AS a, ? AS b, ? AS s) WHERE ${query}`, [a, b, s]);
    expect(matcherFor({ where: query })(value)).toBe(rows.length === 1);
  });
  fc.assert(property, { seed: 5, numRuns: 2000 });
});
