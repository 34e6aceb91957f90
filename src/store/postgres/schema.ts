import { lock, type SqlQuery } from './query.ts';

/** Some tables of the schema `casement`. Each migration raises the part's version by one, and never changes. */
export interface SchemaPart {
  name: string;
  migrations: string[];
}

const VERSIONS = `
  CREATE SCHEMA IF NOT EXISTS casement;
  CREATE TABLE casement.versions (part text PRIMARY KEY, version integer NOT NULL)`;

/** Values are `json`, which keeps any text as it is. `jsonb` would refuse a NUL or half a character. */
export const STORE_PART: SchemaPart = {
  name: 'store',
  migrations: [
    `CREATE FUNCTION casement.now_ms() RETURNS float8 STABLE LANGUAGE sql
       AS $$ SELECT date_part('epoch', statement_timestamp()) * 1000 $$;

     CREATE TABLE casement.objects (address text COLLATE "C" PRIMARY KEY, state json NOT NULL);
     CREATE TABLE casement.events (
       number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
       address text COLLATE "C" NOT NULL,
       timer text,
       event json NOT NULL,
       due_ms float8 NOT NULL,
       attempts integer NOT NULL DEFAULT 0
     );
     CREATE INDEX ON casement.events (split_part(address, '/', 1), due_ms, number);
     CREATE INDEX ON casement.events (address, number) WHERE timer IS NULL;
     CREATE INDEX ON casement.events (address) WHERE timer IS NULL AND attempts > 0;
     CREATE UNIQUE INDEX ON casement.events (address, timer) WHERE timer IS NOT NULL;

     CREATE TABLE casement.queues (
       name text PRIMARY KEY,
       container text NOT NULL,
       last_sequence bigint NOT NULL DEFAULT 0,
       entries integer NOT NULL DEFAULT 0,
       bytes bigint NOT NULL DEFAULT 0,
       selector json,
       renewed_ms float8
     );
     CREATE INDEX ON casement.queues (container);
     CREATE TABLE casement.entries (
       queue text REFERENCES casement.queues ON DELETE CASCADE,
       sequence bigint,
       id text NOT NULL,
       kind text,
       value json NOT NULL,
       held_until_ms float8 NOT NULL DEFAULT 0,
       attempts integer NOT NULL DEFAULT 0,
       is_set_aside boolean NOT NULL DEFAULT false,
       PRIMARY KEY (queue, sequence)
     );
     CREATE UNIQUE INDEX ON casement.entries (queue, id) WHERE kind IS NULL`,
  ],
};

/** Any number of programs may do this at once. Where nothing is missing, it needs only the right to read. */
export async function migrate(query: SqlQuery, parts: readonly SchemaPart[]): Promise<void> {
  await lock(query, 'casement schema');
  const tables = await query(
    "SELECT FROM pg_tables WHERE schemaname = 'casement' AND tablename = 'versions'",
  );
  if (tables.length === 0) await query(VERSIONS);
  const saved = await query<{ part: string; version: number }>('SELECT part, version FROM casement.versions');
  for (const { name, migrations } of parts) {
    const version = saved.find(({ part }) => part === name)?.version ?? 0;
    if (version === migrations.length) continue;
    if (version > migrations.length)
      throw new Error(`its "${name}" tables are of version ${version}, which needs a newer Casement`);
    for (const migration of migrations.slice(version)) await query(migration);
    await query(
      'INSERT INTO casement.versions VALUES ($1, $2) ON CONFLICT (part) DO UPDATE SET version = $2',
      [name, migrations.length],
    );
  }
}
