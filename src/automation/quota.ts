import { type Clock, SECOND_MS } from '../time/clock.ts';

/** Returns a function that spends some, or throws if `limit` have been spent in the present period. */
export function quota(
  clock: Clock,
  limit: number,
  periodMs: number,
  things: string,
): (amount?: number) => void {
  let left = 0;
  let renewalMs = clock.monotonicMs();
  return (amount = 1) => {
    if (clock.monotonicMs() >= renewalMs) {
      renewalMs = clock.monotonicMs() + periodMs;
      left = limit;
    }
    if (left <= 0)
      throw new Error(`The limit is ${limit} ${things} in ${periodMs / SECOND_MS} s. Try again.`);
    left -= amount;
  };
}
