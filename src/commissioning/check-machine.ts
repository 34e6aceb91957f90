import { accessSync, constants, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf } from '../common/errors.ts';
import { DAY_MS, isoTime } from '../time/clock.ts';
import { barrierTo } from './accounts.ts';
import type { Examination, SiteExamination } from './examination.ts';
import { asSentence, type Finding, failure, ok, warning } from './finding.ts';

const MIN_FREE_MB = 50;
const AMPLE_FREE_MB = 500;
const EARLIEST_WALL_MS = Date.parse('2026-01-01T00:00Z');
const SET_CLOCK = 'Connect the network and run "sudo timedatectl set-ntp true", or fit a real-time clock.';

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

export async function checkClock(examination: Examination): Promise<Finding> {
  const { clock, machine, dataFolder, isClockSynchronised } = examination;
  const reads = `It reads ${isoTime(clock.wallMs())}`;
  if (clock.wallMs() < EARLIEST_WALL_MS) return failure('clock', `${reads}, which is long past.`, SET_CLOCK);
  // A Pi that has lost its time is behind what it last wrote.
  const writtenMs = machine.stat(dataFolder)?.mtimeMs ?? 0;
  if (await isClockSynchronised()) return ok('clock', `${reads}, and is synchronised.`);
  if (writtenMs > clock.wallMs() + DAY_MS)
    return failure('clock', `${reads}, but the data was written on ${isoTime(writtenMs)}.`, SET_CLOCK);
  return warning(
    'clock',
    `${reads}, but is not known to be synchronised. Schedules depend on it.`,
    SET_CLOCK,
  );
}

export function checkZone({ systemZone = 'UTC', site: { timezone } }: SiteExamination): Finding {
  if (timezone !== undefined || !/^(Etc\/)?(UTC|GMT)$/.test(systemZone))
    return ok('time zone', `Schedules follow ${timezone ?? systemZone}.`);
  return warning(
    'time zone',
    'Schedules follow UTC, as on a machine whose zone was never set.',
    'Set "timezone" in the site file, to a name such as "Europe/Paris".',
  );
}
