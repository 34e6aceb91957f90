import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { promisify } from 'node:util';
import { CsvError, type Options, Parser } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { codeOf, InputError, messageOf } from '../common/errors.ts';
import { LIMITS } from './limits.ts';

export interface Row {
  line: number;
  cells: string[];
}

const HEAD_BYTES = 4 * LIMITS.rowBytes;
const HEAD_ROWS = 300;
/** Small enough that a chunk's rows are collected while young. */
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

/** The start of a file, once the whole is known to be within the limits on size. */
export async function readHead(path: string): Promise<Buffer> {
  try {
    const file = await stat(path);
    if (file.isDirectory()) throw new InputError('This is a directory. Name a CSV file in it.');
    if (!file.isFile()) throw new InputError('This is a pipe or a device. Save the recording to a file.');
    if (file.size > LIMITS.fileBytes) throw tooLarge(`${LIMITS.fileBytes / 1e6} MB`);
    await checkLineCount(path);
    return await buffer(createReadStream(path, { end: HEAD_BYTES }));
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      codeOf(error) === 'ENOENT' ? 'There is no such file.' : `The file cannot be read: ${messageOf(error)}`,
    );
  }
}

/** Counting line ends is far quicker than parsing, so a file that is too long is refused at once. */
async function checkLineCount(path: string): Promise<void> {
  let feeds = 0;
  let returns = 0;
  for await (const chunk of createReadStream(path)) {
    feeds += occurrences(chunk, 0x0a);
    returns += occurrences(chunk, 0x0d);
    if (Math.max(feeds, returns) > LIMITS.lines) throw tooLarge(`${LIMITS.lines / 1e6} million lines`);
  }
}

function occurrences(chunk: Buffer, byte: number): number {
  let count = 0;
  for (let at = chunk.indexOf(byte); at >= 0; at = chunk.indexOf(byte, at + 1)) count++;
  return count;
}

function tooLarge(limit: string): InputError {
  return new InputError(`The file is over the limit of ${limit}. Export a shorter period.`);
}

/** The first rows with any content. Faults pass, as the delimiter is only a guess and the head ends anywhere. */
export function parseHead(head: Buffer, delimiter: string): Row[] {
  const rows: Row[] = [];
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
  readonly rows: Row[] = [];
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
export async function* streamRows(path: string, delimiter: string, fromLine: number): AsyncGenerator<Row[]> {
  const options = { ...CSV_OPTIONS, delimiter, from_line: fromLine, max_record_size: LIMITS.rowBytes };
  const parser = new RowParser(options);
  // A fault rejects the write or the wait for the end, so the event adds nothing.
  parser.on('error', () => {});
  const write = promisify((chunk: Buffer, done: (error?: Error | null) => void) => parser.write(chunk, done));
  try {
    for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES })) {
      await write(chunk);
      yield parser.rows.splice(0);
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
