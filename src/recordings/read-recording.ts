import { basename } from 'node:path';
import { InputError } from '../common/errors.ts';
import { chooseLayout } from './choose-layout.ts';
import type { DateHabit } from './date-order.ts';
import { gatherRows } from './gather-rows.ts';
import { checkRoomCount } from './limits.ts';
import { Notes, quote, rowCount } from './notes.ts';
import { combineRooms, type RecordedRoom, roomsOf } from './rooms.ts';
import { NoRecording, type Sheet, sheetsIn } from './sheet.ts';
import { splitStamp } from './stamps.ts';
import { openTable } from './table.ts';
import { openTimes, type TimeOptions } from './time-reader.ts';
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
  series: RecordedRoom[];
  /** Sentences on each choice made and on the rows dropped. */
  notes: string[];
  /** This is absent unless the dates themselves, or their header, showed their order. */
  dateHabit?: DateHabit | undefined;
}

/** A sheet with fewer different times of day than this may be a summary. */
const MIN_CLOCKS = 10;

/** Reads a CO2 logger's file. Doubt about its times or its CO2 is an `InputError`; other choices are noted. */
export async function readRecording(path: string, options: RecordingOptions): Promise<Recording> {
  try {
    const notes = new Notes();
    const sheets = await readSheets(path, options, notes);
    const holders = sheets.map(({ name, series }) => ({ name, rooms: series }));
    const { series, dateHabit } = sheets[0] as Recording;
    const all =
      sheets.length > 1
        ? combineRooms(holders, notes).sort((a, b) => b.timesMs.length - a.timesMs.length)
        : series;
    return {
      series: all,
      notes: [...new Set(sheets.flatMap((one) => one.notes)), ...notes.all()],
      dateHabit,
    };
  } catch (error) {
    if (error instanceof InputError) error.message = `${path}: ${error.message}`;
    throw error;
  }
}

/** Gives one sheet at least. A workbook's summaries and details are left out, if another sheet has readings. */
async function readSheets(
  path: string,
  options: RecordingOptions,
  notes: Notes,
): Promise<(Recording & { name: string })[]> {
  const read: (Recording & { name: string })[] = [];
  const faults: InputError[] = [];
  let roomCount = 0;
  for await (const sheet of sheetsIn(path, notes)) {
    try {
      read.push({ name: sheet.name, ...(await readSheet(sheet, basename(path), options)) });
    } catch (error) {
      if (!(error instanceof InputError && sheet.name)) throw error;
      error.message = `Sheet ${quote(sheet.name)}: ${error.message}`;
      if (!(error instanceof NoRecording || hasFewTimes(sheet))) throw error;
      faults.push(error);
      continue;
    }
    roomCount += read.at(-1)?.series.length ?? 0;
    checkRoomCount(roomCount);
  }
  if (read.length === 0)
    throw (
      faults.find((one) => !(one instanceof NoRecording)) ??
      faults[0] ??
      new NoRecording('The workbook has no sheet.')
    );
  for (const { message } of faults) notes.add(`Left out a sheet. ${message}`);
  const summaries = read.filter(({ series }) => series.every(({ timesMs }) => timesMs.length === 1));
  if (summaries.length === read.length) return read;
  for (const { name } of summaries)
    notes.add(`Left out the sheet ${quote(name)}, with one row for each room.`);
  return read.filter((one) => !summaries.includes(one));
}

function hasFewTimes({ heads }: Sheet): boolean {
  const cells = heads.flatMap(({ rows }) => rows.flatMap((row) => row.cells));
  return new Set(cells.map((cell) => splitStamp(cell).clockMs)).size < MIN_CLOCKS;
}

async function readSheet(sheet: Sheet, source: string, options: RecordingOptions): Promise<Recording> {
  const notes = new Notes();
  const table = openTable(sheet, notes);
  const times = await openTimes(table, options, notes);
  const layout = await chooseLayout(table, options.co2Column, times, notes);
  const keptRows = await gatherRows(table, times, layout, notes, (line) =>
    options.onProgress?.(Math.min(1, line / sheet.lineCount)),
  );
  const series = layout.finish();
  if (series.length === 0)
    throw new InputError(['The file holds no CO2 readings.', ...notes.events()].join(' '));
  putInOrder(series, notes);
  if (series.some(({ name }) => name.includes('\uFFFD')))
    notes.add('Some letters in names were lost, which can merge two rooms. Save the file as CSV (UTF-8).');
  return {
    series: roomsOf(series, source, notes.lostAmong(keptRows)),
    notes: notes.all(),
    dateHabit: times.habit,
  };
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
