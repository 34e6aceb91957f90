import { resolve } from 'node:path';
import { InputError } from '../../common/errors.ts';
import { INSTALLED_DATA, withoutRootFor } from '../../common/service-account.ts';
import { LARGEST_SITE_BYTES, readTextFile } from '../../common/text-file.ts';
import { fieldsOf } from '../../config/problem.ts';
import { parseSyntax } from '../../config/syntax.ts';
import { obstacleInUnit } from './install-unit.ts';

/**
 * A site's archive folder, if the unit must open it to the service. The rest of the file may be unfinished.
 * The folder is neither made nor given away: a site file that allows rollouts must not steer what root does.
 */
export function outsideArchiveOf(siteFile: string): string | undefined {
  const { json } = parseSyntax(withoutRootFor(siteFile, () => readTextFile(siteFile, LARGEST_SITE_BYTES)));
  const { archiveFolder } = fieldsOf(fieldsOf(json).history);
  if (typeof archiveFolder !== 'string') return undefined;
  const folder = resolve(INSTALLED_DATA, archiveFolder);
  if (`${folder}/`.startsWith(`${INSTALLED_DATA}/`)) return undefined;
  const obstacle = obstacleInUnit(`${folder}/`);
  if (obstacle === undefined) return folder;
  throw new InputError(`The service could not write to the archive folder in ${siteFile}: ${obstacle}.`);
}
