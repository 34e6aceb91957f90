import { appendTo } from '../common/collections.ts';
import type { Occurrence, Occurrences } from '../control/calendar-options.ts';
import { CALENDAR_PREFIX } from '../history/query-source.ts';
import type { Store } from '../store/store.ts';
import { isoTime } from '../time/clock.ts';
import { tidied } from './occurrences.ts';

const MAX_MONTHS_KEPT = 120;
const END_OF_TIME_MS = 8.64e15;

/** The last good copy of a calendar. It holds no address, and no more of an event than its time and its title. */
export interface SavedCopy {
  /** It is a hash of the address or the path. */
  source: string;
  /** The copy has been in force since this time. What went before is in the months. */
  sinceWallMs: number;
  occurrences: readonly Occurrence[];
}

/** The start and end of each occurrence that has been in force, in turn. */
type SavedMonth = number[];

export function calendarKey(name: string, part: string): string {
  return `${CALENDAR_PREFIX}${name}/${part}`;
}

/**
 * Ends the time of a calendar's copy, and puts another in force. What the old one said of its own time is kept, since
 * publishers drop and change past events, and a report must judge a day by what held then.
 */
export function replaceCopy(
  store: Store,
  name: string,
  wallMs: number,
  next?: Omit<SavedCopy, 'sinceWallMs'>,
): void {
  const cell = store.cell<SavedCopy>(calendarKey(name, 'copy'));
  const old = cell.get();
  const ended = old ? tidied(old.occurrences, { fromWallMs: old.sinceWallMs, toWallMs: wallMs }) : [];
  if (next) cell.set({ ...next, sinceWallMs: wallMs });
  else cell.delete();
  // A month that is written before the disk has been read would replace the one that it holds.
  if (ended.length === 0 || !store.hasLoaded) return;

  const month = store.cell<SavedMonth>(calendarKey(name, isoTime(wallMs).slice(0, 7)));
  const edges = [...(month.get() ?? [])];
  for (const { fromMs, toMs } of ended) {
    if (edges.at(-1) === fromMs) edges.splice(-1, 1, toMs);
    else edges.push(fromMs, toMs);
  }
  month.set(edges);
  const months = store.keys(calendarKey(name, '')).filter((key) => /\d$/.test(key));
  for (const key of months.sort().slice(0, -MAX_MONTHS_KEPT)) store.cell(key).delete();
}

/** Each calendar as it was in force at each time, from the cells under `CALENDAR_PREFIX`. */
export function occurrencesAsHeld(cells: Iterable<[string, unknown]>): Occurrences {
  const byName = new Map<string, Occurrence[]>();
  for (const [key, value] of cells) {
    const [, name = '', part] = key.split('/');
    if (part === 'copy') {
      const { occurrences, sinceWallMs } = value as SavedCopy;
      for (const each of tidied(occurrences, { fromWallMs: sinceWallMs, toWallMs: END_OF_TIME_MS }))
        appendTo(byName, name, each);
    } else if (part !== 'status') {
      const edges = value as SavedMonth;
      for (let at = 0; at < edges.length; at += 2)
        appendTo(byName, name, { fromMs: edges[at] as number, toMs: edges[at + 1] as number });
    }
  }
  return new Map(
    [...byName].map(([name, all]) => [name, tidied(all, { fromWallMs: 0, toWallMs: END_OF_TIME_MS })]),
  );
}
