import { SECOND_MS } from '../../time/clock.ts';
import { realClock as clock } from '../../time/real-clock.ts';
import { t } from './translate.ts';

const DEFAULT_TIMEOUT_MS = 15 * SECOND_MS;
const TOKEN_KEY = 'casement-token';
const EDITING_TOKEN_KEY = 'casement-editing-token';
const NAME_KEY = 'casement-name';

export class Failure extends Error {
  /** With no status, the gateway was not reached. */
  constructor(
    message = t('noAnswer'),
    readonly status?: number,
  ) {
    super(message);
  }
}

/** They hear of every answer, which shows that the gateway is there. */
export const answerListeners = new Set<() => void>();

/** The token is not a cookie, which a browser would also send to this machine's other ports. */
export const token = {
  get: (): string | null => localStorage.getItem(TOKEN_KEY),
  set: (value: string): void => localStorage.setItem(TOKEN_KEY, value),
  clear: (): void => localStorage.removeItem(TOKEN_KEY),
};

/** Changes and acknowledgements are signed with it, so it is asked for once on each phone. */
export const ownName = {
  get: (): string => localStorage.getItem(NAME_KEY) ?? '',
  set: (value: string): void => localStorage.setItem(NAME_KEY, value.trim()),
};

/** It ends with the tab. */
export const editingToken = {
  get: (): string | null => sessionStorage.getItem(EDITING_TOKEN_KEY),
  set: (value: string): void => sessionStorage.setItem(EDITING_TOKEN_KEY, value),
};

/** With the gateway out of reach, this browser still forgets the token. */
export async function endEditing(): Promise<void> {
  const sent = editingToken.get();
  sessionStorage.removeItem(EDITING_TOKEN_KEY);
  if (sent) await ask(pathOf('editing/sign-out'), {}, DEFAULT_TIMEOUT_MS, sent).catch(() => {});
}

/** The path is relative, so that a proxy may serve the page under a folder. */
export function pathOf(name: string, query: Record<string, string | undefined> = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return `api/${name}?${new URLSearchParams(given)}`;
}

/** Rejects only with a `Failure`. */
export async function ask<Answer>(
  path: string,
  body?: object,
  timeoutMs = DEFAULT_TIMEOUT_MS,
  sent = token.get(),
): Promise<Answer> {
  const giveUp = new AbortController();
  const timer = clock.after(timeoutMs, () => giveUp.abort());
  try {
    const response = await fetch(path, {
      method: body ? 'POST' : 'GET',
      headers: { 'content-type': 'application/json', ...(sent && { authorization: `Bearer ${sent}` }) },
      body: JSON.stringify(body),
      signal: giveUp.signal,
    });
    const answer = await response.json();
    for (const hear of answerListeners) hear();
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
