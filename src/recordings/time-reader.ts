import { Info, type Zone } from 'luxon';
import { InputError } from '../common/errors.ts';
import { cached } from './cached.ts';
import type { CsvRow } from './csv-file.ts';
import { offsetsIn } from './local-time.ts';
import { wordsOf } from './names.ts';
import { type Notes, quote } from './notes.ts';
import { type DateOrder, hasYearLast, parseDate, splitStamp } from './stamps.ts';
import type { CsvTable, TableColumn } from './table.ts';
import { findTimeColumns } from './time-columns.ts';

const ORDER_NAMES = { dmy: 'day first', mdy: 'month first' };
const ORDER_ADVICE = 'Add --date-order dmy or --date-order mdy.';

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

export async function openTimeReader(
  table: CsvTable,
  options: TimeOptions,
  notes: Notes,
): Promise<TimeReader> {
  const givenZone = zoneNamed(options.timezone);
  const { date, clock, zone: statedZone } = findTimeColumns(table, notes);
  const zone = statedZone ?? givenZone;
  const zoneNote = `Read times with no offset in ${zone.name}, ${statedZone ? 'as the header says' : 'which --timezone sets'}.`;
  const needsOrder = date.sample.some(hasYearLast);
  const order = options.dateOrder ?? (needsOrder ? await findDateOrder(table, date, notes) : undefined);
  const parseDay = cached(parseDate);
  const offsetsAt = offsetsIn(zone);

  function midnightMs(day: string, line: number): number {
    const days = parseDay(day);
    if (!order) {
      if (Object.is(days.dmy, days.mdy)) return days.dmy;
      throw new InputError(`Line ${line}: the dates change form at ${quote(day)}. ${ORDER_ADVICE}`);
    }
    if (!Number.isNaN(days[order]) || Number.isNaN(days.dmy || days.mdy)) return days[order];
    const advice = options.dateOrder ? 'Check --date-order.' : 'Earlier dates are, so correct the file.';
    throw new InputError(`Line ${line}: ${quote(day)} cannot be ${ORDER_NAMES[order]}. ${advice}`);
  }

  function read({ line, cells }: CsvRow): RowTime | undefined {
    const dateCell = cells[date.index] ?? '';
    const clockCell = clock ? (cells[clock.index] ?? '') : dateCell;
    const stamp = splitStamp(dateCell);
    // Some programs leave out the time of day at midnight.
    const { clockMs = clock ? Number.NaN : 0, offsetMs } = clock ? splitStamp(clockCell) : stamp;
    const { day = Number.NaN } = stamp;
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

  return read;
}

function zoneNamed(name: string): Zone {
  const zone = Info.normalizeZone(name);
  if (zone.isValid) return zone;
  throw new InputError(
    `${quote(name)} is not a time zone. Give --timezone one such as Europe/Paris or UTC+1.`,
  );
}

/** Reads on until a date settles the order, which in most files the first one does. */
async function findDateOrder(table: CsvTable, column: TableColumn, notes: Notes): Promise<DateOrder> {
  const parseDay = cached(parseDate);
  const settle = (order: DateOrder, reason: string): DateOrder => {
    notes.add(`Read dates ${ORDER_NAMES[order]} and year last, ${reason}.`);
    return order;
  };
  let ambiguous: { line: number; day: string } | undefined;
  for await (const rows of table.batches()) {
    for (const { line, cells } of rows) {
      const { day } = splitStamp(cells[column.index] ?? '');
      if (typeof day !== 'string') continue;
      const { dmy, mdy } = parseDay(day);
      if (Number.isNaN(dmy) !== Number.isNaN(mdy)) {
        return settle(Number.isNaN(mdy) ? 'dmy' : 'mdy', `as ${quote(day)} on line ${line} shows`);
      }
      if (!Object.is(dmy, mdy)) ambiguous ??= { line, day };
    }
  }
  if (!ambiguous) return 'dmy';
  const label = wordsOf(column.label);
  if (/\b(dd|jj|tt) mm\b/.test(label)) return settle('dmy', 'as the header says');
  if (/\bmm (dd|jj|tt)\b/.test(label)) return settle('mdy', 'as the header says');
  if (/\d\.\d/.test(ambiguous.day)) return settle('dmy', 'as is usual with dots; --date-order changes that');
  throw new InputError(
    `Line ${ambiguous.line}: ${quote(ambiguous.day)} could be day first or month first, and no other date settles it. ${ORDER_ADVICE}`,
  );
}
