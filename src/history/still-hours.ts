import { hourOf, type SummaryRow } from '../store/segments/segment.ts';
import type { History } from '../store/storage.ts';
import type { RoomSummary } from './roll-up.ts';

const HOURS_LOOKED_AT = 14 * 24;

/**
 * Lets a search for a window's last move pass over whole hours unread. The function that it gives takes a cycle's
 * sequence, and gives the first of the unbroken run of cycles up to it whose roll-ups show the window where it is.
 */
export async function stillHours(
  history: History,
  room: string,
  { wallMs, window }: { wallMs: number; window: number | null },
): Promise<(sequence: number) => number> {
  const { rowsJson } = await history.readSummaries(
    room,
    [hourOf(wallMs) - HOURS_LOOKED_AT, 0],
    hourOf(wallMs),
  );
  const newestFirst = (JSON.parse(rowsJson) as SummaryRow[]).sort(([, a], [, b]) => b - a);
  const runs = newestFirst.flatMap(([, last, summary], at) => {
    const [cycles, [, , windows], moves, firstWindow] = summary as RoomSummary;
    const first = last - cycles + 1;
    // Otherwise it may hold other records, or a jump of the clock may hide some between it and the one before.
    const isUnbroken = newestFirst[at + 1]?.[1] === first - 1;
    return isUnbroken && moves === 0 && firstWindow === window && windows?.[0] === cycles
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
