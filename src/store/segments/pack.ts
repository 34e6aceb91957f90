import { deflateSync, inflateSync } from 'node:zlib';
import type { StoredRecord } from '../storage.ts';
import { type Column, readerOf, toColumn } from './columns.ts';

export class MalformedPack extends Error {}

/** Records as they rest. The zlib format has a checksum, which SQLite lacks. */
export function pack(records: StoredRecord[], levels?: number): Uint8Array {
  return deflateSync(JSON.stringify([records.length, toColumn(records, levels)]));
}

export function unpack(packed: Uint8Array): StoredRecord[] {
  try {
    const [length, column] = JSON.parse(String(inflateSync(packed))) as [number, Column];
    return Array.from({ length }, readerOf(column)) as StoredRecord[];
  } catch (error) {
    throw new MalformedPack('a sealed hour is malformed', { cause: error });
  }
}
