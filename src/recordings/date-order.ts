import { InputError } from '../common/errors.ts';
import { cached } from './cached.ts';
import { wordsOf } from './names.ts';
import { type Notes, quote } from './notes.ts';
import { type DateOrder, parseDate, splitStamp } from './stamps.ts';
import type { CsvTable, TableColumn } from './table.ts';

export const ORDER_NAMES = { dmy: 'day first', mdy: 'month first' };
export const ORDER_ADVICE = 'Add --date-order dmy or --date-order mdy.';

/** Reads on until a date settles the order, which in most files the first one does. */
export async function findDateOrder(table: CsvTable, column: TableColumn, notes: Notes): Promise<DateOrder> {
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
