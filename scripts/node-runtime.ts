import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../src/common/errors.ts';

/** The C and C++ runtimes, which every Debian system has or can fetch. */
const SYSTEM_LIBRARY = /^(ld-linux|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|atomic)\.so)/;
/** Where the Node project's archive, and packages made from it, keep the licence. */
const LICENCE_FILES = ['LICENSE', 'share/doc/node/LICENSE', 'share/doc/nodejs/LICENSE'];

/** Refuses a Node that would not run once it was copied, such as Debian's, which is mostly a shared library. */
export function assertStandsAlone(node: string): void {
  const headers = execFileSync('objdump', ['--private-headers', node], { encoding: 'utf8' });
  const libraries = [...headers.matchAll(/NEEDED\s+(\S+)/g)]
    .map(([, name = '']) => name)
    .filter((name) => !SYSTEM_LIBRARY.test(name));
  if (libraries.length === 0) return;
  throw new InputError(
    `${node} cannot go into the package, since it needs ${libraries.join(', ')}. ` +
      'Put the Node from nodejs.org first on the PATH, run "npm ci" again, and then this command.',
  );
}

/** A Node that was installed without its licence file still has its own terms at the top of its main header. */
export function licenceOf(node: string, version: string): { text: string; isWhole: boolean } {
  const inPrefix = (path: string): string => join(dirname(node), '..', path);
  const file = LICENCE_FILES.map(inPrefix).find((path) => existsSync(path));
  if (file) return { text: readFileSync(file, 'utf8'), isWhole: true };

  const header = inPrefix('include/node/node.h');
  const terms = existsSync(header) && /^\/\/ Copyright.*\n(\/\/.*\n)+/.exec(readFileSync(header, 'utf8'));
  if (!terms) throw new InputError(`${node} came without its licence. Use the Node from nodejs.org.`);
  const others = `The libraries inside Node have their terms in https://github.com/nodejs/node/blob/${version}/LICENSE`;
  return { text: `${terms[0].replace(/^\/\/ ?/gm, '')}\n${others}\n`, isWhole: false };
}
