import { deflateSync, inflateSync } from 'node:zlib';
import type { StoredRecord } from '../storage.ts';
import { type PackedColumn, toColumn } from './columns.ts';
import { expand, type Field, PackedField } from './field.ts';
import { skimColumn } from './skim.ts';

/** Inflating in one piece is twice as quick. */
const DEFAULT_HOUR_BYTES = 64 * 1024;

export class MalformedPack extends Error {}

/** Records as they rest. The zlib format has a checksum, which SQLite lacks. */
export function pack(records: StoredRecord[], levels?: number): Uint8Array {
  return deflateSync(JSON.stringify([records.length, toColumn(records, levels)]));
}

export function unpack(packed: Uint8Array): StoredRecord[] {
  const records = opened(packed, (bytes) => JSON.parse(bytes.toString()));
  return expand(records.compact(), records.count);
}

/** Gives the records with none of them parsed yet, for a reader of a few fields. */
export function openPack(packed: Uint8Array): Field {
  return opened(packed, (bytes) => {
    const comma = bytes.indexOf(',');
    return [Number(bytes.toString('latin1', 1, comma)), skimColumn(bytes, comma + 1)];
  });
}

function opened(packed: Uint8Array, parse: (bytes: Buffer) => [length: number, column: PackedColumn]): Field {
  try {
    const [length, column] = parse(inflateSync(packed, { chunkSize: DEFAULT_HOUR_BYTES }));
    return new PackedField(column, length);
  } catch (error) {
    throw new MalformedPack('a sealed hour is malformed', { cause: error });
  }
}
