import type { RoomState } from '../room/room-state.ts';
import type { StoredCycle } from './read-history.ts';
import { type DecisionEntry, isInForce, isState, timelineOf } from './timeline.ts';

interface Found extends DecisionEntry {
  /** A change holds no readings, so this is the cycle before it, if its run had one. */
  lastCycle: RoomState | undefined;
}

/** Finds the decisions in force at a time, in the order made. There are several if the clock was set back over it. */
export function decisionsAt(records: StoredCycle[], room: string, wallMs: number, cycleMs: number): Found[] {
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
