import { appendTo, countWhile } from '../common/collections.ts';
import type { TimeRange } from '../history/read-history.ts';
import { DAY_MS, isoTime } from '../time/clock.ts';
import { unusedName } from './layout.ts';
import { spellingOf, wordsOf } from './names.ts';
import { type Notes, quote, quoteAll } from './notes.ts';
import { concatenated, type Series } from './track.ts';

export interface RecordedRoom extends Series {
  /** These are the names of its files. */
  sources: string[];
  /** This is the time that the room answers for. */
  fromWallMs: number;
  toWallMs: number;
  /** So many rows of its table look like readings, and could not be read. It is 0 if they are few. */
  lostRows: number;
  /** This names the room whose readings its file repeats. */
  carriedFrom?: string;
}

/** A file of a survey, or a sheet of a workbook. */
export interface Holder {
  name: string;
  rooms: RecordedRoom[];
}

/** In the name of a file or a sheet, these tell which part of a recording it holds, and not which room. */
const PERIOD =
  /\b((week|wk|w|kw|woche|semaine|day|month|term|q|part|teil|sheet|export|data|log|history)( ?\d+)?|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|o?ber|ember)?|20\d\d[\d t]*|\d\d? \d\d? \d\d(\d\d)?)\b/g;

/** So many last readings, of so many different values, do not agree by chance. */
const TAIL = { rows: 24, values: 6 };

/**
 * Rooms that were measured side by side answer for their whole table, so that one whose sensor died early cannot
 * pass. A room that had the logger to itself answers for its own days.
 */
export function roomsOf(all: Series[], source: string, lostRows = 0): RecordedRoom[] {
  const whole = spanOf(all.map(ownSpanOf));
  return all.map((series) => {
    const [firstMs = 0, lastMs = 0] = [series.timesMs[0], series.timesMs.at(-1)];
    const isAlone = all.every((other) => other === series || nextAfterMs(other, firstMs) >= lastMs);
    return { ...series, ...(isAlone ? ownSpanOf(series) : whole), sources: [source], lostRows };
  });
}

function nextAfterMs({ timesMs }: Series, timeMs: number): number {
  return timesMs[countWhile(timesMs, (eachMs) => eachMs <= timeMs)] ?? Number.POSITIVE_INFINITY;
}

export function ownSpanOf({ timesMs }: Series): TimeRange {
  return { fromWallMs: timesMs[0] as number, toWallMs: (timesMs.at(-1) as number) + 1 };
}

export function spanOf(periods: TimeRange[]): TimeRange {
  return {
    fromWallMs: Math.min(...periods.map(({ fromWallMs }) => fromWallMs)),
    toWallMs: Math.max(...periods.map(({ toWallMs }) => toWallMs)),
  };
}

/**
 * Names the rooms of several files or sheets. One that names no room gives its own name. Those that name the same
 * room are joined only if their own names differ by no more than a period, since a logger that has moved often
 * still bears its first room's name, and a good room's readings must not thin out a bad one's.
 */
export function combineRooms(holders: Holder[], notes: Notes): RecordedRoom[] {
  const groups = new Map<string | RecordedRoom, { holder: Holder; parts: RecordedRoom[] }>();
  for (const holder of holders) {
    for (const room of holder.rooms) {
      const key = room.isRoom ? `${spellingOf(room.name)}\n${withoutPeriod(holder, room)}` : room;
      const group = groups.get(key) ?? { holder, parts: [] };
      group.parts.push(room);
      groups.set(key, group);
    }
  }
  const rooms = [...groups.values()].map(({ holder, parts }) => ({ holder, room: joined(parts, notes) }));
  const claims = new Map<string, number>();
  for (const { name } of rooms.flatMap(({ room }) => (room.isRoom ? room : [])))
    claims.set(spellingOf(name), (claims.get(spellingOf(name)) ?? 0) + 1);
  const taken = new Set<string>();
  return rooms.map(({ holder, room }) => {
    const isShared = room.isRoom && claims.get(spellingOf(room.name)) !== 1;
    if (isShared)
      notes.add('Kept apart the files or sheets that name the same room, as their own names differ.');
    const within = holder.rooms.length > 1 ? `${holder.name} ${room.name}` : holder.name;
    return { ...room, name: unusedName(room.isRoom && !isShared ? room.name : within, taken), isRoom: true };
  });
}

/** A logger that is not cleared between rooms exports the last room's readings again, before the new one's. */
export function markCarriedReadings(rooms: RecordedRoom[], notes: Notes): void {
  const byLastMs = new Map<number | undefined, RecordedRoom[]>();
  for (const room of rooms) {
    if (new Set(room.co2Ppm.subarray(-TAIL.rows)).size < TAIL.values) continue;
    appendTo(byLastMs, room.timesMs.at(-1), room);
  }
  for (const room of rooms) {
    room.timesMs.forEach((timeMs, at) => {
      const earlier = byLastMs
        .get(timeMs)
        ?.find(({ co2Ppm }) =>
          co2Ppm
            .subarray(-TAIL.rows)
            .every((ppm, row) => Object.is(ppm, room.co2Ppm[at + 1 - TAIL.rows + row])),
        );
      if (!earlier || earlier.timesMs.at(-1) === room.timesMs.at(-1)) return;
      room.carriedFrom = earlier.name;
      notes.add(
        `${quote(room.name)} repeats the readings of ${quote(earlier.name)} up to ${isoTime(timeMs)}, so its verdict mixes two rooms. Report on it alone, with --from.`,
      );
    });
  }
}

/** A number may be a room's. So a year must be one of the recording's, and a count must follow the room's name. */
function withoutPeriod(holder: Holder, room: RecordedRoom): string {
  const words = ` ${wordsOf(holder.name.replace(/\(\d+\)$/, ''))} `;
  const rest = words.replace(` ${wordsOf(room.name)} `, ' ');
  if (rest !== words && /^ \d\d? $/.test(rest)) return '';
  const [firstYear, lastYear] = [yearOf(room.fromWallMs - DAY_MS), yearOf(room.toWallMs + DAY_MS)];
  const isOtherYear = (text: string): boolean =>
    /^20\d\d ?$/.test(text) && (Number(text) < firstYear || Number(text) > lastYear);
  return wordsOf(rest.replace(PERIOD, (period) => (isOtherYear(period) ? period : '')));
}

function yearOf(wallMs: number): number {
  return new Date(wallMs).getUTCFullYear();
}

function joined(parts: RecordedRoom[], notes: Notes): RecordedRoom {
  const first = parts[0] as RecordedRoom;
  if (parts.length === 1) return first;
  const sources = [...new Set(parts.flatMap((part) => part.sources))];
  notes.add(`Joined the readings of ${quote(first.name)} from ${quoteAll(sources)}.`);
  const lostRows = parts.reduce((sum, part) => sum + part.lostRows, 0);
  return { ...first, ...concatenated(first.name, parts), ...spanOf(parts), sources, lostRows };
}
