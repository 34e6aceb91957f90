import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { type Bug, ROOM_BUGS, SERVICE_BUGS } from './bugs.ts';

const MAX_SEEDS = 300;
const PROJECT = join(import.meta.dirname, '../..');
/** Inside the project, so that the bundle finds its packages. */
const FOLDER = join(PROJECT, 'node_modules/.cache/planted');
const outfile = join(FOLDER, 'run-seeds.mjs');

/** Bundles the simulation with one line of the product changed. The source is left as it is. */
async function plant({ file, good, bad }: Bug) {
  const path = join(PROJECT, 'src', file);
  const parts = readFileSync(path, 'utf8').split(good);
  if (parts.length !== 2) throw new Error(`src/${file} no longer has, just once: ${good}`);
  const setup = (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, (module) =>
      module.path === path ? { contents: parts.join(bad), loader: 'ts' } : undefined,
    );
  await build({
    entryPoints: [join(import.meta.dirname, 'run-seeds.ts')],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    logLevel: 'error',
    plugins: [{ name: 'plant', setup }],
  });
}

mkdirSync(FOLDER, { recursive: true });
// An argument picks the bugs whose names match it.
const wanted = new RegExp(process.argv[2] ?? '');
for (const bug of [...SERVICE_BUGS, ...ROOM_BUGS].filter(({ name }) => wanted.test(name))) {
  await plant(bug);
  const { stdout } = spawnSync(
    process.execPath,
    [
      outfile,
      '--bail',
      '--jobs',
      '1',
      '--only',
      ROOM_BUGS.includes(bug) ? 'room' : 'service',
      '--count',
      `${MAX_SEEDS}`,
    ],
    {
      encoding: 'utf8',
    },
  );
  const [, seed, rule] = /^Seed (\d+) broke "(.*?)"/m.exec(stdout) ?? [];
  // By the rule that it was planted for, since a bundle that merely crashed would prove nothing.
  const isCaught = rule === bug.breaks;
  console.log(
    `${isCaught ? 'Caught' : 'MISSED'}: ${bug.name}${rule ? ` (seed ${seed} broke "${rule}")` : ''}`,
  );
  if (!isCaught) process.exitCode = 1;
}
rmSync(FOLDER, { recursive: true });
