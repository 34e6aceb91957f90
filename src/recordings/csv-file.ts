import { createReadStream } from 'node:fs';
import { finished } from 'node:stream/promises';
import { promisify } from 'node:util';
import { CsvError, type Options, Parser } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { InputError } from '../common/errors.ts';
import { READ_BYTES } from './file-head.ts';
import { LIMITS } from './limits.ts';

export interface CsvRow {
  line: number;
  cells: string[];
}

export const HEAD_ROWS = 300;
/** Chunks are small enough that their rows are garbage-collected while young. */
const CHUNK_BYTES = 16_384;

const CSV_OPTIONS: Options = {
  bom: true,
  trim: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  skip_empty_lines: true,
  // Separators past the limit become text, so that the size limit also bounds a row of empty cells.
  ignore_last_delimiters: LIMITS.columns + 1,
};

/** Parses the first rows with any content. Faults pass, as the delimiter is only a guess and the head ends anywhere. */
export function parseHead(head: Buffer, delimiter: string): CsvRow[] {
  const rows: CsvRow[] = [];
  parse(head, {
    ...CSV_OPTIONS,
    delimiter,
    to: HEAD_ROWS,
    skip_records_with_error: true,
    on_record: (cells, { lines }) => {
      if (cells.some(Boolean)) rows.push({ line: lines, cells });
      return null;
    },
  });
  return rows;
}

/** Gathers rows with their lines. The `info` option does too, but copies every counter for every row. */
class RowParser extends Parser {
  readonly rows: CsvRow[] = [];
  lastLine = 0;

  override push(cells: string[] | null): boolean {
    if (!cells) return super.push(null);
    this.lastLine = this.info.lines;
    this.rows.push({ line: this.lastLine, cells });
    // The parser builds an error, even one that it ignores, for each row of another length than the
    // first. That makes a ragged file ten times slower, so every row passes for the first.
    Object.assign(this.info, { records: 0 });
    return true;
  }
}

/** Yields the rows of one chunk at a time, as waiting for each row costs more than reading it. */
export async function* streamRows(
  path: string,
  delimiter: string,
  fromLine: number,
): AsyncGenerator<CsvRow[]> {
  const options = { ...CSV_OPTIONS, delimiter, from_line: fromLine, max_record_size: LIMITS.rowBytes };
  const parser = new RowParser(options);
  // A fault rejects the write or the wait for the end, so the event adds nothing.
  parser.on('error', () => {});
  const write = promisify((chunk: Buffer, done: (error?: Error | null) => void) => parser.write(chunk, done));
  try {
    for await (const bytes of createReadStream(path, { highWaterMark: READ_BYTES })) {
      for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
        await write(bytes.subarray(at, at + CHUNK_BYTES));
        yield parser.rows.splice(0);
      }
    }
    await finished(parser.end().resume());
    yield parser.rows;
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const line = Math.max(fromLine, parser.lastLine + 1);
    throw new InputError(
      error.code === 'CSV_MAX_RECORD_SIZE'
        ? `Line ${line} is over the limit of ${LIMITS.rowBytes} bytes, or opens a quote that is never closed.`
        : `Line ${line} has a quote that is misplaced or never closed.`,
    );
  }
}
