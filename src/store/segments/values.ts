import { inflateRawSync } from 'node:zlib';
import type { StoredRecord } from '../storage.ts';

/** SQLite keeps no checksums, so damage inside a value shows only here. */
export function decode(value: unknown): unknown {
  try {
    return JSON.parse(String(value instanceof Uint8Array ? inflateRawSync(value) : value));
  } catch (error) {
    throw new Error('a stored value is malformed', { cause: error });
  }
}

/** A malformed value counts as empty. */
export function inflatedBytes(deflated: Uint8Array): number {
  try {
    return inflateRawSync(deflated).length;
  } catch {
    return 0;
  }
}

export function recordFrom(row: Record<string, unknown>): StoredRecord {
  return {
    sequence: Number(row.sequence),
    stream: String(row.stream),
    wallMs: Number(row.wall_ms),
    body: decode(row.deflated_json),
  };
}
