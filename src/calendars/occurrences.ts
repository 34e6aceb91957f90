import type { Occurrence } from '../control/calendar-options.ts';
import type { TimeRange } from '../history/read-history.ts';
import { MINUTE_MS } from '../time/clock.ts';

const MAX_JOINED_LABEL_LENGTH = 60;

/** Cuts occurrences to a range, widens them to whole minutes, sorts them and joins those that overlap. */
export function tidied(
  occurrences: readonly Occurrence[],
  { fromWallMs, toWallMs }: TimeRange,
): Occurrence[] {
  const joined: Occurrence[] = [];
  for (const each of occurrences.toSorted((a, b) => a.fromMs - b.fromMs)) {
    const { label } = each;
    const fromMs = Math.max(fromWallMs, Math.floor(each.fromMs / MINUTE_MS) * MINUTE_MS);
    const toMs = Math.min(toWallMs, Math.ceil(each.toMs / MINUTE_MS) * MINUTE_MS);
    if (toMs <= fromMs) continue;
    const last = joined.at(-1);
    if (!last || fromMs >= last.toMs) joined.push({ fromMs, toMs, ...(label && { label }) });
    else {
      last.toMs = Math.max(last.toMs, toMs);
      if (label && !last.label?.includes(label) && (last.label ?? '').length < MAX_JOINED_LABEL_LENGTH)
        last.label = last.label ? `${last.label}, ${label}` : label;
    }
  }
  return joined;
}
