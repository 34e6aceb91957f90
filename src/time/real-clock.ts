import type { Clock, Timer } from './clock.ts';

/** Node fires a longer timeout at once. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

function after(delayMs: number, action: () => void): Timer {
  let timeout: NodeJS.Timeout;
  const wait = (leftMs: number): void => {
    timeout =
      leftMs > MAX_TIMEOUT_MS
        ? setTimeout(wait, MAX_TIMEOUT_MS, leftMs - MAX_TIMEOUT_MS)
        : setTimeout(action, Math.max(0, Math.ceil(leftMs)));
  };
  wait(delayMs);
  return { cancel: () => clearTimeout(timeout) };
}

export const realClock: Clock = {
  monotonicMs: () => performance.now(),
  wallMs: () => Date.now(),
  after,
};
