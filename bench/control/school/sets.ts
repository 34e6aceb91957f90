import { FIRST_SEEDS, type SetName } from '../sets.ts';
import { drawSchool, type School } from './building.ts';
import { readPlaces } from './climate.ts';

/** Development has few, so that a change to the law is quickly tried. */
export const SCHOOLS_PER_SET: Record<SetName, number> = { development: 9, unseen: 24 };
export const MAX_SCHOOLS = 120;

export function drawSchools(name: SetName, weatherFolder: string, count = SCHOOLS_PER_SET[name]): School[] {
  const places = readPlaces(weatherFolder);
  return Array.from({ length: count }, (_, index) => drawSchool(FIRST_SEEDS[name] + index, places));
}
