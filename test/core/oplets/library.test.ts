import { execFileSync } from 'node:child_process';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

const node = (...args) => execFileSync(process.execPath, args, { encoding: 'utf8' });

test('the example runs on the built library', () => {
  const lines = node('examples/oplets/classrooms.js').split('\n');
  expect(lines).toContain('b12: mean 603, max 750, 60 ppm/min');
  expect(lines).toContain('spike -> union: 119 tuples');
});

test('the built library finds its worker, and lets the process end', () => {
  const program = `import('casement/oplets').then(({ Topology }) => {
    const topology = new Topology();
    const squares = topology.fromIterable([3]).parallelMap('test/core/oplets/fixtures/square.js');
    squares.sink(({ square }) => console.log(square));
    return topology.run().finish();
  })`;
  expect(node('--input-type=module', '--eval', program)).toBe('9\n');
});

test('types follow tuples through the fluent API', () => {
  const options = ['--ignoreConfig', '--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext'];
  const file = 'test/core/oplets/fixtures/typed.ts';
  expect(execFileSync('npx', ['tsc', ...options, file], { encoding: 'utf8' })).toBe('');
});

test('a room loads the kernel, and none of the library', async () => {
  const { metafile } = await build({
    entryPoints: ['src/room/sensor-group.ts', 'src/room/chain.ts'],
    external: ['./chain-steps.ts'],
    packages: 'external',
    bundle: true,
    platform: 'node',
    outdir: 'unused',
    write: false,
    metafile: true,
  });
  const loaded = Object.keys(metafile.inputs).flatMap(
    (file) => file.match(/^src\/oplets\/(.*)\.ts/)?.[1] ?? [],
  );
  expect(loaded.sort().join(' ')).toBe('basic fifo graph instance intake job median notifier stage stream');
});
