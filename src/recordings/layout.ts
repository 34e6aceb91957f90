import type { CsvRow } from './csv-file.ts';
import type { RowTime } from './time-reader.ts';
import type { Series } from './track.ts';

/** One way of arranging readings in a table. It gathers the rows into series. */
export interface TableLayout {
  add(row: CsvRow, time: RowTime): void;
  /** Returns the series with any CO2, most readings first, their rows in the file's order. */
  finish(): Series[];
}

/** Different ids can read alike once joined, as "a b" and "c" do with "a" and "b c". */
export function unusedName(name: string, taken: Set<string>): string {
  let unused = name;
  for (let number = 2; taken.has(unused); number++) unused = `${name} (${number})`;
  taken.add(unused);
  return unused;
}
