import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import type { Row } from './table.ts';

/** Calls a file's `run`, bundled as the product is and in a process of its own, so that no suite warms another. */
export async function runSuite(file: string): Promise<Row[]> {
  const outfile = 'dist/bench-suite.js';
  await build({
    stdin: {
      contents: `import { run } from './${file}'; console.log(JSON.stringify(await run())); process.exit();`,
      resolveDir: '.',
    },
    outfile,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  });
  // Without blocking, or the broker would drop the rig's client as silent.
  const { stdout } = await promisify(execFile)(process.execPath, [outfile]);
  return JSON.parse(stdout.trim().split('\n').at(-1) ?? '');
}
