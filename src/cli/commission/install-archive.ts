import { resolve } from 'node:path';
import { findAccount } from '../../commissioning/accounts.ts';
import type { Machine } from '../../commissioning/machine.ts';
import { InputError } from '../../common/errors.ts';
import { INSTALLED_DATA, withoutRootFor } from '../../common/service-account.ts';
import { MAX_SITE_BYTES, readTextFile } from '../../common/text-file.ts';
import { fieldsOf } from '../../config/problem.ts';
import { parseSyntax } from '../../config/syntax.ts';
import { obstacleInUnit } from './install-unit.ts';

/** These hold programs, settings or the kernel's own files, whoever owns a folder in them. */
const SYSTEM_FOLDER = /^\/(bin|boot|dev|etc|lib\w*|proc|run|sbin|sys|usr)(?=\/|$)/;
/** What an archive writes, and what a disk of its own starts with. */
const ARCHIVE_ENTRY = /^(.+-\d{8}\.jsonl\.gz(\.torn)?|backups|lost\+found)$/;
const CHOOSE_ANOTHER = 'Set "archiveFolder" to a folder for the archive alone, such as /mnt/archive';

export interface ArchiveGrant {
  /** The real path that the unit must open to the service. */
  folder?: string;
  /** What is left to do, when the folder cannot be the service's yet. */
  note?: string;
}

/**
 * Opens a site's archive folder to the service only if it is the service's own. The rest of the file may be
 * unfinished. The folder is neither made nor given away: a site file that allows rollouts must not steer root.
 */
export function archiveGrantOf(machine: Machine, siteFile: string): ArchiveGrant {
  const named = archiveFolderIn(machine.pathOf(siteFile));
  if (named === undefined || `${named}/`.startsWith(`${INSTALLED_DATA}/`)) return {};
  // The unit names the real path, since systemd would follow a link to wherever it led at each start.
  const folder = machine.realPath(named) ?? named;
  const refusal = (cause: string, advice: string): InputError =>
    new InputError(
      `The service cannot have ${JSON.stringify(named)}, the archive folder in ${siteFile}: ${cause}. ${advice}, and run this command again.`,
    );
  const obstacle = obstacleInPath(named) ?? obstacleInPath(folder) ?? obstacleInContents(machine, folder);
  if (obstacle !== undefined) throw refusal(obstacle, CHOOSE_ANOTHER);

  const making = `sudo install --directory --owner=casement --group=casement '${folder}'`;
  const account = findAccount(machine, 'casement');
  // Only this installation makes the user, so nothing can belong to it yet.
  if (!account) return { note: `For the archive, run "${making}", and then "sudo casement install" again.` };
  const stats = machine.stat(folder);
  if (stats?.uid === account.uid) return { folder };
  const cause = stats ? 'it does not belong to the user casement' : 'there is no such folder';
  throw refusal(cause, `Mount its disk if that is away. Or, if it is for the archive alone, run "${making}"`);
}

function archiveFolderIn(siteFile: string): string | undefined {
  const { json } = parseSyntax(withoutRootFor(siteFile, () => readTextFile(siteFile, MAX_SITE_BYTES)));
  const { archiveFolder } = fieldsOf(fieldsOf(json).history);
  return typeof archiveFolder === 'string' ? resolve(INSTALLED_DATA, archiveFolder) : undefined;
}

function obstacleInPath(folder: string): string | undefined {
  const [system] = folder === '/' ? [folder] : (SYSTEM_FOLDER.exec(folder) ?? []);
  return system === undefined ? obstacleInUnit(`${folder}/`) : `${system} is the system's`;
}

/** Names are judged and not owners, since on a FAT or network disk every file has the owner of the mount. */
function obstacleInContents(machine: Machine, folder: string): string | undefined {
  if (machine.stat(folder)?.isDirectory() === false) return 'it is not a folder';
  const other = machine.list(folder).find((name) => !ARCHIVE_ENTRY.test(name));
  return other && `it holds other things, such as ${JSON.stringify(other)}`;
}
