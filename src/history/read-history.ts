import { MalformedPack, openPack, unpack } from '../store/segments/pack.ts';
import { type HourRun, hourOf } from '../store/segments/segment.ts';
import type { History, StoredRecord } from '../store/storage.ts';
import { HOUR_MS } from '../time/clock.ts';
import { CYCLE_STREAM, type CycleRecord, cycleFrom } from './cycle-record.ts';
import { type CycleTable, type RecordFilter, tableOf } from './cycle-tables.ts';
import { keysOf, type Renames, readRenames } from './renames.ts';
import {
  byColumn,
  followedBy,
  fromStored,
  type RollUpColumn,
  type RoomSummary,
  type StoredSummary,
  summaryOf,
  type Tally,
  toStored,
} from './roll-up.ts';

// This is the one reader of stored cycles: `why`, reports, exports and charts all come through it.

const MAX_STRETCHES = 8;
const RECORDS_EACH_SIDE = 3;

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
type SegmentSummary = [hour: number, lastSequence: number, summary: StoredSummary];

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
  for await (const { packed, isWanted } of readPacks(history, range, firstAfter)) {
    for (const record of unpack(packed))
      if (isWanted(record.wallMs, record.sequence)) yield asCycle(record, renames);
  }
}

/** This is the quick way through a range, as the caller builds only the rooms and the fields that it needs. */
export async function* readCycleTables(
  history: HistoryPages,
  range: TimeRange,
  { room, onDamage }: { room?: string | undefined; onDamage(): void },
): AsyncGenerator<CycleTable> {
  const renames = await readRenames(history);
  for await (const { packed, isWanted } of readPacks(history, range, 0)) {
    try {
      const table = tableOf(openPack(packed), isWanted, room, renames);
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
  runs?: HourRun[],
): Promise<{ rows: SegmentSummary[]; sealedThrough: number }> {
  const { rowsJson, sealedThrough } = await history.readSummaries(
    room,
    after,
    lastHour,
    ...(runs ? [runs] : []),
  );
  return { rows: JSON.parse(rowsJson), sealedThrough };
}

/** Reads each hour of the range that has records of the room, oldest first. A repeated hour counts both passes. */
export async function readRollUps(history: HistoryPages, room: string, range: TimeRange): Promise<RollUp[]> {
  const firstHour = hourOf(range.fromWallMs);
  const hours = new Map<number, RoomSummary>();
  // The read starts an hour earlier, to know where the window stood.
  let before: RoomSummary | undefined;
  const runs: HourRun[] = [[firstHour - 1, hourOf(range.toWallMs - 1)]];
  for await (const [, rows] of readSummaries(history, new Map([[room, runs]]))) {
    for (const [hour, , stored] of rows) {
      const summary = followedBy(hours.get(hour) ?? standingAfter(before), fromStored(stored));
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

/**
 * Yields each room's stored summaries within its runs of hours, and then makes those of the records that are not yet
 * sealed. Hours between the runs may come too.
 */
export async function* readSummaries(
  history: HistoryPages,
  runsByRoom: Map<string, HourRun[]>,
): AsyncGenerator<[room: string, rows: SegmentSummary[]]> {
  const renames = await readRenames(history);
  const all = { fromWallMs: Number.POSITIVE_INFINITY, toWallMs: Number.NEGATIVE_INFINITY };
  let sealedThrough: number | undefined;
  for (const [room, runs] of runsByRoom) {
    const [firstHour, lastHour] = [runs[0]?.[0], runs.at(-1)?.[1]];
    if (firstHour === undefined || lastHour === undefined) continue;
    all.fromWallMs = Math.min(all.fromWallMs, firstHour * HOUR_MS);
    all.toWallMs = Math.max(all.toWallMs, (lastHour + 1) * HOUR_MS);
    const keys = keysOf(room, renames);
    let rows: SegmentSummary[] = [];
    for (const key of keys) {
      for (let after: [number, number] | undefined = [firstHour, 0]; after; ) {
        const page = await readSummaryPage(history, key, after, lastHour, runs);
        // An hour that is sealed meanwhile is left to the second part, or it would count twice.
        const limit = sealedThrough ?? page.sealedThrough;
        rows = rows.concat(page.rows.filter((row) => row[1] <= limit));
        sealedThrough = limit;
        const last = page.rows.at(-1);
        after = last && [last[0], last[1]];
      }
    }
    yield [room, keys.length > 1 ? rows.sort((a, b) => a[0] - b[0] || a[1] - b[1]) : rows];
  }
  if (sealedThrough === undefined) return;
  for await (const { wallMs, sequence, body } of readCycles(history, all, sealedThrough)) {
    for (const cycle of body.rooms)
      if (runsByRoom.has(cycle.room))
        yield [cycle.room, [[hourOf(wallMs), sequence, toStored(summaryOf(cycle))]]];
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
