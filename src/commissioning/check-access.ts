import { whyNotLoaded } from '../common/optional-package.ts';
import { barrierTo, groupName } from './accounts.ts';
import type { Examination } from './examination.ts';
import { type Finding, failure, ok } from './finding.ts';

export function checkPackage({ loadPackage }: Pick<Examination, 'loadPackage'>, name: string): Finding {
  const subject = `package ${name}`;
  try {
    loadPackage(name);
    return ok(subject, 'It loads.');
  } catch (error) {
    const { cause, fix } = whyNotLoaded(name, error);
    return failure(subject, cause, fix);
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
