import { runOnThread } from '../common/on-thread.ts';
import type { Site } from '../config/site.ts';
import type { RoomScores } from './scores.ts';
import { type Simulation, simulate } from './simulate.ts';

/** A thread must load and compile the gateway anew, which less work than this does not repay. */
const MIN_ROOM_DAYS_PER_THREAD = 200;
/**
 * A Pi has this many cores. The machine's own count is not asked: rooms on one gateway take turns, which may shift
 * a decision by a moment, and the same input must give the same scores everywhere.
 */
const MAX_THREADS = 4;

type Scores = Map<string, RoomScores>;

/** Simulates sooner, by sharing the rooms among threads if they share no plant. */
export async function simulateInParallel(
  simulation: Simulation,
  threadCount = usefulThreadCount(simulation),
): Promise<Scores> {
  const { onProgress, ...data } = simulation;
  const [own = simulation.site, ...others] = splitSite(simulation.site, threadCount);
  const threads = others.map((site) =>
    runOnThread<Scores>('The simulation', '#simulate-worker', { ...data, site }, Number.POSITIVE_INFINITY),
  );
  // The parts are alike in size, so this thread's progress stands for all.
  const parts = await Promise.all([simulate({ ...simulation, site: own }), ...threads]);
  return new Map(parts.flatMap((part) => [...part]));
}

function usefulThreadCount({ site, days }: Simulation): number {
  const roomDays = Object.keys(site.rooms).length * days;
  return Math.min(Math.floor(roomDays / MIN_ROOM_DAYS_PER_THREAD), MAX_THREADS);
}

/** The parts keep the order of the rooms. */
function splitSite(site: Site, maxParts: number): Site[] {
  if (maxParts < 2 || site.boiler || site.heatBudget || site.airUnits) return [site];
  const rooms = Object.entries(site.rooms);
  const size = Math.ceil(rooms.length / maxParts);
  return Array.from({ length: Math.ceil(rooms.length / size) }, (_, part) => ({
    ...site,
    rooms: Object.fromEntries(rooms.slice(part * size, (part + 1) * size)),
  }));
}
