import * as v from 'valibot';
import type { QuerySource } from '../history/query-source.ts';
import { type Explanation, explainRoom } from '../history/why.ts';
import { type Requests, shortText } from './requests.ts';

/** The requests that a database can answer with no service running. */
export type QueryName =
  | { kind: 'saved'; key: string }
  | { kind: 'storage-fault' }
  | { kind: 'why'; room: string; atWallMs?: number };

export interface Answers {
  /** The state value under the key, or `null`. */
  saved: unknown;
  /** Why the newest records are not yet in history, or `null`. */
  'storage-fault': string | null;
  why: Explanation;
}

export function acceptQueries(requests: Requests, source: QuerySource): void {
  requests.accept('saved', { key: shortText }, ({ key }) => source.saved(key));
  requests.accept('storage-fault', {}, () => source.storageFault?.());
  requests.accept(
    'why',
    { room: shortText, atWallMs: v.optional(v.pipe(v.number(), v.safeInteger())) },
    ({ room, atWallMs }) => explainRoom(source, room, atWallMs),
  );
}
