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

interface FoundDecision extends DecisionEntry {
  /** A change holds no readings, so this is the cycle before it, if its run had one. */
  lastCycle: RoomState | undefined;
}

/** Finds the decisions in force at a time, in the order made. There are several if the clock was set back over it. */
export function decisionsAt(
  records: StoredCycle[],
  room: string,
  wallMs: number,
  cycleMs: number,
): FoundDecision[] {
  const timeline = timelineOf(room, records);
  return timeline.flatMap((entry, position) => {
    const cycleThenMs = cycleMsOf(entry.run, records, cycleMs);
    const next = timeline[position + 1];
    const hadStopped = next?.run !== entry.run && wallMs >= entry.decision.wallMs + cycleThenMs;
    if (hadStopped || !isInForce(wallMs, entry.decision, next?.decision, cycleThenMs)) return [];
    const earlier = timeline
      .slice(0, position)
      .flatMap(({ run, decision }) => (run === entry.run ? decision : []));
    return { ...entry, lastCycle: isState(entry.decision) ? undefined : earlier.findLast(isState) };
  });
}

/** The cycle's length may have been changed since, so the run's own records outvote the present one. */
function cycleMsOf(run: string, records: StoredCycle[], presentCycleMs: number): number {
  const timesMs = records.filter(({ body }) => body.run === run).map(({ wallMs }) => wallMs);
  const spacingsMs = timesMs.map((timeMs, index) => timeMs - (timesMs[index - 1] ?? timeMs));
  const votesMs = [presentCycleMs, ...spacingsMs.filter((spacingMs) => spacingMs > 0)].sort((a, b) => a - b);
  return votesMs[Math.floor((votesMs.length - 1) / 2)] ?? presentCycleMs;
}
