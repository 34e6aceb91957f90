import { Info, type Zone } from 'luxon';
import { InputError } from '../common/errors.ts';
import { cached } from './cached.ts';
import type { CsvRow } from './csv-file.ts';
import { type DateHabit, findDateOrder, ORDER_NAMES, orderAdvice } from './date-order.ts';
import { offsetsIn } from './local-time.ts';
import { type Notes, quote } from './notes.ts';
import { DATE_ORDERS, type DateOrder, needsOrder, parseDate, splitStamp } from './stamps.ts';
import type { CsvTable, TableColumn } from './table.ts';
import { findTimeColumns, offsetMsIn } from './time-columns.ts';

export interface TimeOptions {
  /** This is the zone of times that state none. */
  timezone: string;
  dateOrder?: DateOrder | undefined;
}

export interface RowTime {
  timeMs: number;
  /** This is in an hour that the clocks repeat, how much later the second pass is. Otherwise 0. */
  repeatMs: number;
}

/** Gives nothing for a row without a readable time. */
export type TimeReader = (row: CsvRow) => RowTime | undefined;

export interface Times {
  /** This holds the dates. */
  column: TableColumn;
  habit: DateHabit | undefined;
  /** Makes a reader for one pass through the rows. */
  reader(notes: Notes): TimeReader;
}

export async function openTimes(table: CsvTable, options: TimeOptions, choices: Notes): Promise<Times> {
  const givenZone = zoneNamed(options.timezone);
  const { date, clock, half, offset, zone: statedZone } = findTimeColumns(table, choices);
  const zone = statedZone ?? givenZone;
  const zoneNote = `Read times with no offset in ${zone.name}, ${statedZone ? 'as the file says' : 'which --timezone sets'}.`;
  const isInDoubt = !options.dateOrder && date.sample.some(needsOrder);
  const { order = options.dateOrder, habit } = isInDoubt ? await findDateOrder(table, date, choices) : {};
  const parseDay = cached(parseDate);
  const offsetsAt = offsetsIn(zone.name);

  function midnightMs(day: string, line: number): number {
    const days = parseDay(day);
    if (!order) {
      if (Object.is(days.dmy, days.mdy) && Object.is(days.dmy, days.ymd)) return days.dmy;
      throw new InputError(
        `Line ${line}: the dates change form at ${quote(day)}. ${orderAdvice(DATE_ORDERS)}`,
      );
    }
    if (!Number.isNaN(days[order]) || Number.isNaN(days.dmy || days.mdy || days.ymd)) return days[order];
    const advice = options.dateOrder ? 'Check --date-order.' : 'Earlier dates are, so correct the file.';
    throw new InputError(`Line ${line}: ${quote(day)} cannot be ${ORDER_NAMES[order]}. ${advice}`);
  }

  function read({ line, cells }: CsvRow, notes: Notes): RowTime | undefined {
    const dateCell = cells[date.index] ?? '';
    const clockCell = `${cells[(clock ?? date).index] ?? ''}${half ? ` ${cells[half.index]}` : ''}`;
    const stamp = splitStamp(clockCell);
    // Some programs leave out the time of day at midnight.
    const { clockMs = clock ? Number.NaN : 0, offsetMs = offset && offsetMsIn(cells[offset.index] ?? '') } =
      stamp;
    const { day = Number.NaN } = clock ? splitStamp(dateCell) : stamp;
    const wallMs = (typeof day === 'string' ? midnightMs(day, line) : day) + clockMs;
    if (Number.isNaN(wallMs)) return undefined;
    if (!clock && stamp.clockMs === undefined) notes.count('Took a date alone for midnight', line, dateCell);
    if (offsetMs !== undefined) return { timeMs: wallMs - offsetMs, repeatMs: 0 };

    const [firstMs, secondMs] = offsetsAt(wallMs);
    if (firstMs === undefined) {
      throw new InputError(
        `Line ${line}: the clocks in ${zone.name} skipped ${quote(clockCell)}. If the logger ignores summer time, give its fixed offset, such as --timezone UTC+1.`,
      );
    }
    notes.add(zoneNote);
    if (secondMs !== undefined) {
      notes.count(
        'Placed a time in the hour that the clocks repeat by the order of the rows',
        line,
        clockCell,
      );
    }
    return { timeMs: wallMs - firstMs, repeatMs: firstMs - (secondMs ?? firstMs) };
  }

  return { column: date, habit, reader: (notes) => (row) => read(row, notes) };
}

function zoneNamed(name: string): Zone {
  const zone = Info.normalizeZone(name);
  if (zone.isValid) return zone;
  throw new InputError(
    `${quote(name)} is not a time zone. Give --timezone one such as Europe/Paris or UTC+1.`,
  );
}
