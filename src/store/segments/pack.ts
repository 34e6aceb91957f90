import { deflateSync, inflateSync } from 'node:zlib';
import type { StoredRecord } from '../storage.ts';
import { type PackedColumn, toColumn } from './columns.ts';
import { Field } from './field.ts';

/** Inflating in one piece is twice as quick. */
const DEFAULT_HOUR_BYTES = 64 * 1024;
const utf8 = new TextDecoder();

export class MalformedPack extends Error {}

/** Records as they rest. The zlib format has a checksum, which SQLite lacks. */
export function pack(records: StoredRecord[], levels?: number): Uint8Array {
  return deflateSync(JSON.stringify([records.length, toColumn(records, levels)]));
}

export function unpack(packed: Uint8Array): StoredRecord[] {
  return openPack(packed).values();
}

/** The records, with none of them built yet. */
export function openPack(packed: Uint8Array): Field {
  try {
    const [length, column] = JSON.parse(
      utf8.decode(inflateSync(packed, { chunkSize: DEFAULT_HOUR_BYTES })),
    ) as [number, PackedColumn];
    return new Field(column, length);
  } catch (error) {
    throw new MalformedPack('a sealed hour is malformed', { cause: error });
  }
}
