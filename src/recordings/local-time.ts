import { DateTime, Info } from 'luxon';
import { DAY_MS, MINUTE_MS } from '../time/clock.ts';
import { cached } from './cached.ts';

/** Clocks change only on the quarter hour, in every zone. */
const QUARTER_HOUR_MS = 15 * MINUTE_MS;

/**
 * Gives a look-up of the UTC offsets under which a zone's clocks show a time, given as if in UTC.
 * There is one as a rule, none in a skipped hour, and two in a repeated hour, the earlier pass first.
 * A survey's files share it, since asking a zone for its offset is slow.
 */
export const offsetsIn = cached((zoneName: string): ((wallMs: number) => readonly number[]) => {
  const zone = Info.normalizeZone(zoneName);
  const atMidnightMs = cached((day: number) => zone.offset(day * DAY_MS) * MINUTE_MS);
  const allDayMs = cached((day: number) => {
    const offsetMs = atMidnightMs(day - 1);
    return offsetMs === atMidnightMs(day + 2) ? [offsetMs] : [];
  });
  const nearChangeMs = cached((quarter: number) => {
    const wall = DateTime.fromMillis(quarter * QUARTER_HOUR_MS, { zone: 'utc' });
    const local = wall.setZone(zone, { keepLocalTime: true });
    if (local.hour !== wall.hour || local.minute !== wall.minute) return [];
    return local
      .getPossibleOffsets()
      .map(({ offset }) => offset * MINUTE_MS)
      .sort((a, b) => b - a);
  });
  return (wallMs) => {
    const offsetsMs = allDayMs(Math.floor(wallMs / DAY_MS));
    return offsetsMs.length > 0 ? offsetsMs : nearChangeMs(Math.floor(wallMs / QUARTER_HOUR_MS));
  };
});
