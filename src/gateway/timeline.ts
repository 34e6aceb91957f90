import type { Change, RoomState } from '../room/room-state.ts';
import type { StoredRecord } from '../store/storage.ts';
import type { CycleRecord } from './cycle-record.ts';

export type Decision = RoomState | Change;

/** A decision and its place in history. */
export interface Entry {
  decision: Decision;
  sequence: number;
  /** Counts within the record. */
  index: number;
  run: string;
}

export function isState(decision: Decision): decision is RoomState {
  return 'alarms' in decision;
}

/** A room's decisions in the order they were made, whatever the wall clock did. */
export function timelineOf(room: string, records: StoredRecord[]): Entry[] {
  return records.flatMap(({ sequence, body }) => {
    const { run, rooms } = body as CycleRecord;
    const cycle = rooms.find((each) => each.room === room);
    const decisions = cycle ? [...cycle.changes, cycle.state] : [];
    return decisions.map((decision, index) => ({ decision, sequence, index, run }));
  });
}

export function inOrder(a: Entry, b: Entry): number {
  return a.sequence - b.sequence || a.index - b.index;
}

/**
 * A decision holds until the next one, if that comes in good time. Otherwise the service stopped or stalled,
 * or its clock jumped, at some moment within a cycle.
 */
export function isInForce(
  wallMs: number,
  made: Decision,
  next: Decision | undefined,
  cycleMs: number,
): boolean {
  const untilNextMs = (next?.wallMs ?? Number.POSITIVE_INFINITY) - made.wallMs;
  const holdsMs = untilNextMs >= 0 && untilNextMs < 2 * cycleMs ? untilNextMs : cycleMs;
  return wallMs >= made.wallMs && wallMs < made.wallMs + holdsMs;
}
