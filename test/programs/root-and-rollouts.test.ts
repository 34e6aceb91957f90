import { chmodSync, cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { SqliteDatabase } from '../../src/store/sqlite/database.ts';
import { outputOf, temporaryFolder } from '../support/processes.ts';

const NOBODY = 65_534;
const TELLTALE = 'console.log(process.getuid(), process.getgroups().includes(0)); process.exit();';

/** Runs a script as root, with a private /var/lib whose service is nobody, and a site that names `module`. */
function asRoot(module, commands) {
  const folder = temporaryFolder();
  chmodSync(folder, 0o755);
  cpSync('dist', join(folder, 'dist'), { recursive: true });
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  new SqliteDatabase(join(folder, 'casement.db')).close();
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  mkdirSync(join(folder, 'lib/casement'), { recursive: true });
  symlinkSync('/var/lib/casement/site.json', join(folder, 'link.json'));
  const chain = [{ oplet: 'module', quantity: 'co2', file: module }];
  const rooms = { lab: { sensors: { wall: { driver: 'simulated' } }, chain } };
  writeFileSync(join(folder, 'site.json'), JSON.stringify({ rooms }));
  for (const place of ['.', 'lib/casement']) writeFileSync(join(folder, place, 'own.mjs'), TELLTALE);
  const script = `cd "$0" && mount --bind lib /var/lib && chown ${NOBODY}:${NOBODY} lib/casement && ${commands}`;
  return outputOf(['unshare', '--mount', 'sh', '-c', script, folder, process.execPath]);
}

/** Says who runs a site's module under "casement check". */
const checkedAs = (module, arrange) =>
  asRoot(module, `${arrange} && exec "$1" dist/casement.js check "$site"`);

const AS_SERVICE = `${NOBODY} false`;

test.runIf(process.getuid() === 0).each([
  ['its own site file and module', 'own.mjs', 'site=site.json', '0 true'],
  ['a site file that allows rollouts', 'own.mjs', 'mv site.json lib/casement && site=link.json', AS_SERVICE],
  ['one swapped for a link', 'own.mjs', 'ln -s "$0/site.json" lib/casement && site=link.json', AS_SERVICE],
  ['a module in the data folder', '/var/lib/casement/own.mjs', 'site=site.json', AS_SERVICE],
])('root checks %s', async (_, module, arrange, account) => {
  expect((await checkedAs(module, arrange)).trim()).toBe(account);
});

test.runIf(process.getuid() === 0).each([
  ['a site file that allows rollouts, into its own folder', 644, /^Backed up .*\nexit 0\nroot:root$/],
  [
    'nothing that the service may not read',
    640,
    /^Cannot read link.json: this user may not read it.\nexit 2$/,
  ],
])('root backs up %s', async (_, mode, outcome) => {
  const output = await asRoot(
    'own.mjs',
    `chmod ${mode} site.json && ln -s "$0/site.json" lib/casement && mkdir -m 700 kept && {
      "$1" dist/casement.js backup kept/backup.gz --config link.json --data . 2>&1
      echo "exit $?"
      find kept -type f -printf '%u:%g'
    }`,
  );
  expect(output.trim()).toMatch(outcome);
});
