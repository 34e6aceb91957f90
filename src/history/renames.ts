import type { Site } from '../config/site.ts';
import type { History } from '../store/storage.ts';

// No record is ever rewritten. Readers give it the key that its room has now, so a rename can be taken back.

export const RENAMES_KEY = 'room-renames';

/** Leads from each former key to the present one. */
export type Renames = ReadonlyMap<string, string>;

export function renamesIn({ rooms }: Site): [former: string, room: string][] {
  return Object.entries(rooms).flatMap(([room, { renamedFrom = [] }]) =>
    renamedFrom.map((former): [string, string] => [former, room]),
  );
}

export async function readRenames(history: Pick<History, 'readState'>): Promise<Renames> {
  return new Map((await history.readState(RENAMES_KEY)) as [string, string][] | null);
}

/** Lists every key under which a room was recorded. */
export function keysOf(room: string, renames: Renames): string[] {
  return [...[...renames].flatMap(([former, present]) => (present === room ? former : [])), room];
}
