import { setImmediate as nextLoop } from 'node:timers/promises';
import { oneAtATime } from '../common/one-at-a-time.ts';
import { refusals } from '../language/render.ts';
import { HttpError } from './http.ts';

const ROOMS_AT_ONCE = 50;
const MAX_WAITING_FOR_HISTORY = 16;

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

/** Lets one reader in at a time, so that a commit never waits behind more than one page of history. */
export function historyQueue(): <Result>(read: () => Promise<Result>) => Promise<Result> {
  const inTurn = oneAtATime();
  let waiting = 0;
  return (read) => {
    if (waiting >= MAX_WAITING_FOR_HISTORY) throw new HttpError(503, refusals().historyBusy());
    waiting += 1;
    return inTurn(read).finally(() => {
      waiting -= 1;
    });
  };
}
