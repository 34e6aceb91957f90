import type { RoomState } from '../room/room-state.ts';
import type { History, StoredRecord } from '../store/storage.ts';
import { CYCLE_STREAM, type CycleRecord } from './cycle-record.ts';
import { type DecisionEntry, isInForce, isState, timelineOf } from './timeline.ts';

const MAX_STRETCHES = 8;
const RECORDS_EACH_SIDE = 3;

interface Found extends DecisionEntry {
  /** For a change, which holds no readings: the cycle before it, if its run had one. */
  lastCycle: RoomState | undefined;
}

/** The records around a time, from each stretch of steady clock that comes near it, in the order written. */
export async function recordsNear(history: History, wallMs: number): Promise<StoredRecord[]> {
  const records = new Map<number, StoredRecord>();
  for (const sequence of await history.findTime(wallMs, MAX_STRETCHES)) {
    for (const record of await history.readAround(
      CYCLE_STREAM,
      sequence,
      RECORDS_EACH_SIDE,
      RECORDS_EACH_SIDE,
    ))
      records.set(record.sequence, record);
  }
  return [...records.values()].sort((a, b) => a.sequence - b.sequence);
}

/** In the order they were made. There are several when the clock was set back over that time. */
export function decisionsAt(records: StoredRecord[], room: string, wallMs: number, cycleMs: number): Found[] {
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
function cycleMsOf(run: string, records: StoredRecord[], presentCycleMs: number): number {
  const timesMs = records.filter(({ body }) => (body as CycleRecord).run === run).map(({ wallMs }) => wallMs);
  const spacingsMs = timesMs.map((timeMs, index) => timeMs - (timesMs[index - 1] ?? timeMs));
  const votesMs = [presentCycleMs, ...spacingsMs.filter((spacingMs) => spacingMs > 0)].sort((a, b) => a - b);
  return votesMs[Math.floor((votesMs.length - 1) / 2)] ?? presentCycleMs;
}
