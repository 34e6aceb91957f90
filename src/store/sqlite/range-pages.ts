import type sqlite from 'node-sqlite3-wasm';
import { HOUR_MS } from '../../time/clock.ts';
import type { DeflatedRecord, RangeOptions, RangePage, RangePart } from '../segments/segment.ts';
import { digestIn } from './digests.ts';
import { packAt } from './segment-tables.ts';

/** Pages are small, so that commits get their turn between them. */
const PAGE_BYTES = 128 * 1024;
const SEGMENTS_PER_PAGE = 100;
/** A file from format 1 may hold years of records that are not sealed, and none of them in range. */
const RECORDS_PER_PAGE = 2000;

interface RangeQuery extends Partial<RangeOptions> {
  stream: string;
  firstHour: number;
  lastHour: number;
  afterSequence: number;
}

/** Reads a page of a range as it is stored, so that all unpacking falls to the reader. */
export function readRange(connection: sqlite.Database, range: RangeQuery): RangePage {
  const page = sealedPage(connection, range);
  return page.parts.length > 0 ? page : unsealedPage(connection, range);
}

function sealedPage(connection: sqlite.Database, range: RangeQuery): RangePage {
  const { stream, firstHour, lastHour, afterSequence, prefersDigests, hourMask = '' } = range;
  const query = `
    SELECT last_sequence, hour, ${prefersDigests ? 'crc, digest' : 'packed'}
    FROM packs INDEXED BY packs_by_stream LEFT JOIN digests USING (last_sequence)
    WHERE stream = ?1 AND last_sequence > ?2 AND hour BETWEEN ?3 AND ?4
      AND substr(?5, hour - ?3 + 1, 1) IS NOT CAST('-' AS BLOB)
    ORDER BY last_sequence LIMIT ${SEGMENTS_PER_PAGE}`;
  const values = [stream, afterSequence, firstHour, lastHour, Buffer.from(hourMask)];
  const page = { parts: [] as RangePart[], afterSequence };
  let bytes = 0;
  for (const row of rowsOf(connection, query, values)) {
    const lastSequence = Number(row.last_sequence);
    const digest = digestIn(row);
    const stored = digest ?? ((row.packed ?? packAt(connection, lastSequence)) as Uint8Array);
    const text = base64Of(stored);
    page.parts.push(digest ? { digest: text, hour: Number(row.hour), lastSequence } : { pack: text });
    page.afterSequence = lastSequence;
    bytes += stored.length;
    if (bytes >= PAGE_BYTES) break;
  }
  return page;
}

function unsealedPage(connection: sqlite.Database, range: RangeQuery): RangePage {
  const { stream, firstHour, lastHour, afterSequence } = range;
  const query = `
    SELECT sequence, wall_ms, iif(stream = ? AND wall_ms >= ? AND wall_ms < ?, deflated_json, NULL) AS body
    FROM records WHERE sequence > ? ORDER BY sequence LIMIT ${RECORDS_PER_PAGE}`;
  const values = [stream, firstHour * HOUR_MS, (lastHour + 1) * HOUR_MS, afterSequence];
  const records: DeflatedRecord[] = [];
  const page: RangePage = { parts: [{ stream, records }] };
  let bytes = 0;
  for (const { sequence, wall_ms: wallMs, body } of rowsOf(connection, query, values)) {
    page.afterSequence = Number(sequence);
    if (!(body instanceof Uint8Array)) continue;
    records.push([Number(sequence), Number(wallMs), base64Of(body)]);
    bytes += body.length;
    if (bytes >= PAGE_BYTES) break;
  }
  return page;
}

function* rowsOf(
  connection: sqlite.Database,
  query: string,
  values: sqlite.JSValue[],
): Generator<Record<string, unknown>> {
  const statement = connection.prepare(query);
  try {
    yield* statement.iterate(values);
  } finally {
    statement.finalize();
  }
}

function base64Of({ buffer, byteOffset, length }: Uint8Array): string {
  return Buffer.from(buffer, byteOffset, length).toString('base64');
}
