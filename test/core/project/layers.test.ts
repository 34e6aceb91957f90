import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../disk.ts';

test('the layer check refuses an engine that imports the domain', () => {
  const root = tempFolder();
  mkdirSync(join(root, 'store'));
  writeFileSync(
    join(root, 'store/bad.ts'),
    "import '../time/clock.ts';\nimport type { Room } from '../room/room.ts';\n",
  );
  expect(spawnSync('npx', ['tsx', 'scripts/check-layers.ts', root], { encoding: 'utf8' })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('store/bad.ts may not import room/room.ts'),
    stdout: 'Layers: 1 files, 1 faults.\n',
  });
});
