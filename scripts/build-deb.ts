// Builds a Debian package from dist/, the checkout's own packages and the Node that runs this script.
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import { codeOf, InputError, messageOf } from '../src/common/errors.ts';
import { whyNotLoaded } from '../src/common/optional-package.ts';
import { NOTICES_FILE } from './licences.ts';
import { assertStandsAlone, licenceOf } from './node-runtime.ts';

const HOME = 'usr/lib/casement';
const DOCS = 'usr/share/doc/casement';
const MAINTAINER_SCRIPTS = ['postinst', 'prerm', 'postrm'];
/** What a compiler leaves beside an addon, and type declarations and source maps. */
const UNUSED_FILE = /\/build\/(Release\/(obj\.target|\.deps)|node_gyp_bins)$|\.(map|d\.[cm]?ts)$/;

function run(program: string, args: string[], cwd?: string): string {
  try {
    return execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
    throw new InputError(`There is no ${program}. On Debian, run "sudo apt install build-essential".`);
  }
}

/** Follows dependencies as Node would. npm's own lists include optional peers, and so the TypeScript compiler. */
function runtimePackages(): string[] {
  const nearest = (folder: string, name: string): string[] => {
    const path = join(folder, 'node_modules', name);
    if (existsSync(path)) return [path];
    return folder === '.' ? [] : nearest(dirname(folder), name);
  };
  const folders = new Set(['.']);
  for (const folder of folders) {
    const { dependencies, optionalDependencies } = JSON.parse(
      readFileSync(join(folder, 'package.json'), 'utf8'),
    );
    for (const name of Object.keys({ ...dependencies, ...optionalDependencies }))
      for (const path of nearest(folder, name)) folders.add(path);
  }
  return [...folders].slice(1);
}

function copyProduct(home: string): void {
  for (const path of ['package.json', ...manifest.files, ...runtimePackages()]) {
    cpSync(path, join(home, path), {
      recursive: true,
      dereference: true,
      // Nested packages are listed in their own right.
      filter: (file) =>
        !file.endsWith('/node_modules') && !(file.startsWith('node_modules/') && UNUSED_FILE.test(file)),
    });
  }
  cpSync(process.execPath, join(home, 'bin/node'));
}

/** Proves that each hardware package works from the copy, and drops the addons made for other machines. */
function loadAddons(home: string): string[] {
  const require = createRequire(join(home, 'package.json'));
  for (const name of Object.keys(manifest.optionalDependencies)) {
    try {
      require(name);
    } catch (error) {
      const { cause } = whyNotLoaded(name, error);
      throw new InputError(`${cause} With build-essential and python3 installed, run "npm ci" again.`);
    }
  }
  const addons = readdirSync(home, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.node'))
    .map((name) => join(home, name));
  for (const file of addons) if (!require.cache[file]) rmSync(file);
  return addons.filter((file) => require.cache[file]);
}

function copyLicences(root: string): void {
  const { text, isWhole } = licenceOf(process.execPath, process.version);
  if (!isWhole) {
    console.warn(
      'This Node came without its LICENSE file, so the package only links to the terms of the libraries in Node. ' +
        'Build with the Node from nodejs.org before you pass the package on.',
    );
  }
  mkdirSync(join(root, DOCS), { recursive: true });
  const others = `Node's terms are in copyright.node. Each package in /${HOME}/node_modules has its own there.\n`;
  const copyright = [readFileSync('LICENSE', 'utf8'), others, readFileSync(NOTICES_FILE, 'utf8')];
  writeFileSync(join(root, DOCS, 'copyright'), copyright.join('\n'));
  writeFileSync(join(root, DOCS, 'copyright.node'), text);
}

/** dpkg-shlibdeps works only in a folder that has a control file. */
function librariesNeeded(work: string, binaries: string[]): string {
  mkdirSync(join(work, 'debian'));
  writeFileSync(join(work, 'debian/control'), '');
  return run('dpkg-shlibdeps', ['-O', ...binaries], work).replace('shlibs:Depends=', '');
}

function buildPackage(folder: string, work: string): string {
  const architecture = run('dpkg-architecture', ['--query', 'DEB_HOST_ARCH']);
  assertStandsAlone(process.execPath);
  const root = join(work, 'root');
  const home = join(root, HOME);
  copyProduct(home);
  const addons = loadAddons(home);
  copyLicences(root);
  symlinkSync(relative(DOCS, join(HOME, 'docs')), join(root, DOCS, 'manual'));
  cpSync('scripts/deb/casement', join(root, 'usr/bin/casement'));
  for (const name of MAINTAINER_SCRIPTS) cpSync(`scripts/deb/${name}`, join(root, 'DEBIAN', name));

  // apt passes over a version that it has, so the time of the build is the revision.
  const version = `${manifest.version}-${new Date().toISOString().replace(/\D/g, '').slice(0, 14)}`;
  const control = {
    Package: manifest.name,
    Version: version,
    Architecture: architecture,
    Maintainer: 'The Casement authors',
    'Installed-Size': Number.parseInt(run('du', ['-sk', root]), 10),
    Depends: `${librariesNeeded(work, [join(home, 'bin/node'), ...addons])}, systemd, udev`,
    Recommends: 'gpiod, i2c-tools',
    Section: 'misc',
    Priority: 'optional',
    Description: `${manifest.description}\n It brings its own Node ${process.versions.node}.`,
  };
  const lines = Object.entries(control).map(([field, value]) => `${field}: ${value}\n`);
  writeFileSync(join(root, 'DEBIAN/control'), lines.join(''));
  // The builder's umask must not keep the service's user out.
  run('chmod', ['--recursive', 'a+rX,go-w,a-s', root]);

  const file = join(folder, `${manifest.name}_${version}_${architecture}.deb`);
  mkdirSync(dirname(file), { recursive: true });
  // Rooms wait while an upgrade unpacks, and gzip unpacks several times faster than xz.
  run('dpkg-deb', ['--root-owner-group', '-Zgzip', '-z6', '--build', root, file]);
  return file;
}

const work = realpathSync(mkdtempSync(join(tmpdir(), 'casement-deb-')));
try {
  const [folder, ...rest] = process.argv.slice(2);
  if (!folder || folder.startsWith('-') || rest.length > 0)
    throw new InputError('Usage: npm run deb -- FOLDER');
  // npm runs scripts in the project's root, and names the folder that it was called from.
  console.log(buildPackage(resolve(process.env.INIT_CWD ?? '', folder), work));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = error instanceof InputError ? 2 : 1;
} finally {
  rmSync(work, { recursive: true });
}
