import { InputError } from '../common/errors.ts';
import { type CsvRow, parseHead, streamRows } from './csv-file.ts';
import { readHead } from './file-head.ts';
import type { Notes } from './notes.ts';

/** The file or sheet holds something else, so it can be passed over among others. */
export class NoRecording extends InputError {}

/** The rows of a text file, or of one sheet in a workbook. */
export interface Sheet {
  /** This is empty for a text file. */
  name: string;
  /** This serves only to show progress, and may be an estimate. */
  lineCount: number;
  /** Holds the first rows, as each possible delimiter would cut them. */
  heads: { delimiter: string; rows: CsvRow[] }[];
  rowsFrom(line: number, delimiter: string): AsyncIterable<CsvRow[]>;
}

const DELIMITERS = [',', ';', '\t', '|'];
const ZIP_MARK = 'PK\x03\x04';

/** A file's contents say what it is, whatever its name. */
export async function* sheetsIn(path: string, notes: Notes): AsyncGenerator<Sheet> {
  const { head, lineCount } = await readHead(path);
  if (head.toString('latin1', 0, ZIP_MARK.length) === ZIP_MARK)
    return yield* (await import('./workbook.ts')).sheetsOfWorkbook(path, notes);
  const delimiters = DELIMITERS.filter((delimiter) => head.includes(delimiter));
  yield {
    name: '',
    lineCount,
    heads: (delimiters.length > 0 ? delimiters : DELIMITERS).map((delimiter) => ({
      delimiter,
      rows: parseHead(head, delimiter),
    })),
    rowsFrom: (line, delimiter) => streamRows(path, delimiter, line),
  };
}
