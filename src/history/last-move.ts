import { messageOf } from '../common/errors.ts';
import { SECOND_MS } from '../time/clock.ts';
import { CYCLE_STREAM, type CycleRecord } from './cycle-record.ts';
import type { QuerySource } from './query-source.ts';
import { stillHours } from './still-hours.ts';
import { type DecisionEntry, inOrder, isState, type RecordedDecision, timelineOf } from './timeline.ts';

/** Two weeks at the usual cycle. */
const MAX_CYCLES_SEARCHED = 20_160;
const SEARCH_TIMEOUT_MS = 3 * SECOND_MS;
/** Small, so that commits and control get their turn between pages. */
const ROOM_CYCLES_PER_PAGE = 240;

export interface WindowMove {
  decision: RecordedDecision;
  from: number;
  /** The service restarted since the old position was recorded, so the move may have come earlier. */
  isAcrossRestart: boolean;
}

/** Empty for a room with no window. */
export interface MoveSearch {
  lastMove?: WindowMove;
  /** With no move found: how far back the search got. */
  unmovedSinceWallMs?: number;
  /** Why it could get no further, if history could not be read. */
  searchFault?: string;
}

/** Walks back from a decision to the one that gave the window that position. */
export async function findLastMove(
  { history, clock }: QuerySource,
  room: string,
  start: DecisionEntry,
): Promise<MoveSearch> {
  if (start.decision.window === null) return {};
  const deadlineMs = clock.monotonicMs() + SEARCH_TIMEOUT_MS;
  let earliest = start;
  let { sequence } = start;
  let pageSize = 1;
  let cyclesLeft = MAX_CYCLES_SEARCHED;
  let passStillHours: ((sequence: number) => number) | undefined;
  try {
    while (cyclesLeft > 0 && clock.monotonicMs() < deadlineMs) {
      const records = await history.readAround(CYCLE_STREAM, sequence, Math.min(pageSize, cyclesLeft), 0);
      const [oldest] = records;
      if (!oldest) {
        // Windows start shut, so a change that history begins with is a move if it leaves one open.
        const { decision } = earliest;
        if (isState(decision) || !decision.window) break;
        return { lastMove: { decision, from: 0, isAcrossRestart: false } };
      }
      for (const entry of timelineOf(room, records).reverse()) {
        if (inOrder(entry, start) >= 0) continue;
        const from = entry.decision.window;
        if (from === null) return { unmovedSinceWallMs: earliest.decision.wallMs };
        if (from !== start.decision.window)
          return {
            lastMove: { decision: earliest.decision, from, isAcrossRestart: entry.run !== earliest.run },
          };
        earliest = entry;
      }
      cyclesLeft -= records.length;
      passStillHours ??= await stillHours(history, room, start.decision);
      sequence = Math.max(passStillHours(oldest.sequence - 1), oldest.sequence - Math.max(1, cyclesLeft));
      cyclesLeft -= oldest.sequence - 1 - sequence;
      pageSize = Math.ceil(ROOM_CYCLES_PER_PAGE / ((oldest.body as CycleRecord).rooms.length || 1));
    }
  } catch (error) {
    // The decision is still worth telling, most of all while the disk fails.
    return { unmovedSinceWallMs: earliest.decision.wallMs, searchFault: messageOf(error) };
  }
  return { unmovedSinceWallMs: earliest.decision.wallMs };
}
