import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reachablePath, unitFor } from '../../src/cli/commission/install-unit.ts';
import { CASEMENT } from '../support/installation.ts';
import { outputOf, Program, temporaryFolder } from '../support/processes.ts';

const PROGRAMS = { node: process.execPath, casement: '/opt/casement.js' };

function savedUnit(programs = PROGRAMS, archiveFolder?: string): string {
  const path = join(temporaryFolder(), 'casement.service');
  writeFileSync(path, unitFor(programs, archiveFolder));
  return path;
}

test('systemd accepts the unit, with a space and a % in the paths of Node and the archive', async () => {
  const node = join(temporaryFolder(), '100%n node');
  symlinkSync(process.execPath, node);
  // Without this flag, a misspelt key still exits 0.
  const verify = new Program([
    'systemd-analyze',
    'verify',
    '--recursive-errors=no',
    savedUnit({ ...PROGRAMS, node }, '/mnt/100%n archive'),
  ]);
  expect(await verify.exited).toBe(0);
  expect(verify.stderr).not.toContain('casement.service');
});

test("the unit's exposure is 2.5 or less", async () => {
  const report = await outputOf(['systemd-analyze', 'security', '--offline=true', savedUnit()]);
  expect(Number(/exposure level for casement.service: ([\d.]+)/.exec(report)?.[1])).toBeLessThanOrEqual(2.5);
});

test.each([
  ['ExecStart', 'run'],
  ['ExecStopPost', 'safe-state'],
])('%s runs %s on the files that it uses by default', async (key, command) => {
  const pattern = new RegExp(
    `^${key}=".+" "/opt/casement.js" ${command} --config (\\S+) --data (\\S+)$`,
    'm',
  );
  const [, config, data] = pattern.exec(unitFor(PROGRAMS)) ?? [];
  const help = await outputOf([...CASEMENT, command, '--help']);
  expect(help).toContain(`"${config}"`);
  expect(help).toContain(`"${data}"`);
});

test('a program is judged by where it really is', () => {
  const folder = temporaryFolder();
  symlinkSync('/usr/bin/env', join(folder, 'link'));
  expect(reachablePath('Node', join(folder, 'link'))).toBe('/usr/bin/env');

  mkdirSync(join(folder, '$HOME'));
  expect(() => reachablePath('Node', join(folder, '$HOME'))).toThrow('a unit cannot name a path');
  writeFileSync(join(folder, 'node'), '', { mode: 0o755 });
  expect(() => reachablePath('Node', join(folder, 'node'))).toThrow(
    /the unit hides \/tmp|closed to other users/,
  );
  expect(() => reachablePath('Node', '/etc/passwd')).toThrow('/etc/passwd is closed to other users');
});

test('the user and its groups are made where none exists, once', async () => {
  const root = temporaryFolder();
  mkdirSync(join(root, 'etc'));
  const users = join(import.meta.dirname, '../../systemd/casement.sysusers');
  for (const _ of [1, 2]) await outputOf(['unshare', '-r', 'systemd-sysusers', `--root=${root}`, users]);
  const memberships = readFileSync(join(root, 'etc/group'), 'utf8').match(/^\w+(?=:.*:casement$)/gm);
  expect(memberships?.sort()).toEqual(['dialout', 'gpio', 'i2c']);
});
