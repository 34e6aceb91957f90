import { MalformedPack, openPack, unpack } from '../store/segments/pack.ts';
import { hourOf } from '../store/segments/segment.ts';
import type { History, StoredRecord } from '../store/storage.ts';
import { HOUR_MS } from '../time/clock.ts';
import { CYCLE_STREAM, type CycleRecord, cycleFrom } from './cycle-record.ts';
import { type CycleTable, type RecordFilter, tableOf } from './cycle-tables.ts';
import {
  byColumn,
  followedBy,
  fromStored,
  type RollUpColumn,
  type RoomSummary,
  type StoredSummary,
  summaryOf,
  type Tally,
} from './roll-up.ts';

// This is the one reader of stored cycles: `why`, reports, exports and charts all come through it.

const MAX_STRETCHES = 8;
const RECORDS_EACH_SIDE = 3;

/** The look-ups that a running service also answers for another process. */
export type HistoryPages = Pick<History, 'readRange' | 'readSummaries' | 'readGaps'>;

export interface TimeRange {
  fromWallMs: number;
  /** The first moment that is left out. */
  toWallMs: number;
}

export interface StoredCycle extends StoredRecord {
  body: CycleRecord;
}

export interface MinMeanMax {
  count: number;
  min: number;
  mean: number;
  max: number;
}

/** One room's hour. A quantity that no cycle had is `null`. */
export interface RollUp extends Record<RollUpColumn, MinMeanMax | null> {
  /** The hour starts at this time. */
  wallMs: number;
  cycles: number;
  windowMoves: number;
}

/** A room's summary of one segment, which ends at `lastSequence`. */
type SegmentSummary = [hour: number, lastSequence: number, summary: RoomSummary];

/** Every record that is read whole passes through here. */
function asCycle(record: StoredRecord): StoredCycle {
  return { ...record, body: cycleFrom(record.body) };
}

/** Reads the last `count` cycles as far as a sequence, oldest first. */
export async function readCyclesUpTo(
  history: History,
  sequence: number,
  count: number,
): Promise<StoredCycle[]> {
  return (await history.readAround(CYCLE_STREAM, sequence, count, 0)).map(asCycle);
}

/** Reads the cycles around a time, from each stretch of steady clock that comes near it, in the order written. */
export async function readCyclesNear(history: History, wallMs: number): Promise<StoredCycle[]> {
  const records = new Map<number, StoredRecord>();
  for (const sequence of await history.findTime(wallMs, MAX_STRETCHES)) {
    const around = await history.readAround(CYCLE_STREAM, sequence, RECORDS_EACH_SIDE, RECORDS_EACH_SIDE);
    for (const record of around) records.set(record.sequence, record);
  }
  return [...records.values()].sort((a, b) => a.sequence - b.sequence).map(asCycle);
}

/** Reads whole cycles in the order written, an hour in memory at a time. An hour that cannot be read is an error. */
export async function* readCycles(
  history: HistoryPages,
  range: TimeRange,
  firstAfter = 0,
): AsyncGenerator<StoredCycle> {
  for await (const { packed, isWanted } of readPacks(history, range, firstAfter)) {
    for (const record of unpack(packed)) if (isWanted(record.wallMs, record.sequence)) yield asCycle(record);
  }
}

/** This is the quick way through a range, as the caller builds only the rooms and the fields that it needs. */
export async function* readCycleTables(
  history: HistoryPages,
  range: TimeRange,
  { room, onDamage }: { room?: string | undefined; onDamage(): void },
): AsyncGenerator<CycleTable> {
  for await (const { packed, isWanted } of readPacks(history, range, 0)) {
    try {
      const table = tableOf(openPack(packed), isWanted, room);
      if (table.timesMs.length > 0) yield table;
    } catch (error) {
      if (!(error instanceof MalformedPack)) throw error;
      onDamage();
    }
  }
}

