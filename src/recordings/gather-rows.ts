import { InputError } from '../common/errors.ts';
import type { CsvRow } from './csv-file.ts';
import type { TableLayout } from './layout.ts';
import { type Notes, quote } from './notes.ts';
import { type CsvTable, namesOf, titleOf } from './table.ts';
import type { Times } from './time-reader.ts';

/** A database's annotations and the time of an export may differ between the parts of one recording. */
const HARMLESS_TITLE = /^#(group|datatype|default)|\d:\d\d|\d[-./]\d\d?[-./]\d/;
/** To lose such rows is to lose just the readings from 1000 ppm up. */
const SPLIT_THOUSANDS = /(^|,)[1-9],\d{3}\b/;

/** Hands each readable row to the layout. Returns how many there were. */
export async function gatherRows(
  table: CsvTable,
  times: Times,
  layout: TableLayout,
  notes: Notes,
  onLine: (line: number) => void,
): Promise<number> {
  const { columns, delimiter } = table;
  const readTime = times.reader(notes);
  const checkHeader = headerChecker(table, times);
  let [kept, dropped] = [0, 0];
  for await (const rows of table.batches()) {
    if (rows[0]) onLine(rows[0].line);
    for (const row of rows) {
      const { line, cells } = row;
      // An unquoted 1,459 or 21,5 moves every later cell into the wrong column.
      const overflows =
        delimiter === ',' && cells.length > columns.length && cells.findLastIndex(Boolean) >= columns.length;
      const time = overflows ? undefined : readTime(row);
      if (time) {
        layout.add(row, time);
        kept++;
      } else if (cells.some(Boolean)) {
        checkHeader(row, kept);
        const fault = overflows ? 'more cells than the header has names' : 'no readable date and time';
        notes.count(`Dropped a row with ${fault}`, line, cells.join(delimiter));
        dropped++;
        if (/^\d/.test(cells[times.column.index] ?? ''))
          notes.lose(overflows && SPLIT_THOUSANDS.test(cells.join()));
      }
    }
  }
  if (dropped > kept) throw new InputError(['Most rows cannot be read.', ...notes.events()].join(' '));
  return kept;
}

/**
 * Exports pasted together repeat the header. That is harmless, unless its names or the titles over it have
 * changed, since the rows below may then be another room's. The check hears each dropped row.
 */
function headerChecker(table: CsvTable, times: Times): (row: CsvRow, keptCount: number) => void {
  const { columns, headerLine, titles } = table;
  const names = namesOf(columns);
  const known = new Set(names);
  let above: { row: CsvRow; keptCount: number }[] = [];
  return (row, keptCount) => {
    const filled = row.cells.filter(Boolean);
    const knownCount = filled.filter((cell) => known.has(cell)).length;
    if (knownCount < (row.cells[times.column.index] === times.column.name ? 1 : 2)) {
      if (titles.length > 0) above = [...above, { row, keptCount }].slice(-titles.length);
      return;
    }
    if (filled.some((cell, at) => cell !== names[at])) {
      throw new InputError(
        `Line ${row.line} is a header unlike the one on line ${headerLine}. Split the file there.`,
      );
    }
    for (const one of above.splice(0)) {
      const title = titleOf(one.row);
      if (one.keptCount < keptCount || titles.includes(title) || HARMLESS_TITLE.test(title)) continue;
      throw new InputError(
        `Line ${one.row.line} starts another table, titled ${quote(title)}. Split the file there.`,
      );
    }
  };
}
