import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const page = readFileSync('docs/reference/guarantees.md', 'utf8');

test('every guarantee and limit names a test that exists', () => {
  const tables = page.split(/\n\n/).filter((block) => /^\|.*\| Tests? +\|\n/.test(block));
  const rows = tables.flatMap((table) => table.trim().split('\n').slice(2));
  expect(rows.length).toBeGreaterThan(20);
  for (const row of rows) expect(row).toMatch(/`test\/\S+\.ts`/);
  const paths = [...page.matchAll(/`(test\/\S+)`/g)].map(([, path]) => path);
  expect(paths.filter((path) => !existsSync(path))).toEqual([]);
});

test('every command is a script', () => {
  const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));
  const text = page + readFileSync('docs/internals/testing.md', 'utf8');
  for (const [, name] of text.matchAll(/npm run ([\w:]+)/g)) expect(scripts).toHaveProperty([name]);
});
