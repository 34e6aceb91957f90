import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { replaceFileSync } from '../../common/durable-file.ts';
import { INSTALLED_DATA } from '../../common/service-account.ts';
import { INSTALLED_SITE } from '../arguments.ts';
import { type Programs, template, unitFor } from './install-unit.ts';

export const SITE_FOLDER = dirname(INSTALLED_SITE);
const UNIT_FILE = '/etc/systemd/system/casement.service';
const USERS_FILE = '/etc/sysusers.d/casement.conf';
const RULES_FILE = '/etc/udev/rules.d/60-casement.rules';

/** Doing one twice is the same as doing it once. */
export interface InstallStep {
  description: string;
  take(): void;
}

export function installSteps(programs: Programs, archiveFolder: string | undefined): InstallStep[] {
  return [
    write(USERS_FILE, template('casement.sysusers')),
    run(`systemd-sysusers ${USERS_FILE}`),
    // Files made in the first take its group, so the service can read a site file that root writes.
    run(`install --directory --mode=2750 --group=casement ${SITE_FOLDER}`),
    run(`install --directory --mode=0750 --owner=casement --group=casement ${INSTALLED_DATA}`),
    write(RULES_FILE, template('casement.rules')),
    run('udevadm control --reload'),
    run('udevadm trigger --settle --subsystem-match=gpio --subsystem-match=i2c-dev'),
    write(
      UNIT_FILE,
      unitFor(programs, archiveFolder),
      archiveFolder && `, which lets the service write to ${archiveFolder}`,
    ),
    run('systemctl enable casement.service'),
  ];
}

/** The user stays, since it owns the data. */
export function uninstallSteps(): InstallStep[] {
  return [
    ...(existsSync(UNIT_FILE) ? [run('systemctl disable --now casement.service')] : []),
    ...[UNIT_FILE, RULES_FILE, USERS_FILE].map(remove),
    run('systemctl daemon-reload'),
  ];
}

function write(path: string, text: string, remark = ''): InstallStep {
  return {
    description: `Write ${path}${remark}`,
    take() {
      mkdirSync(dirname(path), { recursive: true });
      replaceFileSync(path, text, 0o644);
    },
  };
}

function remove(path: string): InstallStep {
  return { description: `Remove ${path}`, take: () => rmSync(path, { force: true }) };
}

function run(command: string): InstallStep {
  const [program = '', ...words] = command.split(' ');
  return { description: `Run ${command}`, take: () => execFileSync(program, words, { stdio: 'inherit' }) };
}
