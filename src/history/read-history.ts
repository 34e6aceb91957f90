import { MalformedPack } from '../store/segments/pack.ts';
import { fieldOf, recordsIn } from '../store/segments/parts.ts';
import { hourOf, type RangeOptions, type RangePart, type WholePart } from '../store/segments/segment.ts';
import type { History, StoredRecord } from '../store/storage.ts';
import { CYCLE_STREAM, type CycleRecord, cycleFrom } from './cycle-record.ts';
import { type CycleSeries, seriesIn } from './cycle-series.ts';
import { type CycleTable, type RecordFilter, type RoomNamer, tableOf } from './cycle-tables.ts';
import { seriesInDigest } from './digest.ts';
import { type Renames, readRenames } from './renames.ts';

// This is the one reader of stored cycles: `why`, reports, exports and charts all come through it.

const MAX_STRETCHES = 8;
const RECORDS_EACH_SIDE = 3;
const WHOLE: RangeOptions = { prefersDigests: false };

/** The look-ups that a running service also answers for another process. */
export type HistoryPages = Pick<History, 'readRange' | 'readSummaries' | 'readGaps' | 'readState'>;

export interface TimeRange {
  fromWallMs: number;
  /** The first moment that is left out. */
  toWallMs: number;
}

export interface StoredCycle extends StoredRecord {
  body: CycleRecord;
}

/** Every record that is read whole passes through here. */
function asCycle(record: StoredRecord, renames: Renames): StoredCycle {
  const body = cycleFrom(record.body);
  for (const cycle of body.rooms) cycle.room = renames.get(cycle.room) ?? cycle.room;
  return { ...record, body };
}

/** Reads the last `count` cycles as far as a sequence, oldest first. */
export async function readCyclesUpTo(
  history: History,
  sequence: number,
  count: number,
): Promise<StoredCycle[]> {
  const renames = await readRenames(history);
  return (await history.readAround(CYCLE_STREAM, sequence, count, 0)).map((record) =>
    asCycle(record, renames),
  );
}

/** Reads the cycles around a time, from each stretch of steady clock that comes near it, in the order written. */
export async function readCyclesNear(history: History, wallMs: number): Promise<StoredCycle[]> {
  const records = new Map<number, StoredRecord>();
  for (const sequence of await history.findTime(wallMs, MAX_STRETCHES)) {
    const around = await history.readAround(CYCLE_STREAM, sequence, RECORDS_EACH_SIDE, RECORDS_EACH_SIDE);
    for (const record of around) records.set(record.sequence, record);
  }
  const renames = await readRenames(history);
  return [...records.values()]
    .sort((a, b) => a.sequence - b.sequence)
    .map((record) => asCycle(record, renames));
}

/** Reads whole cycles in the order written, an hour in memory at a time. An hour that cannot be read is an error. */
export async function* readCycles(
  history: HistoryPages,
  range: TimeRange,
  firstAfter = 0,
): AsyncGenerator<StoredCycle> {
  const renames = await readRenames(history);
  for await (const { parts, isWanted } of readPages(history, range, WHOLE, firstAfter)) {
    for (const part of parts) {
      for (const record of recordsIn(part as WholePart))
        if (isWanted(record.wallMs, record.sequence)) yield asCycle(record, renames);
    }
  }
}

export interface ReadOptions {
  /** Other rooms are left out. */
  room?: string | undefined;
  /** Hears of each hour that cannot be read. */
  onDamage(): void;
}

/** This is the quick way to any field, as the caller builds only the rooms and the fields that it needs. */
export async function* readCycleTables(
  history: HistoryPages,
  range: TimeRange,
  { room, onDamage }: ReadOptions,
): AsyncGenerator<CycleTable> {
  const nameOf = await readNamer(history, room);
  for await (const { parts, isWanted } of readPages(history, range, WHOLE)) {
    for (const part of parts) yield* tablesIn(part as WholePart, isWanted, nameOf, onDamage);
  }
}

/** This is the quickest way, for the few numbers that digests hold. An hour that has none is read from its records. */
export async function* readCycleSeries(
  history: HistoryPages,
  range: TimeRange,
  { room, onDamage, hourMask }: ReadOptions & Pick<RangeOptions, 'hourMask'>,
): AsyncGenerator<CycleSeries> {
  const nameOf = await readNamer(history, room);
  for await (const { parts, isWanted } of readPages(history, range, { prefersDigests: true, hourMask })) {
    for (const part of parts) {
      const all =
        'digest' in part
          ? seriesInDigest(part, isWanted, nameOf)
          : tablesIn(part, isWanted, nameOf, onDamage).flatMap(seriesIn);
      for (const series of all) yield series;
    }
  }
}

async function readNamer(history: HistoryPages, wanted: string | undefined): Promise<RoomNamer> {
  const renames = await readRenames(history);
  return (recorded) => {
    const room = renames.get(recorded) ?? recorded;
    return wanted === undefined || room === wanted ? room : undefined;
  };
}

/** Gives one table, or none if the part is damaged or has no wanted record. */
function tablesIn(
  part: WholePart,
  isWanted: RecordFilter,
  nameOf: RoomNamer,
  onDamage: () => void,
): CycleTable[] {
  try {
    const table = tableOf(fieldOf(part), isWanted, nameOf);
    return table.timesMs.length > 0 ? [table] : [];
  } catch (error) {
    if (!(error instanceof MalformedPack)) throw error;
    onDamage();
    return [];
  }
}

/** A page holds whole hours, so each comes with a filter for the records that are in range and not yet seen. */
async function* readPages(
  history: HistoryPages,
  { fromWallMs, toWallMs }: TimeRange,
  options: RangeOptions,
  firstAfter = 0,
): AsyncGenerator<{ parts: RangePart[]; isWanted: RecordFilter }> {
  for (let next: number | undefined = firstAfter; next !== undefined; ) {
    const after: number = next;
    const isWanted: RecordFilter = (wallMs, sequence) =>
      wallMs >= fromWallMs && wallMs < toWallMs && sequence > after;
    const page = await history.readRange(
      CYCLE_STREAM,
      hourOf(fromWallMs),
      hourOf(toWallMs - 1),
      after,
      options,
    );
    yield { parts: page.parts, isWanted };
    next = page.afterSequence;
  }
}
