import * as v from 'valibot';
import type { QuerySource } from '../history/query-source.ts';
import type { HistoryPages } from '../history/read-history.ts';
import { type Explanation, explainRoom } from '../history/why.ts';
import type { Upkeep } from '../store/segments/segment.ts';
import { type Clock, MINUTE_MS, type Timer } from '../time/clock.ts';
import { type Requests, shortText } from './requests.ts';

/** Should a backup command die, the log grows for no longer than this. */
const MAX_HOLD_MS = 30 * MINUTE_MS;
/** A page ends with the value that passes this, and so stays within what a reply may hold. */
const PAGE_CHARACTERS = 500_000;

const whole = v.pipe(v.number(), v.safeInteger());
const pair = v.strictTuple([whole, whole]);
const rangeOptions = v.strictObject({ prefersDigests: v.boolean(), hourMask: v.optional(v.string()) });

/** The requests that a database can answer with no service running. */
export type QueryName =
  | { kind: 'saved'; key: string }
  | { kind: 'saved-under'; prefix: string; afterKey: string }
  | { kind: 'storage-fault' }
  | { kind: 'why'; room: string; atWallMs?: number };

export interface Answers {
  /** The state value under the key, or `null`. */
  saved: unknown;
  /** The first state values after a key, in the order of their keys. */
  'saved-under': { cells: [key: string, value: unknown][]; hasMore: boolean };
  /** Why the newest records are not yet in history, or `null`. */
  'storage-fault': string | null;
  why: Explanation;
}

export function acceptQueries(requests: Requests, source: QuerySource): void {
  requests.accept('saved', { key: shortText }, ({ key }) => source.saved(key));
  requests.accept('saved-under', { prefix: shortText, afterKey: shortText }, ({ prefix, afterKey }) => {
    const rest = source
      .savedUnder(prefix)
      .filter(([key]) => key > afterKey)
      .sort(([a], [b]) => (a < b ? -1 : 1));
    let [count, length] = [0, 0];
    while (count < rest.length && length < PAGE_CHARACTERS) length += JSON.stringify(rest[count++]).length;
    return { cells: rest.slice(0, count), hasMore: count < rest.length };
  });
  requests.accept('storage-fault', {}, () => source.storageFault?.());
  requests.accept('why', { room: shortText, atWallMs: v.optional(whole) }, ({ room, atWallMs }) =>
    explainRoom(source, room, atWallMs),
  );
}

/** Lets commands read history and back it up. Pages stay packed, so that unpacking costs the service nothing. */
export function acceptHistoryRequests(
  requests: Requests,
  history: HistoryPages,
  upkeep: Upkeep,
  clock: Clock,
): void {
  requests.accept(
    'readRange',
    { args: v.strictTuple([shortText, whole, whole, whole, rangeOptions]) },
    ({ args }) => history.readRange(...args),
  );
  requests.accept('readSummaries', { args: v.strictTuple([shortText, pair, whole]) }, ({ args }) =>
    history.readSummaries(...args),
  );
  requests.accept('readGaps', { args: v.strictTuple([]) }, () => history.readGaps());
  requests.accept('readState', { args: v.strictTuple([shortText]) }, ({ args }) =>
    history.readState(...args),
  );

  let expiry: Timer | undefined;
  requests.accept('hold-database', { isHeld: v.boolean() }, ({ isHeld }) => {
    expiry?.cancel();
    // If this fails, the store reopens the database, which ends the hold too.
    if (isHeld) expiry = clock.after(MAX_HOLD_MS, () => void upkeep.hold(false).catch(() => {}));
    return upkeep.hold(isHeld);
  });
}
