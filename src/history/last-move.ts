import { messageOf } from '../common/errors.ts';
import { hourOf } from '../store/segments/segment.ts';
import type { History } from '../store/storage.ts';
import { type Clock, SECOND_MS } from '../time/clock.ts';
import { readCyclesUpTo } from './read-history.ts';
import { readSummaryPage } from './read-roll-ups.ts';
import { fromStored } from './roll-up.ts';
import { type DecisionEntry, inOrder, isState, type RecordedDecision, timelineOf } from './timeline.ts';

/** The search goes back two weeks at the default cycle. */
const MAX_CYCLES_SEARCHED = 20_160;
const MAX_HOURS_SKIPPED = 14 * 24;
const SEARCH_TIMEOUT_MS = 3 * SECOND_MS;
/** Pages are small, so that commits and control get their turn between pages. */
const ROOM_CYCLES_PER_PAGE = 240;

export interface WindowMove {
  decision: RecordedDecision;
  from: number;
  /** The service restarted since the old position was recorded, so the move may have come earlier. */
  isAcrossRestart: boolean;
}

/** The result is empty for a room with no window. */
export interface MoveSearch {
  lastMove?: WindowMove;
  /** With no move found, this is how far back the search got. */
  unmovedSinceWallMs?: number;
  /** This says why it could get no further, if history could not be read. */
  searchFault?: string;
}

/** Walks back from a decision to the one that gave the window that position. */
export async function findLastMove(
  { history, clock }: { history: History; clock: Clock },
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
      const records = await readCyclesUpTo(history, sequence, Math.min(pageSize, cyclesLeft));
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
      pageSize = Math.ceil(ROOM_CYCLES_PER_PAGE / (oldest.body.rooms.length || 1));
    }
  } catch (error) {
    // The decision is still worth telling, most of all while the disk fails.
    return { unmovedSinceWallMs: earliest.decision.wallMs, searchFault: messageOf(error) };
  }
  return { unmovedSinceWallMs: earliest.decision.wallMs };
}

/**
 * Lets a search for a window's last move pass over whole hours unread. The function that it gives takes a cycle's
 * sequence, and gives the first of the unbroken run of cycles up to it whose roll-ups show the window where it is.
 */
async function stillHours(
  history: History,
  room: string,
  { wallMs, window }: { wallMs: number; window: number | null },
): Promise<(sequence: number) => number> {
  const lastHour = hourOf(wallMs);
  const { rows } = await readSummaryPage(history, room, [lastHour - MAX_HOURS_SKIPPED, 0], lastHour);
  const newestFirst = rows.sort(([, a], [, b]) => b - a);
  const runs = newestFirst.flatMap(([, last, summary], at) => {
    const { cycles, tallies, windowMoves, firstWindow } = fromStored(summary);
    const first = last - cycles + 1;
    // Otherwise it may hold other records, or a jump of the clock may hide some between it and the one before.
    const isUnbroken = newestFirst[at + 1]?.[1] === first - 1;
    return isUnbroken && windowMoves === 0 && firstWindow === window && tallies.window?.[0] === cycles
      ? { first, last }
      : [];
  });
  return (sequence) => {
    let [next, reached] = [sequence, sequence];
    for (const { first, last } of runs)
      if (first <= next && next <= last) [next, reached] = [first - 1, first];
    return reached;
  };
}
