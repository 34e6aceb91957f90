import { access, constants } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { codeOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { hiddenFolderOf, INSTALLED_DATA } from '../common/service-account.ts';
import type { Site } from '../config/site.ts';

const GRANT = 'The unit must allow it: run "sudo casement install", and restart the service.';
const OWN = "Make it a folder that belongs to the service's user.";

/** Finds at once an archive folder that is out of reach, which the archive itself would take an hour to learn. */
export class ArchiveWatch {
  /** The text of an alarm. */
  warning: string | undefined;
  private isLooking = false;

  constructor(
    private readonly dataFolder: string,
    private readonly log: Log,
  ) {}

  /** Only one look runs at a time, since a network disk can hang. */
  async look({ history: { archiveFolder } }: Site): Promise<void> {
    if (this.isLooking) return;
    this.isLooking = true;
    const warning = archiveFolder && (await this.warningOn(resolve(this.dataFolder, archiveFolder)));
    this.isLooking = false;
    if (warning && warning !== this.warning) this.log.warn(warning);
    this.warning = warning;
  }

  private async warningOn(folder: string): Promise<string | undefined> {
    // In the unit's own /tmp, writing would succeed, and the files would be gone at the next stop.
    const hidden = resolve(this.dataFolder) === INSTALLED_DATA && hiddenFolderOf(`${folder}/`);
    const advice = hidden ? `The unit hides ${hidden}: choose another place.` : await adviceOn(folder);
    return advice && `History cannot be written to the archive folder ${folder}. ${advice}`;
  }
}

async function adviceOn(folder: string): Promise<string | undefined> {
  try {
    await access(`${folder}/`, constants.W_OK | constants.X_OK);
    return undefined;
  } catch (error) {
    // The archive makes its folder if it can.
    if (codeOf(error) === 'ENOENT') return (await adviceOn(dirname(folder))) && `${OWN} ${GRANT}`;
    return codeOf(error) === 'EROFS' ? GRANT : OWN;
  }
}
