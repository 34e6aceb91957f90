import { crc32 } from 'node:zlib';
import type sqlite from 'node-sqlite3-wasm';
import { MalformedPack, unpack } from '../segments/pack.ts';
import type { StoredRecord } from '../storage.ts';
import { packAt } from './segment-tables.ts';

// A digest is a small copy of what most readers want from a pack. The pack stays the record, so a reader can do
// without a digest that is missing or damaged, and a release that knows no digests misreads nothing.

/** Makes the digest of one stream's records of a segment. */
export type Digest = (records: StoredRecord[]) => Uint8Array;

/** A file without the table that is only read gets it empty, in `temp`. */
export function ensureDigestTable(connection: sqlite.Database, schema: 'main' | 'temp'): void {
  if (connection.all('PRAGMA table_info(digests)').length > 0) return;
  connection.exec(
    `CREATE TABLE ${schema}.digests (last_sequence INTEGER PRIMARY KEY, crc INTEGER, digest BLOB)`,
  );
}

export function saveDigest(connection: sqlite.Database, packId: number, digest: Uint8Array | null): void {
  connection.run('INSERT OR REPLACE INTO digests VALUES (?, ?, ?)', [
    packId,
    digest && crc32(digest),
    digest,
  ]);
}

/** Gives the digest in a row of the table, unless it is missing or damaged. */
export function digestIn({ crc, digest }: Record<string, unknown>): Uint8Array | undefined {
  return digest instanceof Uint8Array && crc32(digest) === crc ? digest : undefined;
}

/** Digests are made from the newest pack backwards, so the next that needs one lies just before the oldest. */
export function newestUndigested(connection: sqlite.Database, stream: string): number | undefined {
  const query = `
    SELECT max(last_sequence) AS id FROM packs WHERE stream = ?
      AND last_sequence < coalesce((SELECT min(last_sequence) FROM digests), ${Number.MAX_SAFE_INTEGER})`;
  return (connection.all(query, stream)[0]?.id as number | null) ?? undefined;
}

/** A damaged pack gets an empty row, so that the work moves on. */
export function digestPack(connection: sqlite.Database, packId: number, digest: Digest): void {
  try {
    saveDigest(connection, packId, digest(unpack(packAt(connection, packId))));
  } catch (error) {
    if (!(error instanceof MalformedPack)) throw error;
    saveDigest(connection, packId, null);
  }
}
