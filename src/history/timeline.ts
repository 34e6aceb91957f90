import type { OutputChange, RoomState, WordedState } from '../room/room-state.ts';
import type { StoredCycle } from './read-history.ts';

export type RecordedDecision = RoomState | OutputChange;
export type WordedDecision = WordedState | OutputChange<string>;

/** A decision and its place in history. */
export interface DecisionEntry {
  decision: RecordedDecision;
  sequence: number;
  /** The decision's place within its record. */
  index: number;
  run: string;
}

export function isState<Decision extends RecordedDecision | WordedDecision>(
  decision: Decision,
): decision is Extract<Decision, { alarms: unknown }> {
  return 'alarms' in decision;
}

/** A room's decisions in the order they were made, whatever the wall clock did. */
export function timelineOf(room: string, records: StoredCycle[]): DecisionEntry[] {
  return records.flatMap(({ sequence, body: { run, rooms } }) => {
    const cycle = rooms.find((each) => each.room === room);
    const decisions = cycle ? [...cycle.changes, cycle.state] : [];
    return decisions.map((decision, index) => ({ decision, sequence, index, run }));
  });
}

export function inOrder(a: DecisionEntry, b: DecisionEntry): number {
  return a.sequence - b.sequence || a.index - b.index;
}

/**
 * A decision holds until the next one, if that comes in good time. Otherwise the service stopped or stalled,
 * or its clock jumped, at some moment within a cycle.
 */
export function isInForce(
  wallMs: number,
  made: RecordedDecision,
  next: RecordedDecision | undefined,
  cycleMs: number,
): boolean {
  const untilNextMs = (next?.wallMs ?? Number.POSITIVE_INFINITY) - made.wallMs;
  const holdsMs = untilNextMs >= 0 && untilNextMs < 2 * cycleMs ? untilNextMs : cycleMs;
  return wallMs >= made.wallMs && wallMs < made.wallMs + holdsMs;
}
