import { messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import type { Backoff } from '../time/backoff.ts';
import { SECOND_MS } from '../time/clock.ts';

export const DEFAULT_ATTEMPTS = 5;
export const GONE = 'there is no such object';
export const RETRY_BACKOFF: Backoff = { firstMs: SECOND_MS, maxMs: 30 * SECOND_MS };

export interface Undelivered {
  /** An object's address, or a container's name and its consumer's. */
  to: string;
  event: unknown;
  reason: string;
}

/** The default handler hears each event that nothing took. */
export type UndeliveredHandler = (undelivered: Undelivered) => void;

/** With no handler, or one that throws, the log is the last resort. */
export function orLogged(log: Log, handler: UndeliveredHandler | undefined): UndeliveredHandler {
  return (undelivered) => {
    const { to, event, reason } = undelivered;
    try {
      if (handler) return handler(undelivered);
    } catch (error) {
      log.warn(`The default handler failed: ${messageOf(error)}`);
    }
    log.warn(`Not delivered to ${to} (${reason}): ${JSON.stringify(event)?.slice(0, 200)}`);
  };
}
