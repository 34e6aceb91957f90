import { mkdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { runOnThread } from '../common/on-thread.ts';
import { oneAtATime } from '../common/one-at-a-time.ts';
import { spareBytesIn } from '../history/disk-room.ts';
import type { Requests } from '../rpc/requests.ts';
import { DATABASE_NAME } from '../store/sqlite/sqlite-storage.ts';
import { type Clock, MINUTE_MS } from '../time/clock.ts';

/** This is within the time for which the database can be held. */
const TIMEOUT_MS = 25 * MINUTE_MS;

export interface BackupParts {
  siteFile: string;
  dataFolder: string;
  requests: Requests;
  clock: Clock;
}

export interface BackupJob extends Pick<BackupParts, 'siteFile' | 'dataFolder'> {
  workFolder: string;
  backupPath: string;
  wallMs: number;
}

export class NoRoomForBackup extends Error {
  constructor() {
    super("There is no room for a backup, as the disk's last space is kept for the rooms' history.");
  }
}

/** The page and the schedule share the one hold on the database. */
const inTurn = oneAtATime();

/**
 * Has the running service back itself up, with no secrets, on a thread of its own. The file is made within `folder`,
 * and is deleted once `take` has moved or opened it.
 */
export function makeBackup<Result>(
  { siteFile, dataFolder, requests, clock }: BackupParts,
  folder: string,
  take: (backupPath: string) => Promise<Result>,
): Promise<Result> {
  const workFolder = workFolderIn(folder);
  const backupPath = join(workFolder, 'backup.gz');
  const hold = (isHeld: boolean): Promise<unknown> => requests.answer({ kind: 'hold-database', isHeld });
  return inTurn(async () => {
    await rm(workFolder, { recursive: true, force: true });
    // The copy and its compressed form are both there for a while.
    const { size } = await stat(join(dataFolder, DATABASE_NAME));
    if ((await spareBytesIn(folder)) < 2 * size) throw new NoRoomForBackup();
    try {
      await mkdir(workFolder, { mode: 0o700 });
      await hold(true);
      const job: BackupJob = { siteFile, dataFolder, workFolder, backupPath, wallMs: clock.wallMs() };
      await runOnThread('The backup', '#backup-worker', job, TIMEOUT_MS);
      return await take(backupPath);
    } finally {
      // The hold runs out by itself, should this fail.
      await hold(false).catch(() => {});
      await rm(workFolder, { recursive: true, force: true });
    }
  });
}

/** Its name is fixed, so that the next backup clears what a power cut has left. */
function workFolderIn(folder: string): string {
  return join(folder, 'backup.partial');
}
