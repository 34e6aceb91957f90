import type { Hours } from '../control/calendar-options.ts';
import { type Comfort, type Limits, withLimits } from '../control/options.ts';
import { type KeyPath, MAX_PROBLEMS, type Problem } from './problem.ts';
import type { Site } from './site.ts';

const CLASH_MESSAGE = `needs coolAboveC at least 1 above heatToC. What it leaves out is the room's`;

/** Finds parts of a valid site that do not fit each other. */
export function siteProblems(site: Site): Problem[] {
  const { forecast, location, rooms, bookings = [], calendars = {} } = site;
  const problems: Problem[] = [];
  if (forecast && forecast.provider !== 'mqtt' && !location)
    problems.push({
      path: ['forecast'],
      message: 'needs the site\'s "location", with its latitude and longitude',
    });
  for (const [name, room] of Object.entries(rooms)) {
    for (const key of ['schedule', 'exceptions'] as const) {
      const index = (room[key] ?? []).findIndex(({ comfort }) => clashes(room.comfort, comfort));
      if (index >= 0) problems.push({ path: ['rooms', name, key, index, 'comfort'], message: CLASH_MESSAGE });
    }
  }
  const uses = [
    ...bookings.map((use, index) => ({ use, path: ['bookings', index] })),
    ...Object.entries(calendars).map(([name, use]) => ({ use, path: ['calendars', name] })),
  ];
  for (const { use, path } of uses)
    if (problems.length < MAX_PROBLEMS) problems.push(...useProblems(site, use, path));
  return [...problems, ...termProblems(site), ...renameProblems(site)];
}

/** History is kept by key, so a key's history can belong to one room only. */
function renameProblems({ rooms }: Site): Problem[] {
  const owners = new Map(Object.keys(rooms).map((room) => [room, room]));
  const problems: Problem[] = [];
  for (const [room, { renamedFrom = [] }] of Object.entries(rooms)) {
    for (const [index, former] of renamedFrom.entries()) {
      const owner = owners.get(former);
      if (owner === undefined) owners.set(former, room);
      else if (problems.length < MAX_PROBLEMS) {
        const fault = owner === former ? 'is still the key of a room' : `is already claimed by room ${owner}`;
        const message = `${fault}. The history of a key can belong to one room only`;
        problems.push({ path: ['rooms', room, 'renamedFrom', index], message });
      }
    }
  }
  return problems;
}

function clashes(own: Comfort, limits: Limits | undefined): boolean {
  const { heatToC, coolAboveC } = withLimits(own, limits);
  return coolAboveC < heatToC + 1;
}

/** A booking or a calendar must name rooms that exist, and fit the limits of each. */
function useProblems({ rooms }: Site, use: Pick<Hours, 'rooms' | 'comfort'>, path: KeyPath): Problem[] {
  const unknown = use.rooms?.find((name) => !Object.hasOwn(rooms, name));
  if (unknown !== undefined) {
    const choice = { typed: unknown, known: Object.keys(rooms) };
    return [{ path: [...path, 'rooms', use.rooms?.indexOf(unknown) ?? 0], message: 'is not a room', choice }];
  }
  if (!use.comfort) return [];
  const affected = use.rooms?.flatMap((name) => rooms[name] ?? []) ?? Object.values(rooms);
  const hasClash = affected.some(({ comfort }) => clashes(comfort, use.comfort));
  return hasClash ? [{ path: [...path, 'comfort'], message: CLASH_MESSAGE }] : [];
}

function termProblems({ rooms, terms = [] }: Site): Problem[] {
  const known = new Set(terms.map(({ name }) => name));
  const problems: Problem[] = [];
  // Rooms share their template's schedule, which is searched once.
  const searched = new Set<Hours[]>();
  for (const [room, { schedule }] of Object.entries(rooms)) {
    if (!schedule || searched.has(schedule)) continue;
    searched.add(schedule);
    for (const [index, { during = [] }] of schedule.entries()) {
      const unknown = during.find((name) => !known.has(name));
      if (unknown === undefined || problems.length >= MAX_PROBLEMS) continue;
      const path = ['rooms', room, 'schedule', index, 'during', during.indexOf(unknown)];
      problems.push(
        known.size > 0
          ? { path, message: 'is not a term', choice: { typed: unknown, known: [...known] } }
          : { path, message: 'is not a term. List its dates under "terms"' },
      );
    }
  }
  return problems;
}
