import { useEffect, useState } from 'preact/hooks';
import { isoTime } from '../../time/clock.ts';
import { realClock as clock } from '../../time/real-clock.ts';

/** Browsers refuse an address that changes many times a second, as it would under a held key. */
export const SETTLE_MS = 150;

/** A value of `undefined` removes its key. */
export type QueryChange = Record<string, string | undefined>;

export interface Address {
  query: URLSearchParams;
  /** Back returns from this change. */
  push(change: QueryChange): void;
  replace(change: QueryChange): void;
}

/** Gives the address's hash, and what sets it ahead of the browser. */
export function useHash(): [string, (hash: string) => void] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return [hash, setHash];
}

/** Keeps what a view shows in the address's query, so that reload, Back and a shared link all find it. */
export function useAddress(): Address {
  const [hash, setHash] = useHash();
  useEffect(() => {
    const written = location.hash;
    if (hash === written) return undefined;
    return clock.after(SETTLE_MS, () => {
      if (location.hash === written) history.replaceState(history.state, '', hash);
    }).cancel;
  }, [hash]);

  const [view, search] = hash.split('?');
  const changed = (change: QueryChange): string => {
    const query = new URLSearchParams(search);
    for (const [key, value] of Object.entries(change)) {
      if (value === undefined) query.delete(key);
      else query.set(key, value);
    }
    // Times are easier to read with their colons.
    return `${view || '#rooms'}?${String(query).replace(/%3A/g, ':')}`;
  };
  return {
    query: new URLSearchParams(search),
    replace: (change) => setHash(changed(change)),
    push(change) {
      if (changed(change) === hash) return;
      history.replaceState(history.state, '', hash);
      history.pushState(null, '', changed(change));
      setHash(location.hash);
    },
  };
}

/** An address may have been cut short or mistyped, and then counts as having no time. */
export function timeIn(query: URLSearchParams, key: string): number | undefined {
  const text = query.get(key) ?? '';
  const wallMs = /^2\d{3}-.+(Z|[+-]\d\d:\d\d)$/.test(text) ? Date.parse(text) : Number.NaN;
  return Number.isNaN(wallMs) ? undefined : wallMs;
}

export function addressTime(wallMs: number | undefined): string | undefined {
  return wallMs === undefined ? undefined : isoTime(wallMs).replace(/(:00)?\.000Z/, 'Z');
}
