import type { SqliteDatabase } from '../store/sqlite/database.ts';
import { historyThrough } from '../store/storage.ts';
import type { Clock } from '../time/clock.ts';
import type { QuerySource } from './query-source.ts';

/** Stands in for the service while none runs. */
export function storedSource(database: SqliteDatabase, clock: Clock): QuerySource {
  const state = new Map(database.snapshot().state);
  return {
    clock,
    saved: (key) => state.get(key),
    history: historyThrough(async (method, args) => database.lookUp(method, args)),
  };
}
