import { InputError } from '../common/errors.ts';
import { chooseLayout } from './choose-layout.ts';
import { type TableLayout, unusedName } from './layout.ts';
import { Notes, quote, rowCount } from './notes.ts';
import { NoRecording, type Sheet, sheetsIn } from './sheet.ts';
import type { DateOrder } from './stamps.ts';
import { type CsvTable, namesOf, openTable } from './table.ts';
import { openTimes, type TimeOptions, type TimeReader } from './time-reader.ts';
import { countRepeatedReadings, countSteps, type Series, sortByTime } from './track.ts';

export type { Series };

export interface RecordingOptions extends TimeOptions {
  /** This is a column's name or number, several with commas between, or the name of one series in a long table. */
  co2Column?: string | undefined;
  /** Hears what share of the file has been read. */
  onProgress?: ((share: number) => void) | undefined;
}

export interface Recording {
  /** There is one series for each room or sensor with any CO2, most readings first. The list is never empty. */
  series: Series[];
  /** Sentences on each choice made and on the rows dropped. */
  notes: string[];
  /** This is absent if the dates needed none. */
  dateOrder?: DateOrder | undefined;
}

/** Reads a CO2 logger's file. Doubt about its times or its CO2 is an `InputError`; other choices are noted. */
export async function readRecording(path: string, options: RecordingOptions): Promise<Recording> {
  try {
    const read = new Map<string, Recording>();
    const passedOver = new Map<string, NoRecording>();
    for await (const sheet of sheetsIn(path)) {
      try {
        read.set(sheet.name, await readSheet(sheet, options));
      } catch (error) {
        if (error instanceof InputError && sheet.name)
          error.message = `Sheet ${quote(sheet.name)}: ${error.message}`;
        if (!(error instanceof NoRecording)) throw error;
        passedOver.set(sheet.name, error);
      }
    }
    if (read.size === 0) throw [...passedOver.values()][0] ?? new NoRecording('The workbook has no sheet.');
    const recording = read.size > 1 ? roomsOfSheets(read) : ([...read.values()][0] as Recording);
    for (const { message } of passedOver.values()) recording.notes.push(`Left out a sheet. ${message}`);
    return recording;
  } catch (error) {
    if (error instanceof InputError) error.message = `${path}: ${error.message}`;
    throw error;
  }
}

/** Names a logger's series after the file or sheet that holds it. */
export function nameWithin(holder: string, { name }: Series, all: Series[]): string {
  return all.length > 1 ? `${holder} ${name}` : holder;
}

/** Among several sheets, one that names no room gives its own name. */
function roomsOfSheets(sheets: Map<string, Recording>): Recording {
  const taken = new Set<string>();
  const series = [...sheets].flatMap(([sheet, recording]) =>
    recording.series.map((one) => ({
      ...one,
      name: unusedName(one.isRoom ? one.name : nameWithin(sheet, one, recording.series), taken),
      isRoom: true,
    })),
  );
  const notes = [...new Set([...sheets.values()].flatMap((recording) => recording.notes))];
  return { series: series.sort((a, b) => b.timesMs.length - a.timesMs.length), notes };
}

async function readSheet(sheet: Sheet, options: RecordingOptions): Promise<Recording> {
  const notes = new Notes();
  const table = openTable(sheet, notes);
  const times = await openTimes(table, options, notes);
  // A first pass through the rows must not count what the second one will.
  const layout = await chooseLayout(table, options.co2Column, times.reader(new Notes()), notes);
  await gatherRows(table, times.reader(notes), layout, notes, (line) =>
    options.onProgress?.(Math.min(1, line / sheet.lineCount)),
  );
  const series = layout.finish();
  if (series.length === 0)
    throw new InputError(['The file holds no CO2 readings.', ...notes.events()].join(' '));
  putInOrder(series, notes);
  if (series.some(({ name }) => name.includes('\uFFFD')))
    notes.add('Some letters in names were lost, which can merge two rooms. Save the file as CSV (UTF-8).');
  return { series, notes: notes.all(), dateOrder: times.order };
}

async function gatherRows(
  table: CsvTable,
  readTime: TimeReader,
  layout: TableLayout,
  notes: Notes,
  onLine: (line: number) => void,
): Promise<void> {
  let kept = 0;
  let dropped = 0;
  for await (const rows of table.batches()) {
    if (rows[0]) onLine(rows[0].line);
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
  if (repeated > 0)
    notes.add(
      `Kept ${rowCount(repeated)} with the same time as the reading before. A report counts the highest.`,
    );
}
