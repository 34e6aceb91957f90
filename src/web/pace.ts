import { type Clock, sleep } from '../time/clock.ts';

const ROOMS_AT_ONCE = 50;

/** Maps a few rooms at a time, with control's timers let in between, however large the site. */
export async function mapPaced<Result>(
  clock: Clock,
  rooms: string[],
  work: (room: string) => Result | undefined,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const [index, room] of rooms.entries()) {
    if (index > 0 && index % ROOMS_AT_ONCE === 0) await sleep(clock, 0);
    const result = work(room);
    if (result !== undefined) results.push(result);
  }
  return results;
}
