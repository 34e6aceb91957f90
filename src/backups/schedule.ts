import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { syncFolder } from '../common/durable-file.ts';
import { messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { gatewayName, type Site } from '../config/site.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { spareBytesIn } from '../history/disk-room.ts';
import { alarm } from '../language/codes.ts';
import { DAY_MS, HOUR_MS, isoTime, MINUTE_MS } from '../time/clock.ts';
import { type BackupParts, makeBackup, NoRoomForBackup } from './make-backup.ts';

/** A start has enough to do, and a service that keeps crashing must not keep copying. */
const FIRST_LOOK_MS = 5 * MINUTE_MS;
/** The number gives the order, which a wrong date cannot upset. */
const FILE_NAME = /^(\d{6})-(\d{4}-\d\d-\d\d)\.backup$/;

type ScheduleParts = BackupParts & { gateway: Pick<Gateway, 'site' | 'building'>; log: Log };

/** Looks each hour whether a backup is due. It remembers nothing but the files. Returns what stops it. */
export function scheduleBackups(parts: ScheduleParts): () => void {
  const { gateway, clock, log } = parts;
  let isClosed = false;
  const look = async (): Promise<void> => {
    const failure = await tendBackups(gateway.site, parts).catch((error: unknown) => ({ error }));
    if (isClosed) return;
    if (failure)
      log.warn(`The scheduled backup failed, and will be tried again. ${messageOf(failure.error)}`);
    const cause = failure?.error instanceof NoRoomForBackup ? 'backup-no-room' : 'backup-failed';
    gateway.building.backupWarning = failure ? alarm('history-at-risk', cause) : undefined;
    timer = clock.after(HOUR_MS, () => void look());
  };
  let timer = clock.after(FIRST_LOOK_MS, () => void look());
  return () => {
    isClosed = true;
    timer.cancel();
    gateway.building.backupWarning = undefined;
  };
}

async function tendBackups(site: Site, parts: ScheduleParts): Promise<void> {
  const { archiveFolder = '.', backups } = site.history;
  if (!backups) return;
  // Several gateways may share an archive folder.
  const gateway = encodeURIComponent(gatewayName(site)).replaceAll('.', '%2E');
  const folder = resolve(parts.dataFolder, archiveFolder, 'backups', gateway);
  await mkdir(folder, { recursive: true });
  const names = (await readdir(folder)).filter((name) => FILE_NAME.test(name)).sort();
  const [, number = 0, date = ''] = FILE_NAME.exec(names.at(-1) ?? '') ?? [];
  const removeOldest = (): Promise<void> => rm(join(folder, names.shift() as string));

  // History comes first, so backups give way before the disk is short. Only the newest stays whatever happens.
  while (names.length > 1 && (await spareBytesIn(folder)) < 0) await removeOldest();
  const today = isoTime(parts.clock.wallMs()).slice(0, 10);
  const isRecent = Math.abs(Date.parse(today) - Date.parse(date)) < backups.everyDays * DAY_MS;
  for (let isDue = !isRecent; isDue; ) {
    const name = `${String(Number(number) + 1).padStart(6, '0')}-${today}.backup`;
    try {
      await makeBackup(parts, folder, (path) => rename(path, join(folder, name)));
      await syncFolder(folder);
      parts.log.info(`Backed up to ${join(folder, name)}.`);
      names.push(name);
      isDue = false;
    } catch (error) {
      if (!(error instanceof NoRoomForBackup) || names.length <= 1) throw error;
      await removeOldest();
    }
  }
  while (names.length > backups.keep) await removeOldest();
}
