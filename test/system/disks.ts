import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_FOLDER } from '../support/processes.ts';

const CACHE = join(PROJECT_FOLDER, 'node_modules/.cache/casement-guest');
const RECIPE = ['build-guest.sh', 'guest/init', 'guest/shell', 'guest/shell.service'];
const PROGRAMS = [
  'qemu-system-aarch64',
  'mmdebstrap',
  'cpio',
  'depmod',
  'mke2fs',
  'make',
  'gcc',
  'xz',
  'unshare',
];
const NEEDS = `The system test needs Debian 12 on a 64-bit Arm machine, since its guest runs this machine's Node and addons.
There, run: sudo apt install build-essential cpio e2fsprogs kmod mmdebstrap qemu-system-arm uidmap xz-utils`;

const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` };

function run(cwd: string, program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 26 });
}

/** Puts `kernel`, `initrd`, `root.img` and `product.img` in a folder. */
export function makeDisks(folder: string): void {
  if (process.platform !== 'linux' || process.arch !== 'arm64') throw new Error(NEEDS);
  const missing = PROGRAMS.filter((name) => spawnSync('which', [name], { env }).status !== 0);
  if (missing.length > 0) throw new Error(`${NEEDS}\nMissing here: ${missing.join(', ')}`);
  run(folder, 'cp', '--sparse=always', '--recursive', `${cachedGuest()}/.`, '.');
  makeProductDisk(folder);
}

function cachedGuest(): string {
  const hash = createHash('sha256');
  for (const file of RECIPE) hash.update(readFileSync(join(import.meta.dirname, file)));
  const folder = join(CACHE, hash.digest('hex').slice(0, 12));
  if (!existsSync(join(folder, 'root.img'))) {
    rmSync(CACHE, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    run(folder, 'bash', join(import.meta.dirname, 'build-guest.sh'));
  }
  return folder;
}

/** The guest's /usr/local holds two builds of the Debian package, of which the later is an upgrade. */
function makeProductDisk(folder: string): void {
  const packages = join(folder, 'local');
  for (const name of ['first', 'second']) {
    const file = run(PROJECT_FOLDER, 'node', '--import', 'tsx', 'scripts/build-deb.ts', packages).trim();
    renameSync(file, join(packages, `${name}.deb`));
  }
  run(folder, 'mke2fs', '-q', '-t', 'ext4', '-d', packages, 'product.img', '300M');
}
