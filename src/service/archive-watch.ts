import { access, constants } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { codeOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { hiddenFolderOf, INSTALLED_DATA } from '../common/service-account.ts';
import type { Site } from '../config/site.ts';
import { type Alarm, type AlarmValues, alarm, isSameAlarm } from '../language/codes.ts';
import { alarmText } from '../language/render.ts';

/** Finds at once an archive folder that is out of reach, which the archive itself would take an hour to learn. */
export class ArchiveWatch {
  warning: Alarm | undefined;
  private isLooking = false;

  constructor(
    private readonly dataFolder: string,
    private readonly log: Log,
  ) {}

  /** Only one look runs at a time, since a network disk can hang. */
  async look({ history: { archiveFolder } }: Site): Promise<void> {
    if (this.isLooking) return;
    this.isLooking = true;
    const warning = archiveFolder ? await this.warningOn(resolve(this.dataFolder, archiveFolder)) : undefined;
    this.isLooking = false;
    if (warning && !isSameAlarm(warning, this.warning)) this.log.warn(alarmText(warning));
    this.warning = warning;
  }

  private async warningOn(folder: string): Promise<Alarm | undefined> {
    // In the unit's own /tmp, writing would succeed, and the files would be gone at the next stop.
    const hidden = resolve(this.dataFolder) === INSTALLED_DATA && hiddenFolderOf(`${folder}/`);
    if (hidden) return alarm('history-at-risk', 'archive-hidden', folder, hidden);
    const obstacle = await obstacleTo(folder);
    return obstacle && alarm('history-at-risk', obstacle, folder);
  }
}

async function obstacleTo(folder: string): Promise<AlarmValues<'history-at-risk'>[0] | undefined> {
  try {
    await access(`${folder}/`, constants.W_OK | constants.X_OK);
    return undefined;
  } catch (error) {
    // The archive makes its folder if it can.
    if (codeOf(error) === 'ENOENT') return (await obstacleTo(dirname(folder))) && 'archive-missing';
    return codeOf(error) === 'EROFS' ? 'archive-read-only' : 'archive-denied';
  }
}
