import { type History, historyThrough } from '../store/storage.ts';
import { type Clock, SECOND_MS, withinTime } from '../time/clock.ts';
import type { Gateway } from './gateway.ts';
import { RecentDecisions } from './recent-decisions.ts';

export const SITE_KEY = 'site';
const LONGEST_READ_MS = 5 * SECOND_MS;

/** What a query needs from the site file, saved so that it is known while the service is down. */
export interface SavedSite {
  timezone: string | undefined;
  cycleMs: number;
  rooms: string[];
}

/** What queries are answered from: a running gateway, or its database alone. */
export interface QuerySource {
  clock: Clock;
  history: History;
  saved(key: string): unknown;
  /** Says why the newest records are still in memory and not in `history`, if they are. */
  storageFault?(): string | undefined;
  /** Absent while no service runs. */
  recent?: RecentDecisions;
}

/** Call it before the gateway starts, so that it hears the first decisions. */
export function liveSource(gateway: Gateway, clock: Clock, site: Omit<SavedSite, 'rooms'>): QuerySource {
  const { store } = gateway;
  store.cell<SavedSite>(SITE_KEY).set({ ...site, rooms: gateway.roomNames });
  const inTime = <Result>(read: Promise<Result>): Promise<Result> =>
    withinTime(
      clock,
      LONGEST_READ_MS,
      () => read,
      () => new Error('History cannot be read: the disk is not answering.'),
    );
  return {
    clock,
    storageFault: () => store.fault,
    recent: new RecentDecisions(gateway),
    history: historyThrough((method, args) =>
      inTime(Reflect.apply(store.history()[method], undefined, args)),
    ),
    saved(key) {
      const value = store.cell(key).get();
      if (value === undefined && !store.hasLoaded)
        throw new Error('Saved state cannot be read from the disk.');
      return value;
    },
  };
}
