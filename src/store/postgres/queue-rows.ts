import type { Entry, Kind } from '../containers/entries.ts';
import { frozen } from '../frozen.ts';
import type { SqlQuery } from './query.ts';

const ROWS_PER_PAGE = 500;

/** A container's entries are one queue, and what each subscriber has yet to hear is another. */
export interface QueuedEntry extends Entry<unknown> {
  /** An event has a kind, and an entry has none. */
  kind: Kind | null;
  attempts: number;
}

export const ROW = 'id, sequence, value, kind, attempts';
export const IS_FREE = 'held_until_ms <= casement.now_ms()';
/**
 * Picks rows by the values that `among` gives. A queue fills faster than its statistics do, and without the range
 * the planner would read all of it.
 */
export const AMONG =
  'queue = $1 AND sequence = ANY($2::bigint[]) AND sequence BETWEEN ($2)[1] AND ($2)[cardinality($2)]';

export function among(queue: string, sequences: readonly number[]): [string, number[]] {
  return [queue, sequences.toSorted((a, b) => a - b)];
}

export function topicOfQueue(queue: string): string {
  return `queue/${queue}`;
}

export function entryIn<Value>({ id, sequence, value }: Entry<unknown>): Entry<Value> {
  return Object.freeze({ id, sequence, value: frozen(value) as Value });
}

export function sequencesOf(rows: readonly Entry<unknown>[]): number[] {
  return rows.map(({ sequence }) => sequence);
}

/** Yields the oldest first. Sequences are committed in order, so a reader that goes on from the last one misses nothing. */
export async function* pagesOf(query: SqlQuery, queue: string, after = 0): AsyncGenerator<QueuedEntry[]> {
  const sql = `SELECT ${ROW} FROM casement.entries WHERE queue = $1 AND sequence > $2 ORDER BY sequence LIMIT $3`;
  // Many a search ends at its first rows.
  for (let last = after, size = 10; ; size = ROWS_PER_PAGE) {
    const rows = await query<QueuedEntry>(sql, [queue, last, size]);
    if (rows.length > 0) yield rows;
    if (rows.length < size) return;
    last = rows.at(-1)?.sequence ?? last;
  }
}

export async function findEntry(
  query: SqlQuery,
  queue: string,
  id: string,
): Promise<QueuedEntry | undefined> {
  const sql = `SELECT ${ROW} FROM casement.entries WHERE queue = $1 AND id = $2 AND kind IS NULL`;
  return (await query<QueuedEntry>(sql, [queue, id]))[0];
}

/** Holds up to `limit` of these rows, passing over any that are held, and counts the attempt. */
export async function lease(
  query: SqlQuery,
  queue: string,
  sequences: number[],
  limit: number,
  forMs: number,
): Promise<QueuedEntry[]> {
  const rows = await query<QueuedEntry>(
    `UPDATE casement.entries SET held_until_ms = casement.now_ms() + $4, attempts = attempts + 1
     WHERE ${AMONG} AND sequence = ANY(ARRAY(
       SELECT sequence FROM casement.entries
       WHERE ${AMONG} AND ${IS_FREE} AND NOT is_set_aside
       ORDER BY sequence LIMIT $3 FOR UPDATE SKIP LOCKED))
     RETURNING ${ROW}`,
    [...among(queue, sequences), limit, forMs],
  );
  return rows.sort((a, b) => a.sequence - b.sequence);
}
