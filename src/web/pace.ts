import { setImmediate as nextLoop } from 'node:timers/promises';

const ROOMS_AT_ONCE = 50;

let lastTurn: Promise<void> = Promise.resolve();

/** One caller gets each round of the event loop, so control's timers run in between, however many ask at once. */
export function takeTurn(): Promise<void> {
  lastTurn = lastTurn.then(() => nextLoop());
  return lastTurn;
}

/** Maps a few rooms in each turn, however large the site. */
export async function mapPaced<Result>(
  rooms: string[],
  work: (room: string) => Result | undefined,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const [index, room] of rooms.entries()) {
    if (index % ROOMS_AT_ONCE === 0) await takeTurn();
    const result = work(room);
    if (result !== undefined) results.push(result);
  }
  return results;
}
