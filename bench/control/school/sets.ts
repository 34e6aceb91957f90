import * as v from 'valibot';
import { comfortOptions } from '../../../src/control/options.ts';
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

/** Gives the same building with nothing set: the default limits, windows shut at night, and no forecast. */
export function withDefaults(school: School): School {
  const comfort = v.parse(comfortOptions, {});
  const rooms = school.rooms.map((room) => ({ ...room, brief: { ...room.brief, comfort, nightCooling: 0 } }));
  return { ...school, rooms, forecasts: [] };
}
