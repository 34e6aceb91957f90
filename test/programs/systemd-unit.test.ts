import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CASEMENT } from '../support/installation.ts';
import { outputOf, PROJECT_FOLDER, Program } from '../support/processes.ts';

const UNIT = join(PROJECT_FOLDER, 'systemd/casement.service');

test('systemd accepts the unit', async () => {
  // Without this flag, a misspelt key still exits 0.
  const verify = new Program(['systemd-analyze', 'verify', '--recursive-errors=no', UNIT]);
  expect(await verify.exited).toBe(0);
  expect(verify.stderr).not.toContain('casement.service');
});

test.each([
  ['ExecStart', 'run'],
  ['ExecStopPost', 'safe-state'],
])('%s runs %s on the files that it uses by default', async (key, command) => {
  const pattern = new RegExp(`^${key}=.* casement ${command} --config (\\S+) --data (\\S+)$`, 'm');
  const [, config, data] = pattern.exec(readFileSync(UNIT, 'utf8')) ?? [];
  const help = await outputOf([...CASEMENT, command, '--help']);
  expect(help).toContain(`"${config}"`);
  expect(help).toContain(`"${data}"`);
});
