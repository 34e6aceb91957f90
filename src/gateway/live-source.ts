import { type QuerySource, type SavedSite, SITE_KEY } from '../history/query-source.ts';
import { RecentDecisions } from '../history/recent-decisions.ts';
import { RENAMES_KEY, renamesIn } from '../history/renames.ts';
import { historyThrough } from '../store/storage.ts';
import { type Clock, SECOND_MS, withinTime } from '../time/clock.ts';
import type { Gateway } from './gateway.ts';

const READ_TIMEOUT_MS = 5 * SECOND_MS;

/** Call it before the gateway starts, so that it hears the first decisions. */
export function liveSource(gateway: Gateway, clock: Clock, site: Omit<SavedSite, 'rooms'>): QuerySource {
  const { store } = gateway;
  store.cell<SavedSite>(SITE_KEY).set({ ...site, rooms: gateway.roomNames });
  const saveRenames = (): void => store.cell(RENAMES_KEY).set(renamesIn(gateway.site));
  saveRenames();
  gateway.onSiteChange(saveRenames);
  const inTime = <Result>(read: Promise<Result>): Promise<Result> =>
    withinTime(
      clock,
      READ_TIMEOUT_MS,
      () => read,
      () => new Error('History cannot be read: the disk is not answering.'),
    );
  return {
    clock,
    storageFault: () => store.fault,
    recent: new RecentDecisions(gateway),
    history: {
      ...historyThrough((method, args) => inTime(Reflect.apply(store.history()[method], undefined, args))),
      // Memory is ahead of the disk, and answers while that fails.
      readState: async (key) => store.cell(key).get() ?? null,
    },
    savedUnder: (prefix) => store.keys(prefix).map((key) => [key, store.cell(key).get()]),
    saved(key) {
      const value = store.cell(key).get();
      if (value === undefined && !store.hasLoaded)
        throw new Error('Saved state cannot be read from the disk.');
      return value;
    },
  };
}
