import { roundTo } from '../common/numbers.ts';
import type { StoredRecord } from '../store/storage.ts';
import type { CycleRecord } from './cycle-record.ts';

const QUANTITIES = ['co2', 'temperature', 'window', 'heating'] as const;

/** Of the cycles that had a value. */
export type Tally = [count: number, min: number, sum: number, max: number];

/** One room's part of a segment, as it is stored: a list, since names would double its size. */
export type RoomSummary = [
  cycles: number,
  /** In the order of `QUANTITIES`. */
  tallies: (Tally | null)[],
  windowMoves: number,
  /** These two show a move between one segment and the next. */
  firstWindow: number | null,
  lastWindow: number | null,
];

/** Sums up cycle records by room. The storage thread runs it as it seals an hour. */
export function summariseRooms(records: StoredRecord[]): Map<string, RoomSummary> {
  const summaries = new Map<string, RoomSummary>();
  for (const { body } of records) {
    for (const { room, state, changes } of (body as CycleRecord).rooms) {
      const windows = [...changes, state].map(({ window }) => window);
      const summary: RoomSummary = [
        1,
        QUANTITIES.map((quantity) => tallyOf(state[quantity])),
        windows.filter((window, index) => isMove(windows[index - 1] ?? null, window)).length,
        windows[0] ?? null,
        state.window,
      ];
      summaries.set(room, followedBy(summaries.get(room), summary));
    }
  }
  return summaries;
}

export function followedBy(earlier: RoomSummary | undefined, later: RoomSummary): RoomSummary {
  if (!earlier) return later;
  const [cycles, tallies, moves, firstWindow, windowBefore] = earlier;
  const [laterCycles, laterTallies, laterMoves, windowAfter, lastWindow] = later;
  return [
    cycles + laterCycles,
    tallies.map((tally, index) => added(tally, laterTallies[index] ?? null)),
    moves + laterMoves + Number(isMove(windowBefore, windowAfter)),
    firstWindow,
    lastWindow,
  ];
}

function isMove(from: number | null, to: number | null): boolean {
  return from !== null && to !== null && from !== to;
}

function tallyOf(value: number | null): Tally | null {
  return typeof value === 'number' ? [1, value, value, value] : null;
}

function added(a: Tally | null, b: Tally | null): Tally | null {
  if (!a || !b) return a ?? b;
  return [a[0] + b[0], Math.min(a[1], b[1]), roundTo(a[2] + b[2], 10_000), Math.max(a[3], b[3])];
}
