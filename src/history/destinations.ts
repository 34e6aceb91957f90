import { join } from 'node:path';
import type { Site } from '../config/site.ts';
import { labelOf } from '../store/postgres/address.ts';

export const HUB_DESTINATION = 'mqtt';

/** Another folder is another destination, and gets all that is kept. */
export function folderDestination(archiveFolder: string): string {
  return `folder ${join(archiveFolder, '/')}`;
}

/** The names of the cursors that must pass an hour before it is purged. Only the present site file counts. */
export function destinationsOf({ history: { archiveFolder }, postgres }: Site): string[] {
  const destinations = [HUB_DESTINATION];
  if (archiveFolder !== undefined) destinations.push(folderDestination(archiveFolder));
  if (postgres) destinations.push(labelOf(postgres.url));
  return destinations;
}
