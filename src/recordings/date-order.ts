import { InputError } from '../common/errors.ts';
import { DAY_MS } from '../time/clock.ts';
import { wordsOf } from './names.ts';
import { type Notes, quote } from './notes.ts';
import { DATE_ORDERS, type DateOrder, parseDate, splitStamp } from './stamps.ts';
import { type CsvTable, namesOf, type TableColumn } from './table.ts';

export const ORDER_NAMES = { dmy: 'day first', mdy: 'month first', ymd: 'year first' };

/** French and German headers have their own letters, and "jj" is a day in one and a year in the other. */
const IN_A_HEADER = {
  ymd: /\b(yy|aa|jj) mm (dd|tt)\b|\baa mm jj\b/,
  dmy: /\b(dd|jj|tt) mm\b/,
  mdy: /\bmm (dd|jj|tt)\b/,
};

/** Files with the same header come from one kind of logger, which keeps its way of writing dates. */
export interface DateHabit {
  header: string;
  order: DateOrder;
}

/** Other files of a survey may settle what this one cannot. */
export class DateOrderInDoubt extends InputError {
  constructor(
    message: string,
    readonly header: string,
    readonly orders: DateOrder[],
  ) {
    super(message);
  }
}

export function orderAdvice(orders: readonly DateOrder[]): string {
  return `Add ${orders.map((order) => `--date-order ${order}`).join(' or ')}.`;
}

/** Reads on until the dates leave one order, which in most files the first one does. */
export async function findDateOrder(
  table: CsvTable,
  column: TableColumn,
  notes: Notes,
): Promise<{ order: DateOrder; habit?: DateHabit }> {
  // HOBO's names hold the logger's serial number.
  const header = namesOf(table.columns).join('\n').replace(/\d+/g, '');
  const settle = (order: DateOrder, reason: string): { order: DateOrder; habit: DateHabit } => {
    notes.add(`Read dates ${ORDER_NAMES[order]}${order === 'ymd' ? '' : ' and year last'}, ${reason}.`);
    return { order, habit: { header, order } };
  };
  const stated = (['ymd', 'dmy', 'mdy'] as const).find((order) =>
    IN_A_HEADER[order].test(wordsOf(column.label)),
  );
  let orders: DateOrder[] = [...DATE_ORDERS];
  let before: { day: string; days: Record<DateOrder, number> } | undefined;
  let doubt: { line: number; day: string } | undefined;
  for await (const rows of table.batches()) {
    for (const { line, cells } of rows) {
      const { day } = splitStamp(cells[column.index] ?? '');
      if (typeof day !== 'string' || day === before?.day) continue;
      const days = parseDate(day);
      const fitting = orders.filter((order) => !Number.isNaN(days[order]));
      if (fitting.length === 0) continue;
      orders = withoutYearLeaps(fitting, days, before?.days);
      if (orders.length === 1)
        return settle(orders[0] as DateOrder, `as ${quote(day)} on line ${line} shows`);
      // Some apps state one order and write another, so the header counts at once only if the next day bears it out.
      if (
        stated &&
        before &&
        orders.includes(stated) &&
        Math.abs(days[stated] - before.days[stated]) === DAY_MS
      )
        return settle(stated, 'as the header says');
      if (new Set(orders.map((order) => days[order])).size > 1) doubt ??= { line, day };
      before = { day, days };
    }
  }
  // A date such as 03/03/2024 reads alike in each order, and so shows none.
  if (!doubt) return { order: orders[0] as DateOrder };
  if (stated && orders.includes(stated)) return settle(stated, 'as the header says');
  if (/\d\.\d/.test(doubt.day) && !orders.includes('ymd'))
    return settle('dmy', 'as is usual with dots; --date-order changes that');
  const choices = orders.map((order) => ORDER_NAMES[order]).join(' or ');
  throw new DateOrderInDoubt(
    `Line ${doubt.line}: ${quote(doubt.day)} could be ${choices}, and no other date settles it. ${orderAdvice(orders)}`,
    header,
    orders,
  );
}

/** No logger waits a year between rows. So one midnight shows at which end of a date the year stands. */
function withoutYearLeaps(
  orders: DateOrder[],
  days: Record<DateOrder, number>,
  before: Record<DateOrder, number> | undefined,
): DateOrder[] {
  if (!before) return orders;
  const stepDays = (order: DateOrder): number => Math.abs(days[order] - before[order]) / DAY_MS;
  const steady = orders.filter((order) => stepDays(order) < 300);
  return steady.some((order) => stepDays(order) <= 7) ? steady : orders;
}
