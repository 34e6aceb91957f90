import { accessSync, constants, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf } from '../common/errors.ts';
import { barrierTo } from './accounts.ts';
import type { Examination } from './examination.ts';
import { asSentence, type Finding, failure, ok, warning } from './finding.ts';

const MIN_FREE_MB = 50;
const AMPLE_FREE_MB = 500;

export function checkDisk({ machine, account, dataFolder, service }: Examination): Finding {
  // The service makes its folder if need be.
  let folder = dataFolder;
  while (!machine.stat(folder)) folder = dirname(folder);
  const { bavail, bsize } = statfsSync(machine.pathOf(folder));
  const freeMb = Math.floor((bavail * bsize) / 1e6);
  const free = `${dataFolder} has ${freeMb} MB free.`;
  const makeRoom = 'Delete what is not needed, or fit a larger card.';
  const mendCard = 'Look for card errors with "sudo dmesg", and replace the card if there are any.';

  if (!machine.stat(folder)?.isDirectory())
    return failure('disk', `${folder} is not a folder.`, 'Name the right one with --data.');
  if (isReadOnly(machine.pathOf(folder)))
    return failure('disk', `${folder} is on a read-only disk.`, mendCard);
  if (freeMb < MIN_FREE_MB) return failure('disk', free, makeRoom);
  if (barrierTo(machine, account, folder, 'write')) {
    const fix = `Run "sudo install --directory --mode=750 --owner=${account.name} ${dataFolder}".`;
    return failure('disk', `The user ${account.name} may not write to ${dataFolder}.`, fix);
  }
  if (service.is === 'running' && service.status.storageFault !== null)
    return failure('disk', asSentence(`the service cannot save: ${service.status.storageFault}`), mendCard);
  return freeMb < AMPLE_FREE_MB ? warning('disk', free, makeRoom) : ok('disk', free);
}

function isReadOnly(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return false;
  } catch (error) {
    return codeOf(error) === 'EROFS';
  }
}
