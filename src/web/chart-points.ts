import type { RoomColumn } from '../history/cycle-tables.ts';
import { reasonFrom } from '../history/legacy-reasons.ts';
import { type HistoryPages, readCycleTables, type TimeRange } from '../history/read-history.ts';
import type { MinMeanMax, RollUp } from '../history/read-roll-ups.ts';
import { byColumn } from '../history/roll-up.ts';
import { reasonText } from '../language/render.ts';
import type { OutputChange } from '../room/room-state.ts';
import { expand, pick } from '../store/segments/field.ts';
import { isoTime } from '../time/clock.ts';
import type { MoveAnswer } from './answers.ts';

export type Point = Omit<RollUp, 'cycles'>;

/** One cycle of a room, with the decisions that led up to it and then its own. */
interface Cycle {
  point: Point;
  decisions: Pick<OutputChange, 'wallMs' | 'window' | 'reason'>[];
}

/** A point for each of a room's cycles, and for each move of its window. */
export async function readInFull(
  history: HistoryPages,
  room: string,
  { fromWallMs, toWallMs }: TimeRange,
  cycleMs: number,
): Promise<{ points: Point[]; moves: MoveAnswer[] }> {
  const points: Point[] = [];
  const moves: MoveAnswer[] = [];
  let from: number | null = null;
  // The read starts early, to know where the window stood, and ends late, as the next cycle records a move.
  const wider = { fromWallMs: fromWallMs - 2 * cycleMs, toWallMs: toWallMs + 2 * cycleMs };
  // A damaged hour shows as a gap.
  for await (const { timesMs, roomColumns } of readCycleTables(history, wider, { room, onDamage() {} })) {
    const byRoomColumn = roomColumns.map((column) => cyclesIn(column, timesMs.length));
    for (const { point, decisions } of timesMs.flatMap((_, at) =>
      byRoomColumn.flatMap((cycles) => cycles[at] ?? []),
    )) {
      for (const { wallMs, window: to, reason } of decisions) {
        if (from !== null && to !== null && from !== to && wallMs >= fromWallMs && wallMs < toWallMs) {
          moves.push({ time: isoTime(wallMs), from, to, reason: reasonText(reason) });
          points.push({ wallMs, ...byColumn(() => null), windowMoves: 1 });
        }
        from = to;
      }
      points.push(point);
    }
  }
  return { points, moves };
}

function cyclesIn(roomColumn: RoomColumn, count: number): (Cycle | undefined)[] {
  const { rooms, state } = roomColumn;
  const columns = byColumn((column) => state(column));
  const [reasons, changes] = [roomColumn.reasons(), roomColumn.changes()];
  return expand(state('wallMs'), count).map((wallMs, at) => {
    if (pick(rooms, at) === undefined) return undefined;
    return {
      point: { wallMs, ...byColumn((column) => spreadOf(pick(columns[column], at))), windowMoves: 0 },
      decisions: [
        ...pick(changes, at),
        { wallMs, window: pick(columns.window, at) ?? null, reason: reasonFrom(pick(reasons, at) ?? {}) },
      ],
    };
  });
}

function spreadOf(value: number | null = null): MinMeanMax | null {
  return value === null ? null : { count: 1, min: value, mean: value, max: value };
}
