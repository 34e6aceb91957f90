import { join } from 'node:path';
import type { HistoryOptions } from '../../config/history-options.ts';

export const HUB_DESTINATION = 'mqtt';

/** Another folder is another destination, and gets all that is kept. */
export function folderDestination(archiveFolder: string): string {
  return `folder ${join(archiveFolder, '/')}`;
}

/** The names of the cursors that must pass an hour before it is purged. Only the present site file counts. */
export function destinationsOf({ archiveFolder }: HistoryOptions): string[] {
  return archiveFolder === undefined
    ? [HUB_DESTINATION]
    : [HUB_DESTINATION, folderDestination(archiveFolder)];
}
