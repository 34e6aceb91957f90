import { TARGET_ROLES } from '../actuators/roles.ts';
import { roundTo } from '../common/numbers.ts';
import type { StoredRecord } from '../store/storage.ts';
import type { CycleRecord } from './cycle-record.ts';

const COLUMNS = ['co2', 'temperature', ...TARGET_ROLES] as const;

export type RollUpColumn = (typeof COLUMNS)[number];

/** A tally covers the cycles that had a value. */
export type Tally = [count: number, min: number, sum: number, max: number];

/** One room's part of a segment. */
export interface RoomSummary {
  cycles: number;
  tallies: Record<RollUpColumn, Tally | null>;
  windowMoves: number;
  /** These two show a move between one segment and the next. */
  firstWindow: number | null;
  lastWindow: number | null;
}

/** A summary is stored as a list, since names would double its size. */
export type StoredSummary = [
  cycles: number,
  /** They are in the order of `COLUMNS`. The list of an earlier release lacks the columns added since. */
  tallies: (Tally | null)[],
  windowMoves: number,
  firstWindow: number | null,
  lastWindow: number | null,
];

export function byColumn<Value>(
  valueFor: (column: RollUpColumn, index: number) => Value,
): Record<RollUpColumn, Value> {
  const values = {} as Record<RollUpColumn, Value>;
  COLUMNS.forEach((column, index) => {
    values[column] = valueFor(column, index);
  });
  return values;
}

/** Sums up cycle records by room. The storage thread runs it as it seals an hour. */
export function summariseRooms(records: StoredRecord[]): Map<string, StoredSummary> {
  const summaries = new Map<string, RoomSummary>();
  for (const { body } of records) {
    for (const cycle of (body as CycleRecord).rooms)
      summaries.set(cycle.room, followedBy(summaries.get(cycle.room), summaryOf(cycle)));
  }
  return new Map([...summaries].map(([room, summary]) => [room, toStored(summary)]));
}

export function summaryOf({ state, changes }: CycleRecord['rooms'][number]): RoomSummary {
  const windows = [...changes, state].map(({ window }) => window);
  return {
    cycles: 1,
    tallies: byColumn((column) => tallyOf(state[column])),
    windowMoves: windows.filter((window, index) => isMove(windows[index - 1] ?? null, window)).length,
    firstWindow: windows[0] ?? null,
    lastWindow: state.window,
  };
}

export function followedBy(earlier: RoomSummary | undefined, later: RoomSummary): RoomSummary {
  if (!earlier) return later;
  return {
    cycles: earlier.cycles + later.cycles,
    tallies: byColumn((column) => added(earlier.tallies[column], later.tallies[column])),
    windowMoves:
      earlier.windowMoves + later.windowMoves + Number(isMove(earlier.lastWindow, later.firstWindow)),
    firstWindow: earlier.firstWindow,
    lastWindow: later.lastWindow,
  };
}

function toStored({ cycles, tallies, windowMoves, firstWindow, lastWindow }: RoomSummary): StoredSummary {
  return [cycles, COLUMNS.map((column) => tallies[column]), windowMoves, firstWindow, lastWindow];
}

export function fromStored([
  cycles,
  stored,
  windowMoves,
  firstWindow,
  lastWindow,
]: StoredSummary): RoomSummary {
  const tallies = byColumn((_, index) => stored[index] ?? null);
  return { cycles, tallies, windowMoves, firstWindow, lastWindow };
}

function isMove(from: number | null, to: number | null): boolean {
  return from !== null && to !== null && from !== to;
}

function tallyOf(value: number | null | undefined): Tally | null {
  return typeof value === 'number' ? [1, value, value, value] : null;
}

function added(a: Tally | null, b: Tally | null): Tally | null {
  if (!a || !b) return a ?? b;
  return [a[0] + b[0], Math.min(a[1], b[1]), roundTo(a[2] + b[2], 10_000), Math.max(a[3], b[3])];
}
