import type { Log } from '../../common/log.ts';
import { type Clock, MINUTE_MS } from '../../time/clock.ts';

const PERIOD_MS = 10 * MINUTE_MS;
const MOST_REPEATS = 3;
const MOST_DISTINCT_LINES = 1000;

/** Keeps a fault that repeats for years from filling the journal and wearing the card. */
export function throttledLog(clock: Clock, write: (level: keyof Log, message: string) => void): Log {
  const counts = new Map<string, number>();
  let periodEndMs = 0;
  const log = (level: keyof Log, message: string): void => {
    if (clock.monotonicMs() >= periodEndMs) {
      periodEndMs = clock.monotonicMs() + PERIOD_MS;
      counts.clear();
    }
    const count = (counts.get(message) ?? 0) + 1;
    if (count > MOST_REPEATS || counts.size === MOST_DISTINCT_LINES) return;
    counts.set(message, count);
    write(level, count === MOST_REPEATS ? `${message} (Repeats are left out for a while.)` : message);
  };
  return { info: (message) => log('info', message), warn: (message) => log('warn', message) };
}
