import { ChunkReader, ChunkWriter } from '../store/segments/chunks.ts';
import { PlainField } from '../store/segments/field.ts';
import { type DigestPart, hourOf } from '../store/segments/segment.ts';
import type { StoredRecord } from '../store/storage.ts';
import { HOUR_MS } from '../time/clock.ts';
import { type CycleSeries, QUANTITIES, seriesIn } from './cycle-series.ts';
import { type RecordFilter, type RoomNamer, sieveFor, tableOf } from './cycle-tables.ts';

// A digest holds a segment's series, one after another. Each begins with these chunks, and goes on with every
// quantity of every room. Sequences count back from the segment's last, and times from its hour, to keep them small.
const [HEADING, SEQUENCES, TIMES, RUNNING_MEANS, FIRST_ROOM] = [0, 1, 2, 3, 4];

type Heading = [cycles: number, rooms: (string | null)[]];

/** The storage thread runs this as it seals an hour. */
export function digestCycles(records: StoredRecord[]): Buffer {
  const { sequence: lastSequence, wallMs } = records.at(-1) as StoredRecord;
  const startMs = hourOf(wallMs) * HOUR_MS;
  const chunks = new ChunkWriter();
  const table = tableOf(
    new PlainField(records),
    () => true,
    (room) => room,
  );
  for (const series of seriesIn(table)) {
    const { sequences, timesMs, rooms } = series;
    chunks.text(JSON.stringify([timesMs.length, rooms]));
    chunks.column(sequences.map((sequence) => lastSequence - sequence));
    chunks.column(timesMs.map((timeMs) => timeMs - startMs));
    chunks.column(series.runningMeansC());
    for (const place of rooms.keys())
      for (const quantity of QUANTITIES) chunks.column(series.read(place, quantity));
  }
  return chunks.finish();
}

export function seriesInDigest(
  { digest, hour, lastSequence }: DigestPart,
  filter: RecordFilter,
  nameOf: RoomNamer,
): CycleSeries[] {
  const chunks = new ChunkReader(Buffer.from(digest, 'base64'));
  const all: CycleSeries[] = [];
  for (let next = 0; next < chunks.count; ) {
    const first = next;
    const [cycles, rooms] = JSON.parse(chunks.text(first + HEADING)) as Heading;
    const sequences = chunks.column(first + SEQUENCES, cycles);
    const timesMs = chunks.column(first + TIMES, cycles);
    for (let at = 0; at < cycles; at++) {
      sequences[at] = lastSequence - (sequences[at] as number);
      timesMs[at] = hour * HOUR_MS + (timesMs[at] as number);
    }
    const sieve = sieveFor(filter, timesMs, sequences);
    const read = (chunk: number): number[] => sieve(chunks.column(first + chunk, cycles));
    all.push({
      sequences: sieve(sequences),
      timesMs: sieve(timesMs),
      rooms: rooms.map((room) => (room === null ? undefined : nameOf(room))),
      read: (place, quantity) => read(FIRST_ROOM + place * QUANTITIES.length + QUANTITIES.indexOf(quantity)),
      runningMeansC: () => read(RUNNING_MEANS),
    });
    next += FIRST_ROOM + rooms.length * QUANTITIES.length;
  }
  return all.filter(({ timesMs }) => timesMs.length > 0);
}
