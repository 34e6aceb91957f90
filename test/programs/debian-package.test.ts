import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { assertStandsAlone, licenceOf } from '../../scripts/node-runtime.ts';
import { Installation } from '../support/installation.ts';
import { outputOf, PROJECT_FOLDER, temporaryFolder } from '../support/processes.ts';

/** Works on a root of its own, where the package's scripts find no systemd and so leave this machine's alone. */
function dpkg(root: string, ...args: string[]): Promise<string> {
  const options = [
    `--root=${root}`,
    `--log=${root}/log`,
    '--force-script-chrootless,depends,not-root,bad-path',
  ];
  return outputOf(['dpkg', ...options, ...args]);
}

test('the package runs from any root on its own Node and addons, and leaves cleanly', {
  timeout: 300_000,
}, async () => {
  const folder = temporaryFolder();
  const env = { INIT_CWD: folder };
  const file = (
    await outputOf(['node', '--import', 'tsx', 'scripts/build-deb.ts', 'new folder'], {
      cwd: PROJECT_FOLDER,
      env,
    })
  ).trim();
  expect(file).toMatch(new RegExp(`^${folder}/new folder/casement_[\\d.-]+_\\w+\\.deb$`));

  const root = temporaryFolder();
  mkdirSync(join(root, 'var/lib/dpkg'), { recursive: true });
  expect(await dpkg(root, '--install', file)).toContain('run "sudo casement install"');
  expect(readFileSync(join(root, 'usr/share/doc/casement/copyright.node'), 'utf8')).toContain(
    'Permission is hereby granted',
  );
  const copyright = readFileSync(join(root, 'usr/share/doc/casement/copyright'), 'utf8');
  expect(copyright).toMatch(/^ical\.js [\d.]+ \(MPL-2\.0\).*\n\nMozilla Public License/m);
  // The page's packages are in no node_modules of the package, and a scoped name has two parts.
  for (const name of ['preact', 'uplot', '@dagrejs/dagre', '@bacnet-js/client', 'mqtt'])
    expect(copyright).toMatch(new RegExp(`^${name} \\d`, 'm'));
  expect(existsSync(join(root, 'usr/share/doc/casement/manual/README.md'))).toBe(true);
  const home = join(root, 'usr/lib/casement');
  expect(readdirSync(join(home, 'node_modules')).join()).not.toMatch(/typescript|vitest/);
  const loadAll = "for (const name of ['i2c-bus', 'onoff', 'koffi', 'serialport']) require(name)";
  await outputOf([join(home, 'bin/node'), '--eval', loadAll], { cwd: home });

  const link = join(folder, 'link');
  symlinkSync(join(root, 'usr/bin/casement'), link);
  const installation = new Installation();
  installation.command = [link];
  const { service, observer } = await installation.startObserved();
  expect(await observer.command({ id: 'a1', window: 1 })).toEqual({ id: 'a1', ok: true });
  expect(readFileSync(`/proc/${service.child.pid}/maps`, 'utf8')).toContain(join(home, 'bin/node'));
  await service.end('SIGKILL');

  await dpkg(root, '--purge', 'casement');
  expect(existsSync(join(root, 'usr'))).toBe(false);
});

test('a program that needs other libraries than the C runtime is not copied', () => {
  const git = execFileSync('which', ['git'], { encoding: 'utf8' }).trim();
  expect(() => assertStandsAlone(git)).toThrow(/needs .*libz\.so.*nodejs\.org/);
});

test("Node's whole licence is taken where it has one, and a Node with none is refused", () => {
  const prefix = temporaryFolder();
  const node = join(prefix, 'bin/node');
  expect(() => licenceOf(node, 'v24.0.0')).toThrow('without its licence');
  mkdirSync(join(prefix, 'include/node'), { recursive: true });
  writeFileSync(join(prefix, 'include/node/node.h'), '// Copyright someone.\n//\n// Terms.\n\n#define A\n');
  expect(licenceOf(node, 'v24.0.0')).toEqual({
    text: expect.stringMatching(/^Copyright someone\.\n\nTerms\.\n\n.*v24\.0\.0\/LICENSE\n$/),
    isWhole: false,
  });
  writeFileSync(join(prefix, 'LICENSE'), 'All the terms.');
  expect(licenceOf(node, 'v24.0.0')).toEqual({ text: 'All the terms.', isWhole: true });
});
