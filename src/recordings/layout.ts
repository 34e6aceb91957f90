import { InputError } from '../common/errors.ts';
import type { CsvRow } from './csv-file.ts';
import { LIMITS } from './limits.ts';
import { quoteAll } from './notes.ts';
import type { RowTime } from './time-reader.ts';
import type { Series } from './track.ts';

/** One way of arranging readings in a table. It gathers the rows into series. */
export interface TableLayout {
  add(row: CsvRow, time: RowTime): void;
  /** Returns the series with any CO2, most readings first, their rows in the file's order. */
  finish(): Series[];
}

export function checkSeriesCount(count: number, line: number, columnNames: readonly string[]): void {
  if (count <= LIMITS.series) return;
  throw new InputError(
    `Line ${line}: the rooms or sensors in ${quoteAll(columnNames)} are over the limit of ${LIMITS.series}. Export fewer.`,
  );
}

/** A column for each room multiplies what a line holds. */
export function checkValueCount(count: number, line: number): void {
  if (count <= LIMITS.lines) return;
  throw new InputError(
    `Line ${line}: the readings are over the limit of ${LIMITS.lines / 1e6} million. Export a shorter period, or choose rooms with --co2-column.`,
  );
}

/** Different ids can read alike once joined, as "a b" and "c" do with "a" and "b c". */
export function unusedName(name: string, taken: Set<string>): string {
  let unused = name;
  for (let number = 2; taken.has(unused); number++) unused = `${name} (${number})`;
  taken.add(unused);
  return unused;
}
