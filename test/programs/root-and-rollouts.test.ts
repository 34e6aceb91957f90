import { chmodSync, cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { outputOf, temporaryFolder } from '../support/processes.ts';

const NOBODY = 65_534;
const TELLTALE = 'console.log(process.getuid(), process.getgroups().includes(0)); process.exit();';

/** Says who runs a site's module under "casement check", with a private /var/lib whose service is nobody. */
function checkedAs(module, arrange) {
  const folder = temporaryFolder();
  chmodSync(folder, 0o755);
  cpSync('dist', join(folder, 'dist'), { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  mkdirSync(join(folder, 'lib/casement'), { recursive: true });
  symlinkSync('/var/lib/casement/site.json', join(folder, 'link.json'));
  const chain = [{ oplet: 'module', quantity: 'co2', file: module }];
  const rooms = { lab: { sensors: { wall: { driver: 'simulated' } }, chain } };
  writeFileSync(join(folder, 'site.json'), JSON.stringify({ rooms }));
  for (const place of ['.', 'lib/casement']) writeFileSync(join(folder, place, 'own.mjs'), TELLTALE);
  const script = `cd "$0" && mount --bind lib /var/lib && chown ${NOBODY}:${NOBODY} lib/casement && ${arrange} && exec "$1" dist/casement.js check "$site"`;
  return outputOf(['unshare', '--mount', 'sh', '-c', script, folder, process.execPath]);
}

const AS_SERVICE = `${NOBODY} false`;

test.runIf(process.getuid() === 0).each([
  ['its own site file and module', 'own.mjs', 'site=site.json', '0 true'],
  ['a site file that allows rollouts', 'own.mjs', 'mv site.json lib/casement && site=link.json', AS_SERVICE],
  ['one swapped for a link', 'own.mjs', 'ln -s "$0/site.json" lib/casement && site=link.json', AS_SERVICE],
  ['a module in the data folder', '/var/lib/casement/own.mjs', 'site=site.json', AS_SERVICE],
])('root checks %s', async (_, module, arrange, account) => {
  expect((await checkedAs(module, arrange)).trim()).toBe(account);
});
