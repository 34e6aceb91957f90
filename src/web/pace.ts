import { setImmediate as nextLoop } from 'node:timers/promises';
import { oneAtATime } from '../common/one-at-a-time.ts';
import { HttpError } from './http.ts';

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

export type Queue = ReturnType<typeof oneAtATime>;

/** Does one piece of work at a time, and turns down any past `maxWaiting` with the sentence that `refusal` gives. */
export function boundedQueue(maxWaiting: number, refusal: () => string): Queue {
  const inTurn = oneAtATime();
  let waiting = 0;
  return (work) => {
    if (waiting >= maxWaiting) throw new HttpError(503, refusal());
    waiting += 1;
    return inTurn(work).finally(() => {
      waiting -= 1;
    });
  };
}
