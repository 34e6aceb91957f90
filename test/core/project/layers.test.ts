import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../disk.ts';

function checkStore(files) {
  const root = tempFolder();
  mkdirSync(join(root, 'store'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, 'store', name), text);
  return spawnSync(process.execPath, ['--import', 'tsx', 'scripts/check-layers.ts', root], {
    encoding: 'utf8',
  });
}

test('the layer check refuses an engine that imports the domain', () => {
  expect(
    checkStore({ 'bad.ts': "import '../time/clock.ts';\nimport type { Room } from '../room/room.ts';\n" }),
  ).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('store/bad.ts may not import room/room.ts'),
    stdout: 'Layers: 1 files, 1 faults.\n',
  });
});

test('it refuses a cycle, even one that types or a re-export close', () => {
  expect(
    checkStore({
      'a.ts': "import { b } from './b.ts';",
      'b.ts': "export { b } from './c.ts';",
      'c.ts': "import type { A } from './a.ts';",
    }),
  ).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('import cycle: store/a.ts -> store/b.ts -> store/c.ts -> store/a.ts'),
    stdout: 'Layers: 3 files, 1 faults.\n',
  });
});

test('two ways to one file are no cycle, and nor is a part loaded on demand', () => {
  expect(
    checkStore({
      'a.ts': "import './b.ts';\nimport './c.ts';",
      'b.ts': "import './c.ts';",
      'c.ts': "export const load = () => import('./a.ts');",
    }),
  ).toMatchObject({ status: 0, stdout: 'Layers: 3 files, 0 faults.\n' });
});
