import { InputError } from '../common/errors.ts';
import { columnLayout } from './column-layout.ts';
import { entityLayout } from './entity-layout.ts';
import type { TableLayout } from './layout.ts';
import { Notes, rowCount } from './notes.ts';
import { type CsvTable, namesOf, openTable } from './table.ts';
import { openTimeReader, type TimeOptions, type TimeReader } from './time-reader.ts';
import { countRepeatedReadings, countSteps, type Series, sortByTime } from './track.ts';

export type { Series };

export interface RecordingOptions extends TimeOptions {
  /** This is a column's name or number, several with commas between, or a Home Assistant entity's id. */
  co2Column?: string | undefined;
}

export interface Recording {
  /** There is one series for each room or sensor with any CO2, most readings first. The list is never empty. */
  series: Series[];
  /** Sentences on each choice made and on the rows dropped. */
  notes: string[];
}

/** Reads a CO2 logger's file. Doubt about its times or its CO2 is an `InputError`; other choices are noted. */
export async function readRecording(path: string, options: RecordingOptions): Promise<Recording> {
  try {
    const notes = new Notes();
    const table = await openTable(path, notes);
    const layout =
      entityLayout(table, options.co2Column, notes) ?? columnLayout(table, options.co2Column, notes);
    await gatherRows(table, await openTimeReader(table, options, notes), layout, notes);
    const series = layout.finish();
    if (series.length === 0)
      throw new InputError(['The file holds no CO2 readings.', ...notes.events()].join(' '));
    putInOrder(series, notes);
    if (series.some(({ name }) => name.includes('\uFFFD')))
      notes.add('Some letters in names were lost, which can merge two rooms. Save the file as CSV (UTF-8).');
    return { series, notes: notes.all() };
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${path}: ${error.message}`) : error;
  }
}

async function gatherRows(
  table: CsvTable,
  readTime: TimeReader,
  layout: TableLayout,
  notes: Notes,
): Promise<void> {
  let kept = 0;
  let dropped = 0;
  for await (const rows of table.batches()) {
    for (const row of rows) {
      const { line, cells } = row;
      if (!cells.some(Boolean)) continue;
      // An unquoted 1,459 or 21,5 moves every later cell into the wrong column.
      const overflows = table.delimiter === ',' && cells.findLastIndex(Boolean) >= table.columns.length;
      const time = overflows ? undefined : readTime(row);
      if (time) {
        layout.add(row, time);
        kept++;
      } else {
        checkColumnsStay(table, cells, line);
        const fault = overflows ? 'more cells than the header has names' : 'no readable date and time';
        notes.count(`Dropped a row with ${fault}`, line, cells.join(table.delimiter));
        dropped++;
      }
    }
  }
  if (dropped > kept) throw new InputError(['Most rows cannot be read.', ...notes.events()].join(' '));
}

/** Exports pasted together repeat the header, which is harmless unless its names have moved. */
function checkColumnsStay({ columns, headerLine }: CsvTable, cells: string[], line: number): void {
  const names = namesOf(columns);
  const filled = cells.filter(Boolean);
  const known = new Set(names);
  if (filled.filter((cell) => known.has(cell)).length < 2) return;
  if (filled.every((cell, at) => cell === names[at])) return;
  throw new InputError(
    `Line ${line} is a header unlike the one on line ${headerLine}. Split the file there.`,
  );
}

function putInOrder(series: Series[], notes: Notes): void {
  const unordered = series.filter(({ timesMs }) => countSteps(timesMs, -1) > 0);
  for (const one of unordered) sortByTime(one);
  if (unordered.length > 0) notes.add('Sorted the rows, which were not oldest first.');
  const repeated = series.reduce((sum, one) => sum + countRepeatedReadings(one), 0);
  if (repeated > 0) notes.add(`Kept ${rowCount(repeated)} with the same time as the reading before.`);
}