/** A pack holds a whole hour, so each comes with a filter for the records that are in range and not yet seen. */
async function* readPacks(
  history: HistoryPages,
  { fromWallMs, toWallMs }: TimeRange,
  firstAfter: number,
): AsyncGenerator<{ packed: Uint8Array; isWanted: RecordFilter }> {
  for (let next: number | undefined = firstAfter; next !== undefined; ) {
    const after: number = next;
    const isWanted: RecordFilter = (wallMs, sequence) =>
      wallMs >= fromWallMs && wallMs < toWallMs && sequence > after;
    const page = await history.readRange(CYCLE_STREAM, hourOf(fromWallMs), hourOf(toWallMs - 1), after);
    for (const base64 of page.packs) yield { packed: Buffer.from(base64, 'base64'), isWanted };
    next = page.afterSequence;
  }
}

/** Reads one page of a room's sealed summaries, by hour and then by sequence. */
export async function readSummaryPage(
  history: HistoryPages,
  room: string,
  after: [hour: number, sequence: number],
  lastHour: number,
): Promise<{ rows: SegmentSummary[]; sealedThrough: number }> {
  const { rowsJson, sealedThrough } = await history.readSummaries(room, after, lastHour);
  const stored: [number, number, StoredSummary][] = JSON.parse(rowsJson);
  return { rows: stored.map(([hour, last, summary]) => [hour, last, fromStored(summary)]), sealedThrough };
}

/** Reads each hour of the range that has records of the room, oldest first. A repeated hour counts both passes. */
export async function readRollUps(history: HistoryPages, room: string, range: TimeRange): Promise<RollUp[]> {
  const firstHour = hourOf(range.fromWallMs);
  const hours = new Map<number, RoomSummary>();
  // The read starts an hour earlier, to know where the window stood.
  let before: RoomSummary | undefined;
  for await (const rows of summariesOf(history, room, firstHour - 1, hourOf(range.toWallMs - 1))) {
    for (const [hour, , stored] of rows) {
      const summary = followedBy(hours.get(hour) ?? standingAfter(before), stored);
      hours.set(hour, summary);
      before = summary;
    }
  }
  hours.delete(firstHour - 1);
  return [...hours].sort(([a], [b]) => a - b).map(([hour, summary]) => rollUpOf(hour, summary));
}

/** This summary has no cycles, and the window where an earlier summary left it. */
function standingAfter(earlier: RoomSummary | undefined): RoomSummary | undefined {
  return earlier && fromStored([0, [], 0, earlier.lastWindow, earlier.lastWindow]);
}

/** Yields the stored summaries, and then makes those of the records that are not yet sealed. */
async function* summariesOf(
  history: HistoryPages,
  room: string,
  firstHour: number,
  lastHour: number,
): AsyncGenerator<SegmentSummary[]> {
  let sealedThrough: number | undefined;
  for (let after: [number, number] | undefined = [firstHour, 0]; after; ) {
    const page = await readSummaryPage(history, room, after, lastHour);
    // An hour that is sealed meanwhile is left to the second part, or it would count twice.
    const limit = sealedThrough ?? page.sealedThrough;
    yield page.rows.filter(([, sequence]) => sequence <= limit);
    sealedThrough = limit;
    const last = page.rows.at(-1);
    after = last && [last[0], last[1]];
  }
  const range = { fromWallMs: firstHour * HOUR_MS, toWallMs: (lastHour + 1) * HOUR_MS };
  for await (const record of readCycles(history, range, sealedThrough)) {
    const cycle = record.body.rooms.find((each) => each.room === room);
    if (cycle) yield [[hourOf(record.wallMs), record.sequence, summaryOf(cycle)]];
  }
}

function rollUpOf(hour: number, { cycles, tallies, windowMoves }: RoomSummary): RollUp {
  return { wallMs: hour * HOUR_MS, cycles, ...byColumn((column) => spreadOf(tallies[column])), windowMoves };
}

function spreadOf(tally: Tally | null): MinMeanMax | null {
  if (!tally) return null;
  const [count, min, sum, max] = tally;
  return { count, min, mean: sum / count, max };
}
