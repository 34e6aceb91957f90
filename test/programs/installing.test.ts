import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { Installation } from '../support/installation.ts';
import { outputOf, PROJECT_FOLDER, Program, temporaryFolder } from '../support/processes.ts';

const RECORDING = `time,co2,temperature
2027-01-11T08:00:00Z,500,20.5
2027-01-11T08:05:00Z,1200,20.7
2027-01-11T08:10:00Z,1900,20.9
`;

/** `npm run` hands its settings down as variables, and those would point npm back at the checkout. */
const NPM_VARIABLES = /^npm_(config_(local_prefix|prefix|global_prefix)$|package_|lifecycle_)/;
const env = Object.fromEntries(
  Object.keys(process.env)
    .filter((name) => NPM_VARIABLES.test(name))
    .map((name) => [name, undefined]),
);

const QUIET = { npm_config_prefer_offline: 'true', npm_config_audit: 'false', npm_config_fund: 'false' };
const LOAD_HARDWARE_PACKAGES = "Object.keys(require('./package.json').optionalDependencies).map(require)";

function npm(cwd: string, ...args: string[]): Promise<string> {
  return outputOf(['npm', ...args], { cwd, env: { ...env, ...QUIET } });
}

/** Packing rebuilds dist/, which other tests are running, so it is done in a copy. */
async function copyOfCheckout(): Promise<string> {
  const copy = temporaryFolder();
  const listing = ['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  for (const file of (await outputOf(listing, { cwd: PROJECT_FOLDER })).split('\0')) {
    const source = join(PROJECT_FOLDER, file);
    if (file !== '' && existsSync(source)) cpSync(source, join(copy, file));
  }
  return copy;
}

async function expectToWork(casement: string): Promise<void> {
  const cwd = temporaryFolder();
  expect(await outputOf([casement, 'demo', '--minutes', '1', '--port', '0'], { cwd })).toMatch(/CO2/);

  writeFileSync(join(cwd, 'room.csv'), RECORDING);
  const replay = JSON.parse(await outputOf([casement, 'replay', 'room.csv', '--json'], { cwd }));
  expect(replay).toMatchObject({ readings: 3, co2: { min: 500, mean: 1200, max: 1900 } });
  expect(replay.windowMoves).toBeGreaterThan(0);

  // Only the service loads the storage thread and SQLite.
  const installation = new Installation();
  installation.command = [casement];
  const { observer } = await installation.startObserved();
  expect(await observer.command({ id: 'a1', window: 1 })).toEqual({ id: 'a1', ok: true });
}

describe.each([10, 11, 12])('with npm %i', { timeout: 600_000 }, (major) => {
  test('a clone and a global install from it have every hardware package', async () => {
    const tools = temporaryFolder();
    await npm(tools, 'install', '--prefix', tools, `npm@${major}`);
    const PATH = `${join(tools, 'node_modules/.bin')}:${process.env.PATH}`;
    const cwd = await copyOfCheckout();
    const run = (...args: string[]) => outputOf(['npm', ...args], { cwd, env: { ...env, ...QUIET, PATH } });
    const loadIn = (folder: string) => outputOf(['node', '--eval', LOAD_HARDWARE_PACKAGES], { cwd: folder });
    expect(await run('--version')).toMatch(new RegExp(`^${major}\\.`));

    await run('ci');
    await loadIn(cwd);
    const tarball = `./${(await run('pack', '--silent')).trim()}`;
    const globally = ['--global', '--prefix', temporaryFolder(), '--allow-scripts=i2c-bus,epoll'];
    await run('install', ...globally, tarball);
    await loadIn(join(globally[2], 'lib/node_modules/casement'));
  });
});

describe('installed outside the checkout', { timeout: 300_000 }, () => {
  test('globally, from npm pack', async () => {
    const copy = await copyOfCheckout();
    symlinkSync(join(PROJECT_FOLDER, 'node_modules'), join(copy, 'node_modules'));
    const tarball = (await npm(copy, 'pack', '--silent')).trim();
    const prefix = temporaryFolder();
    // With no install scripts no addon is compiled, as on a machine that has no compiler.
    await npm(prefix, 'install', '--global', '--prefix', prefix, '--ignore-scripts', join(copy, tarball));
    await expectToWork(join(prefix, 'bin/casement'));
    expect(existsSync(join(prefix, 'lib/node_modules/casement/systemd/casement.service'))).toBe(true);

    // The doctor names the true cause, and its advice mends that.
    const site = { rooms: { lab: { sensors: { wall: { driver: 'scd4x' } } } } };
    writeFileSync(join(prefix, 'site.json'), JSON.stringify(site));
    const examine = async () => {
      const places = ['--config', join(prefix, 'site.json'), '--data', join(prefix, 'data')];
      const doctor = new Program([join(prefix, 'bin/casement'), 'doctor', ...places, '--json']);
      await doctor.exited;
      return JSON.parse(doctor.stdout).findings.find(({ subject }) => subject === 'package i2c-bus');
    };
    const { message, fix } = await examine();
    expect(message).toContain('npm did not run its install script');
    await npm(prefix, ...(/"sudo npm (.*?)"/.exec(fix)?.[1].split(' ') ?? []), '--prefix', prefix);
    expect(await examine()).toMatchObject({ level: 'ok' });
  });

  // Not globally: npm passes --global on to the install that should fetch the build's tools.
  test('in a project, from a git URL', async () => {
    const cwd = await copyOfCheckout();
    const identity = '-c user.name=Test -c user.email=test@example.org -c commit.gpgsign=false';
    for (const args of ['init', 'add .', `${identity} commit -m Copy`]) {
      await outputOf(['git', ...args.split(' ')], { cwd });
    }
    const project = temporaryFolder();
    writeFileSync(join(project, 'package.json'), '{}');
    await npm(project, 'install', '--allow-git=root', `git+${pathToFileURL(cwd)}`);
    await expectToWork(join(project, 'node_modules/.bin/casement'));
  });
});

test('the lock file names no registry, so that it installs from any mirror', () => {
  expect(readFileSync(join(PROJECT_FOLDER, 'package-lock.json'), 'utf8')).not.toContain('"resolved"');
});
