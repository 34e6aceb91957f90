import type { StoredRecord } from '../storage.ts';
import { type Field, PlainField } from './field.ts';
import { openPack, unpack } from './pack.ts';
import type { WholePart } from './segment.ts';
import { decode } from './values.ts';

export function recordsIn(part: WholePart): StoredRecord[] {
  if ('pack' in part) return unpack(Buffer.from(part.pack, 'base64'));
  const { stream, records } = part;
  return records.map(([sequence, wallMs, body]) => ({
    sequence,
    stream,
    wallMs,
    body: decode(Buffer.from(body, 'base64')),
  }));
}

/** This serves a reader of a few fields, as it builds none of a pack's records. */
export function fieldOf(part: WholePart): Field {
  return 'pack' in part ? openPack(Buffer.from(part.pack, 'base64')) : new PlainField(recordsIn(part));
}
