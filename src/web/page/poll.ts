import { useEffect, useState } from 'preact/hooks';
import { SECOND_MS } from '../../time/clock.ts';
import { realClock as clock } from '../../time/real-clock.ts';
import { ask, Failure } from './client.ts';

export const LIVE_MS = 2 * SECOND_MS;
const MIN_TIMEOUT_MS = 5 * SECOND_MS;

export interface Polled<Answer> {
  /** This is the last answer that came, which a failure leaves in place. */
  answer?: Answer;
  failure?: Failure;
  /** This is false while the answer is that of an earlier path. */
  isCurrent: boolean;
  refresh(): void;
}

/** Asks again and again while the page is in view. */
export function usePoll<Answer>(path: string, everyMs: number): Polled<Answer> {
  const [got, setGot] = useState<{ answer?: Answer; path?: string; failure?: Failure }>({});
  const [round, setRound] = useState(0);
  const refresh = (): void => setRound((count) => count + 1);

  useEffect(() => {
    const timeoutMs = Math.max(MIN_TIMEOUT_MS, everyMs);
    const fail = (failure: Failure): void => setGot((before) => ({ ...before, failure }));
    const askedWallMs = clock.wallMs();
    let isWanted = true;
    let next = { cancel() {} };
    const wake = (): void => {
      if (document.hidden) return;
      // What a tablet showed before it slept is not true now.
      if (everyMs === LIVE_MS && clock.wallMs() - askedWallMs > 2 * timeoutMs) fail(new Failure());
      refresh();
    };
    const settle = (take: () => void, againInMs: number): void => {
      if (!isWanted) return;
      take();
      next = clock.after(againInMs, wake);
    };
    ask<Answer>(path, undefined, timeoutMs).then(
      (answer) => settle(() => setGot({ answer, path }), everyMs),
      (failure: Failure) => settle(() => fail(failure), Math.min(everyMs, MIN_TIMEOUT_MS)),
    );
    document.addEventListener('visibilitychange', wake);
    return () => {
      isWanted = false;
      next.cancel();
      document.removeEventListener('visibilitychange', wake);
    };
  }, [path, everyMs, round]);

  return { answer: got.answer, failure: got.failure, isCurrent: got.path === path, refresh };
}
