import { hourOf } from '../store/segments/segment.ts';
import { HOUR_MS } from '../time/clock.ts';
import { type HistoryPages, readCycles, type TimeRange } from './read-history.ts';
import { keysOf, readRenames } from './renames.ts';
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

/** Reads one page of a room's sealed summaries, by hour and then by sequence. */
export async function readSummaryPage(
  history: HistoryPages,
  room: string,
  after: [hour: number, sequence: number],
  lastHour: number,
): Promise<{ rows: SegmentSummary[]; sealedThrough: number }> {
  const { rowsJson, sealedThrough } = await history.readSummaries(room, after, lastHour);
  return { rows: JSON.parse(rowsJson), sealedThrough };
}

/** Reads each hour of the range that has records of the room, oldest first. A repeated hour counts both passes. */
export async function readRollUps(history: HistoryPages, room: string, range: TimeRange): Promise<RollUp[]> {
  // The read starts an hour earlier, to know where the window stood.
  const [hourBefore, lastHour] = [hourOf(range.fromWallMs) - 1, hourOf(range.toWallMs - 1)];
  const hours = new Map<number, RoomSummary>();
  let before: RoomSummary | undefined;
  const add = (hour: number, summary: RoomSummary): void => {
    before = followedBy(hours.get(hour) ?? standingAfter(before), summary);
    hours.set(hour, before);
  };
  const { rows, sealedThrough } = await readSealed(history, room, hourBefore, lastHour);
  for (const [hour, , stored] of rows) add(hour, fromStored(stored));
  const wholeHours = { fromWallMs: hourBefore * HOUR_MS, toWallMs: (lastHour + 1) * HOUR_MS };
  for await (const { wallMs, body } of readCycles(history, wholeHours, sealedThrough)) {
    for (const cycle of body.rooms) if (cycle.room === room) add(hourOf(wallMs), summaryOf(cycle));
  }
  hours.delete(hourBefore);
  return [...hours].sort(([a], [b]) => a - b).map(([hour, summary]) => rollUpOf(hour, summary));
}

/** Reads a room's summaries under every key that it has had, as far as history was sealed when the read began. */
async function readSealed(
  history: HistoryPages,
  room: string,
  firstHour: number,
  lastHour: number,
): Promise<{ rows: SegmentSummary[]; sealedThrough: number }> {
  const rows: SegmentSummary[] = [];
  let sealedThrough = Number.POSITIVE_INFINITY;
  for (const key of keysOf(room, await readRenames(history))) {
    for (let after: [number, number] | undefined = [firstHour, 0]; after; ) {
      const page = await readSummaryPage(history, key, after, lastHour);
      // An hour that is sealed meanwhile is read with the unsealed ones, or it would count twice.
      sealedThrough = Math.min(sealedThrough, page.sealedThrough);
      rows.push(...page.rows.filter(([, lastSequence]) => lastSequence <= sealedThrough));
      const last = page.rows.at(-1);
      after = last && [last[0], last[1]];
    }
  }
  return { rows: rows.sort((a, b) => a[0] - b[0] || a[1] - b[1]), sealedThrough };
}

/** This summary has no cycles, and the window where an earlier summary left it. */
function standingAfter(earlier: RoomSummary | undefined): RoomSummary | undefined {
  return earlier && fromStored([0, [], 0, earlier.lastWindow, earlier.lastWindow]);
}

function rollUpOf(hour: number, { cycles, tallies, windowMoves }: RoomSummary): RollUp {
  return { wallMs: hour * HOUR_MS, cycles, ...byColumn((column) => spreadOf(tallies[column])), windowMoves };
}

function spreadOf(tally: Tally | null): MinMeanMax | null {
  if (!tally) return null;
  const [count, min, sum, max] = tally;
  return { count, min, mean: sum / count, max };
}
