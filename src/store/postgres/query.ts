/** Runs one statement. Anything of a user's goes in `values`, never in `sql`. */
export type SqlQuery = <Row = unknown>(sql: string, values?: unknown[]) => Promise<Row[]>;

/** Waits for a lock on a name, and holds it to the end of the transaction. */
export async function lock(query: SqlQuery, name: string): Promise<void> {
  await query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [name]);
}

export async function tryLock(query: SqlQuery, name: string): Promise<boolean> {
  const sql = 'SELECT pg_try_advisory_xact_lock(hashtextextended($1, 0)) AS held';
  const [row] = await query<{ held: boolean }>(sql, [name]);
  return row?.held === true;
}

/** Turns rows into one array for each of some fields, which is how `unnest` takes a batch. */
export function columnsOf<Row>(rows: readonly Row[], ...fields: (keyof Row)[]): unknown[][] {
  return fields.map((field) => rows.map((row) => row[field]));
}

export const CHANNEL = 'casement';

/** Wakes, at the commit, whoever listens for a topic in any process. */
export async function announce(query: SqlQuery, topic: string): Promise<void> {
  await query('SELECT pg_notify($1, $2)', [CHANNEL, topic]);
}
