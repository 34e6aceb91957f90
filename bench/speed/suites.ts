import { execFileSync } from 'node:child_process';
import { build } from 'esbuild';

export interface Row {
  measure: string;
  figure: string;
  goal: string;
  isMet: boolean;
}

/** Files that export `run(): Promise<Row[]>`. */
export const SUITES = {
  oplets: 'bench/engines/oplets.ts',
  lifecycle: 'bench/engines/lifecycle.ts',
  store: 'bench/engines/store.ts',
  history: 'bench/speed/history.ts',
};

/** Bundled as the product is, and in a process of its own, so that no suite warms or slows another. */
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
  const output = execFileSync(process.execPath, [outfile], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  return JSON.parse(output.trim().split('\n').at(-1) ?? '');
}
