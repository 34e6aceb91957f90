import { useEffect, useState } from 'preact/hooks';
import { SECOND_MS } from '../../time/clock.ts';
import { realClock as clock } from '../../time/real-clock.ts';

export const LIVE_MS = 2 * SECOND_MS;
const LEAST_PATIENCE_MS = 5 * SECOND_MS;
const TOKEN_KEY = 'casement-token';

export class Failure extends Error {
  /** With no status, the gateway was not reached. */
  constructor(
    message = 'The gateway does not answer.',
    readonly status?: number,
  ) {
    super(message);
  }
}

/** Not a cookie, which a browser would also send to this machine's other ports. */
export const token = {
  get: (): string | null => localStorage.getItem(TOKEN_KEY),
  set: (value: string): void => localStorage.setItem(TOKEN_KEY, value),
  clear: (): void => localStorage.removeItem(TOKEN_KEY),
};

/** Relative, so that a proxy may serve the page under a folder. */
export function pathOf(name: string, query: Record<string, string | undefined> = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return `api/${name}?${new URLSearchParams(given)}`;
}

/** Rejects only with a `Failure`. */
export async function ask<Answer>(
  path: string,
  body?: object,
  patienceMs = 3 * LEAST_PATIENCE_MS,
): Promise<Answer> {
  const sent = token.get();
  const giveUp = new AbortController();
  const timer = clock.after(patienceMs, () => giveUp.abort());
  try {
    const response = await fetch(path, {
      method: body ? 'POST' : 'GET',
      headers: { 'content-type': 'application/json', ...(sent && { authorization: `Bearer ${sent}` }) },
      body: JSON.stringify(body),
      signal: giveUp.signal,
    });
    const answer = await response.json();
    if (response.ok) return answer;
    // A token that has ended would count as a guess at every poll.
    if (!body && [401, 429].includes(response.status) && token.get() === sent) token.clear();
    throw new Failure(answer.error, response.status);
  } catch (error) {
    throw error instanceof Failure ? error : new Failure();
  } finally {
    timer.cancel();
  }
}

export interface Polled<Answer> {
  /** The last that came, which a failure leaves in place. */
  answer?: Answer;
  failure?: Failure;
  /** False while the answer is that of an earlier path. */
  isCurrent: boolean;
  refresh(): void;
}

/** Asks again and again while the page is in view. */
export function usePoll<Answer>(path: string, everyMs: number): Polled<Answer> {
  const [got, setGot] = useState<{ answer?: Answer; path?: string; failure?: Failure }>({});
  const [round, setRound] = useState(0);
  const refresh = (): void => setRound((count) => count + 1);

  useEffect(() => {
    const patienceMs = Math.max(LEAST_PATIENCE_MS, everyMs);
    const fail = (failure: Failure): void => setGot((before) => ({ ...before, failure }));
    const askedWallMs = clock.wallMs();
    let isWanted = true;
    let next = { cancel() {} };
    const wake = (): void => {
      if (document.hidden) return;
      // What a tablet showed before it slept is not true now.
      if (everyMs === LIVE_MS && clock.wallMs() - askedWallMs > 2 * patienceMs) fail(new Failure());
      refresh();
    };
    const settle = (take: () => void, againInMs: number): void => {
      if (!isWanted) return;
      take();
      next = clock.after(againInMs, wake);
    };
    ask<Answer>(path, undefined, patienceMs).then(
      (answer) => settle(() => setGot({ answer, path }), everyMs),
      (failure: Failure) => settle(() => fail(failure), Math.min(everyMs, LEAST_PATIENCE_MS)),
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
