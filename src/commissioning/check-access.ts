import { dirname, resolve } from 'node:path';
import { messageOf } from '../common/errors.ts';
import { hiddenFolderOf } from '../common/service-account.ts';
import { sensorsOf } from '../config/site.ts';
import { barrierTo, groupName, STRANGER } from './accounts.ts';
import type { Examination, SiteExamination } from './examination.ts';
import { type Finding, failure, ok, warning } from './finding.ts';

export const ENVIRONMENT_FILE = '/etc/casement/environment';

export function checkPackage({ loadPackage }: Pick<Examination, 'loadPackage'>, name: string): Finding {
  const subject = `package ${name}`;
  try {
    loadPackage(name);
    return ok(subject, 'It loads.');
  } catch (error) {
    const [reason] = messageOf(error).split('\n');
    return failure(
      subject,
      `It is missing, or was built for another version of Node (${reason}).`,
      'Run "sudo apt install build-essential python3", and then install Casement again.',
    );
  }
}

export function checkDevice({ machine, account }: Examination, subject: string, path: string): Finding {
  if (!barrierTo(machine, account, path, 'write')) return ok(subject, `${account.name} may use ${path}.`);
  const gid = machine.stat(path)?.gid ?? 0;
  const group = gid === 0 || account.gids.includes(gid) ? undefined : groupName(machine, gid);
  return failure(
    subject,
    `The user ${account.name} may not use ${path}.`,
    group
      ? `Run "sudo usermod --append --groups ${group} ${account.name}", and restart the service.`
      : 'Run "sudo casement install", which opens the buses to the groups i2c and gpio.',
  );
}

/** The service must be able to read the files that it needs, and nobody else those with a secret. */
export function checkFiles(examination: SiteExamination): Finding[] {
  const { machine, account, configPath, isForUnit, site } = examination;
  const { url = '', password, passwordFile, keyFile, caFile, certFile } = site.mqtt;
  const inFull = (paths: (string | undefined)[]): string[] =>
    paths.flatMap((path) => (path === undefined ? [] : resolve(dirname(configPath), path)));
  const modules = sensorsOf(site).map((sensor) => (sensor.driver === 'module' ? sensor.file : undefined));
  const needed = inFull([configPath, passwordFile, keyFile, caFile, certFile, ...modules]);
  const secret = inFull([
    password || URL.parse(url)?.password ? configPath : undefined,
    isForUnit ? ENVIRONMENT_FILE : undefined,
    passwordFile,
    keyFile,
  ]);
  const group = groupName(machine, account.gids[0] ?? 0) ?? account.name;

  const unreadable = [...new Set(needed)].flatMap((path) => {
    if (!machine.stat(path))
      return failure('files', `There is no ${path}.`, 'Correct its path in the site file.');
    if (isForUnit && hiddenFolderOf(machine.realPath(path) ?? path))
      return failure('files', `The unit hides ${path} from the service.`, 'Move it to /etc/casement.');
    const barrier = barrierTo(machine, account, path, 'read');
    if (!barrier) return [];
    const fix = `Run "sudo chgrp ${group} ${barrier}" and "sudo chmod g+rX ${barrier}".`;
    return failure('files', `The user ${account.name} may not read ${path}.`, fix);
  });
  const exposed = secret
    .filter((path) => machine.stat(path) && !barrierTo(machine, STRANGER, path, 'read'))
    .map((path) =>
      warning(
        'files',
        `Every user can read the secret in ${path}.`,
        `Run "sudo chgrp ${group} ${path}" and "sudo chmod 640 ${path}".`,
      ),
    );
  const findings = [...unreadable, ...exposed];
  return findings.length > 0
    ? findings
    : [ok('files', `${account.name} may read them, and no secret is exposed.`)];
}
