import type { Language } from '../language/locales.ts';
import type { SqliteDatabase } from '../store/sqlite/database.ts';
import { type History, historyThrough } from '../store/storage.ts';
import type { Clock } from '../time/clock.ts';
import type { RecentDecisions } from './recent-decisions.ts';

export const SITE_KEY = 'site';
/** A key goes on with the time at which some rooms' timetables or limits changed. */
export const PAST_PLANS_PREFIX = 'past-plans/';
/** A key goes on with a calendar's name, and then with `copy`, `status` or a month. */
export const CALENDAR_PREFIX = 'calendar/';

/** What a query needs from the site file, saved so that it is known while the service is down. */
export interface SavedSite {
  timezone: string | undefined;
  /** A release before format 3 saved none. */
  language?: Language;
  cycleMs: number;
  rooms: string[];
}

/** What queries are answered from: a running gateway, or its database alone. */
export interface QuerySource {
  clock: Clock;
  history: History;
  saved(key: string): unknown;
  /** Every saved value whose key starts so. */
  savedUnder(prefix: string): [key: string, value: unknown][];
  /** Says why the newest records are still in memory and not in `history`, if they are. */
  storageFault?(): string | undefined;
  /** This is absent while no service runs. */
  recent?: RecentDecisions;
}

export function storedHistory(database: SqliteDatabase): History {
  return historyThrough(async (method, args) => database.lookUp(method, args));
}

/** Stands in for the service while none runs. */
export function storedSource(database: SqliteDatabase, clock: Clock): QuerySource {
  const state = new Map(database.snapshot().state);
  return {
    clock,
    saved: (key) => state.get(key),
    savedUnder: (prefix) => [...state].filter(([key]) => key.startsWith(prefix)),
    history: storedHistory(database),
  };
}
