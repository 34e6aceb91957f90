import { InputError } from '../common/errors.ts';
import type { CsvRow } from './csv-file.ts';
import { LIMITS } from './limits.ts';
import { namesCo2, namesTime, namesUnit } from './names.ts';
import { type Notes, quote, rowCount } from './notes.ts';
import { NoRecording, type Sheet } from './sheet.ts';
import { kindOfStamp } from './stamps.ts';

export interface TableColumn {
  index: number;
  name: string;
  /** This is the name and, from a row or a column of units, its unit. */
  label: string;
  /** Holds the column's first cells that are not empty. */
  sample: string[];
}

export interface CsvTable {
  delimiter: string;
  headerLine: number;
  /** These are the rows above the header. */
  titles: string[];
  columns: TableColumn[];
  /** Reads the rows afresh from the first one of data. */
  batches(): AsyncIterable<CsvRow[]>;
}

interface Candidate {
  delimiter: string;
  above: CsvRow[];
  header: CsvRow;
  below: CsvRow[];
  score: number;
}

const MAX_TITLE_ROWS = 100;

/** Finds the delimiter, the header and the first row of data. */
export function openTable(sheet: Sheet, notes: Notes): CsvTable {
  const { delimiter, above, header, below } = findHeader(sheet);
  if (header.cells.length > LIMITS.columns) {
    throw new InputError(`Line ${header.line} is over the limit of ${LIMITS.columns} columns.`);
  }
  const units = below[0]?.cells.some((cell) => /^\d/.test(cell)) ? undefined : below[0];
  const sample = units ? below.slice(1) : below;
  if (above.length > 0)
    notes.add(`Skipped ${rowCount(above.length)} above the header on line ${header.line}.`);
  if (units) notes.add(`Took line ${units.line} for a row of units: ${quote(units.cells.join(delimiter))}.`);

  if (sample.length === 0) throw new InputError(`No readable row follows the header on line ${header.line}.`);

  const padding = startsWithRowNames(header, sample) ? [''] : [];
  if (padding.length > 0)
    notes.add('Took the first cell of each row for its number, as the header is one name short.');
  const unitCells = [...padding, ...(units?.cells ?? [])];
  const columns = [...padding, ...namesIn(header, above.at(-1))].map((name, index) => ({
    index,
    name,
    label: `${name} ${unitCells[index] ?? ''}`,
    sample: sample.flatMap(({ cells }) => cells[index] || []),
  }));
  addUnitsBeside(columns);
  const fromLine = (units ?? header).line + 1;
  return {
    delimiter,
    headerLine: header.line,
    titles: above.map(titleOf),
    columns,
    batches: () => sheet.rowsFrom(fromLine, delimiter),
  };
}

export function titleOf({ cells }: CsvRow): string {
  return cells.filter(Boolean).join(' ');
}

/** Where a header repeats "CO2", the row above may name each room, over all its columns or over the first. */
function namesIn({ cells }: CsvRow, above: CsvRow | undefined): string[] {
  if (!above || cells.filter(namesCo2).length < 2 || above.cells.filter(Boolean).length < 2) return cells;
  if (new Set(cells.filter(namesCo2)).size > 1) return cells;
  let room = '';
  return cells.map((name, at) => {
    room = above.cells[at] || room;
    return namesTime(name) ? name : `${room} ${name}`.trim();
  });
}

/** Some meters number their channels, and follow each with a column for its unit. A long table has only one. */
function addUnitsBeside(columns: TableColumn[]): void {
  const units = columns.filter(({ name, sample }) => namesUnit(name) && new Set(sample).size === 1);
  for (const { index, sample } of units.length > 1 ? units : []) {
    const measured = columns[index - 1];
    if (measured) measured.label += sample[0];
  }
}

function findHeader({ heads: guesses }: Sheet): Candidate {
  const [best] = guesses
    .flatMap(({ delimiter, rows }) => candidatesIn(rows, delimiter))
    .sort((a, b) => b.score - a.score || widthOf(b.header) - widthOf(a.header));
  const firstCells = guesses.flatMap(({ rows }) => rows[0]?.cells ?? []);
  if (firstCells.length === 0) throw new NoRecording('The file is empty.');
  if (firstCells.some((cell) => /[^\P{Cc}\s]/u.test(cell))) {
    throw new InputError(
      'This is not a text file. Unpack an archive, and save a spreadsheet as .xlsx or CSV (UTF-8).',
    );
  }
  if (best) return best;
  throw new NoRecording(
    `No header was found in the first ${MAX_TITLE_ROWS} rows. One must name the time and CO2 columns, with commas, semicolons, tabs or bars between them.`,
  );
}

/** Titles mention CO2 and dates too, so each row is scored on how much of a header it is. */
function candidatesIn(rows: CsvRow[], delimiter: string): Candidate[] {
  return rows.slice(0, MAX_TITLE_ROWS).flatMap((header, at) => {
    const { cells } = header;
    if (widthOf(header) < 2 || holdsTime(header)) return [];
    const namesKnown = Number(cells.some(namesCo2)) + Number(cells.some(namesTime));
    const score = 2 * namesKnown + Number(holdsTime(rows[at + 1]));
    if (score === 0) return [];
    return { delimiter, above: rows.slice(0, at), header, below: rows.slice(at + 1), score };
  });
}

function holdsTime(row: CsvRow | undefined): boolean {
  return row?.cells.some(kindOfStamp) ?? false;
}

function widthOf(row: CsvRow): number {
  return row.cells.findLastIndex(Boolean) + 1;
}

/** R's `write.table` numbers the rows and leaves that column out of the header. */
function startsWithRowNames(header: CsvRow, sample: CsvRow[]): boolean {
  const timeIndex = header.cells.findIndex(namesTime);
  const shifted = sample.filter(
    ({ cells }, at) =>
      cells.length > widthOf(header) &&
      Number(cells[0]) > Number(sample[at - 1]?.cells[0] ?? 0) &&
      !kindOfStamp(cells[timeIndex] ?? '') &&
      kindOfStamp(cells[timeIndex + 1] ?? ''),
  );
  return timeIndex >= 0 && shifted.length > sample.length * 0.6;
}

export function namesOf(columns: TableColumn[]): string[] {
  return columns.map(({ name }) => name).filter(Boolean);
}
