import { readFileSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { InputError } from '../../common/errors.ts';
import { hiddenFolderOf } from '../../common/service-account.ts';

const OTHERS_MAY_READ_AND_RUN = 0o005;
const OTHERS_MAY_ENTER = 0o001;

export interface Programs {
  node: string;
  casement: string;
}

/** One of the files in the package's `systemd` folder. */
export function template(name: string): string {
  return readFileSync(createRequire(import.meta.url).resolve(`#systemd/${name}`), 'utf8');
}

/** The unit names both programs in full, since a service's PATH is not the installer's. */
export function unitFor({ node, casement }: Programs, archiveFolder?: string): string {
  const command = [node, casement].map(quoted).join(' ');
  // With the dash, the service still starts when the archive's disk is away.
  const grant = archiveFolder === undefined ? '' : `ReadWritePaths=${quoted(`-${archiveFolder}`)}\n`;
  return template('casement.service')
    .replaceAll('/usr/bin/env casement', () => command)
    .replace('ProtectSystem=strict\n', (line) => line + grant);
}

function quoted(path: string): string {
  return `"${path.replaceAll('%', '%%')}"`;
}

/** Follows links, and refuses a program that the service could not start. */
export function reachablePath(name: string, link: string): string {
  const path = realpathSync(link);
  const obstacle = obstacleInUnit(path) ?? obstacleInModes(path);
  if (obstacle === undefined) return path;
  throw new InputError(
    `The service could not run ${name} from ${path}: ${obstacle}. ` +
      'Install Casement from its Debian package, which "npm run deb -- FOLDER" builds.',
  );
}

export function obstacleInUnit(path: string): string | undefined {
  if (/["'\\$\p{Cc}]/u.test(path)) return 'a unit cannot name a path with quotes, \\ or $ in it';
  const hidden = hiddenFolderOf(path);
  return hidden && `the unit hides ${hidden}`;
}

function obstacleInModes(path: string): string | undefined {
  for (let part = path; part !== '/'; part = dirname(part)) {
    const needed = part === path ? OTHERS_MAY_READ_AND_RUN : OTHERS_MAY_ENTER;
    if ((statSync(part).mode & needed) !== needed) return `${part} is closed to other users`;
  }
  return undefined;
}
