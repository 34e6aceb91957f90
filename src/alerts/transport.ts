import { codeOf } from '../common/errors.ts';
import type { AlertTrouble } from '../language/english-alarms.ts';
import { type Clock, SECOND_MS } from '../time/clock.ts';
import type { Message } from './message.ts';

export const TIMEOUT_MS = 15 * SECOND_MS;

export interface Failure {
  trouble: AlertTrouble;
  /** It is a status or an error's code. It quotes neither the address nor the server, which could show a secret. */
  detail: string;
}

/** A way to one server. Each method resolves to nothing on success, and lets go of its socket on `signal`. */
export interface Transport {
  send(message: Message, signal: AbortSignal): Promise<Failure | undefined>;
  /** Goes as far as it can without sending anything. */
  probe(signal: AbortSignal): Promise<Failure | undefined>;
}

/** Runs one exchange with a server. It ends at the time limit or on `abort`, and never rejects. */
export function attempt(
  clock: Clock,
  exchange: (signal: AbortSignal) => Promise<Failure | undefined>,
  abort = new AbortController(),
): Promise<Failure | undefined> {
  const timer = clock.after(TIMEOUT_MS, () => abort.abort());
  return new Promise<Failure | undefined>((resolve) => {
    abort.signal.addEventListener('abort', () => resolve({ trouble: 'unreachable', detail: 'no answer' }));
    exchange(abort.signal).then(resolve, (error: unknown) => resolve(linkFailure(error)));
  }).finally(() => {
    timer.cancel();
    abort.abort();
  });
}

function linkFailure(error: unknown): Failure {
  const detail = codeOf(error) ?? 'no link';
  return { trouble: /CERT|TLS|SSL|SIGNATURE|EPROTO$/.test(detail) ? 'untrusted' : 'unreachable', detail };
}
