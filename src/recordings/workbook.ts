import { posix } from 'node:path';
import { decode } from 'saxen';
import { InputError } from '../common/errors.ts';
import { DAY_MS, isoTime, SECOND_MS } from '../time/clock.ts';
import { type CsvRow, HEAD_ROWS } from './csv-file.ts';
import { LIMITS } from './limits.ts';
import { type Notes, quote } from './notes.ts';
import type { Sheet } from './sheet.ts';
import { SPREADSHEET_EPOCH_MS } from './stamps.ts';
import { type XmlListener, ZippedXml } from './zipped-xml.ts';

const WORKBOOK_PART = 'xl/workbook.xml';
const RELATIONS_PART = 'xl/_rels/workbook.xml.rels';
const STYLES_PART = 'xl/styles.xml';
/** Any number of cells can refer to one text, so its length bounds the work for each. */
const MAX_CELL_LENGTH = 1024;
const OLD_MAC_EPOCH_MS = Date.UTC(1904, 0);
const USUAL_ROW_BYTES = 200;
const LAST_DAY_NUMBER = 100_000;
const BUILT_IN_TIME_FORMAT = /^(1[4-9]|2[0-27-9]|3[0-6]|4[5-7]|5[0-8])$/;

/** What a sheet's cells refer to. */
interface Workbook {
  parts: ZippedXml;
  epochMs: number;
  strings: string[];
  /** Only its style shows that a number is a date or a time. */
  isTimeByStyle: boolean[];
}

/** Reads the visible sheets of an .xlsx file. Each cell becomes the text that a CSV file would hold. */
export async function* sheetsOfWorkbook(path: string, notes: Notes): AsyncGenerator<Sheet> {
  const parts = await ZippedXml.open(path);
  try {
    if (!parts.has(WORKBOOK_PART))
      throw new InputError('This is no .xlsx workbook. Unpack an archive, or save a spreadsheet as CSV.');
    if (
      [WORKBOOK_PART, RELATIONS_PART, STYLES_PART].some(
        (part) => parts.bytesOf(part) > LIMITS.workbookIndexBytes,
      )
    )
      throw new InputError(
        `The workbook's sheets or styles take over the limit of ${LIMITS.workbookIndexBytes / 1e6} MB to list. Save it as CSV (UTF-8).`,
      );
    const { epochMs, nameByPart } = await readContents(parts, notes);
    const book = {
      parts,
      epochMs,
      strings: await readStrings(parts),
      isTimeByStyle: await readStyles(parts),
    };
    for (const [part, name] of nameByPart) {
      const rowsFrom = (line: number): AsyncGenerator<CsvRow[]> => streamSheet(book, part, line);
      const rows: CsvRow[] = [];
      for await (const batch of rowsFrom(1)) if (rows.push(...batch) >= HEAD_ROWS) break;
      yield {
        name,
        lineCount: parts.bytesOf(part) / USUAL_ROW_BYTES,
        heads: [{ delimiter: '\t', rows: rows.slice(0, HEAD_ROWS) }],
        rowsFrom,
      };
    }
  } finally {
    parts.close();
  }
}

async function readContents(
  parts: ZippedXml,
  notes: Notes,
): Promise<{ epochMs: number; nameByPart: Map<string, string> }> {
  const partById = new Map<string | undefined, string>();
  await parts.read(RELATIONS_PART, {
    open(_, attributes) {
      const { Id, Target = '' } = attributes();
      const part = posix.resolve('/xl', Target).slice(1);
      if (parts.has(part)) partById.set(Id, part);
    },
  });
  const contents = { epochMs: SPREADSHEET_EPOCH_MS, nameByPart: new Map<string, string>() };
  const hidden = new Map<string, string>();
  await parts.read(WORKBOOK_PART, {
    open(tag, attributes) {
      const { date1904 = '', name = '', state = 'visible', ...others } = attributes();
      if (tag === 'workbookPr' && ['1', 'true'].includes(date1904)) contents.epochMs = OLD_MAC_EPOCH_MS;
      const part = partById.get(Object.entries(others).find(([key]) => key.endsWith(':id'))?.[1]);
      if (tag !== 'sheet' || !part) return;
      if (state === 'visible') contents.nameByPart.set(part, decode(name));
      else hidden.set(part, decode(name));
    },
  });
  for (const name of hidden.values()) notes.add(`Left out the hidden sheet ${quote(name)}.`);
  return contents;
}

async function readStrings(parts: ZippedXml): Promise<string[]> {
  const strings: string[] = [];
  const cell = new CellText();
  await parts.read('xl/sharedStrings.xml', {
    open: (tag) => cell.open(tag),
    text: (text) => cell.add(text),
    close(tag) {
      cell.close(tag);
      if (tag === 'si' && strings.push(cell.take()) > LIMITS.lines)
        throw new InputError(`The workbook is over the limit of ${LIMITS.lines / 1e6} million texts.`);
    },
  });
  return strings;
}

async function readStyles(parts: ZippedXml): Promise<boolean[]> {
  const isTimeByFormat = new Map<string, boolean>();
  const isTimeByStyle: boolean[] = [];
  let isInCellStyles = false;
  await parts.read(STYLES_PART, {
    open(tag, attributes) {
      const { numFmtId = '', formatCode = '' } = attributes();
      if (tag === 'numFmt') isTimeByFormat.set(numFmtId, showsTime(decode(formatCode)));
      if (tag === 'xf' && isInCellStyles)
        isTimeByStyle.push(isTimeByFormat.get(numFmtId) ?? BUILT_IN_TIME_FORMAT.test(numFmtId));
      isInCellStyles ||= tag === 'cellXfs';
    },
  });
  return isTimeByStyle;
}

/** Quoted words, escaped letters and colours are no part of a format's pattern, as in `0 "ppm"`. */
function showsTime(format: string): boolean {
  return /[dmyhs]/i.test(format.slice(0, 256).replace(/"[^"]*"|[\\_*].|\[[^\]]*\]/g, ''));
}

/** Gathers a cell's value, which may come in several runs, and leaves out its formula and phonetic hints. */
class CellText {
  private text = '';
  private isInValue = false;
  private isInHint = false;

  open(tag: string): void {
    this.isInHint ||= tag === 'rPh';
    this.isInValue = !this.isInHint && (tag === 'v' || tag === 't');
  }

  add(text: string): void {
    if (this.isInValue && this.text.length < MAX_CELL_LENGTH) this.text += text.slice(0, MAX_CELL_LENGTH);
  }

  close(tag: string): void {
    this.isInValue = false;
    if (tag === 'rPh') this.isInHint = false;
  }

  take(): string {
    const text = this.text.trim();
    this.text = '';
    return text;
  }
}

async function* streamSheet(book: Workbook, part: string, fromLine: number): AsyncGenerator<CsvRow[]> {
  const rows = new RowListener(book);
  for await (const _ of book.parts.stream(part, rows))
    yield rows.finished.splice(0).filter(({ line }) => line >= fromLine);
}

class RowListener implements XmlListener {
  readonly finished: CsvRow[] = [];
  private readonly cell = new CellText();
  private row: CsvRow = { line: 0, cells: [] };
  private rowCount = 0;
  private cellCount = 0;
  private column = -1;
  private attributes: Record<string, string> = {};

  constructor(private readonly book: Workbook) {}

  open(tag: string, attributes: () => Record<string, string>): void {
    this.cell.open(tag);
    if (tag === 'row') {
      if (++this.rowCount > LIMITS.lines)
        throw new InputError(`The sheet is over the limit of ${LIMITS.lines / 1e6} million rows.`);
      this.row = { line: Number(attributes().r) || this.row.line + 1, cells: [] };
      this.column = -1;
    } else if (tag === 'c') {
      this.attributes = attributes();
      this.column = columnOf(this.attributes.r ?? '') ?? this.column + 1;
    }
  }

  text(text: string): void {
    this.cell.add(text);
  }

  close(tag: string): void {
    this.cell.close(tag);
    const { line, cells } = this.row;
    if (tag === 'row' && cells.length > 0) this.finished.push(this.row);
    const text = tag === 'c' && this.shown(this.cell.take());
    if (!text) return;
    if (this.column >= LIMITS.columns)
      throw new InputError(`Line ${line} is over the limit of ${LIMITS.columns} columns.`);
    this.cellCount += Math.max(0, this.column + 1 - cells.length);
    if (this.cellCount > LIMITS.sheetCells)
      throw new InputError(`The sheet is over the limit of ${LIMITS.sheetCells / 1e6} million cells.`);
    while (cells.length < this.column) cells.push('');
    cells[this.column] = text;
  }

  private shown(value: string): string {
    const { t: type = 'n', s: style = '0' } = this.attributes;
    if (value === '') return '';
    if (type === 's') return this.book.strings[Number(value)] ?? '';
    if (type !== 'n') return value;
    const days = Number(value);
    const isTime = this.book.isTimeByStyle[Number(style)] && days >= 0 && days < LAST_DAY_NUMBER;
    if (!isTime) return value;
    // A fraction of a day is never exact, and 08:00 would be read as 07:59:59.999.
    const time = isoTime(this.book.epochMs + Math.round((days * DAY_MS) / SECOND_MS) * SECOND_MS);
    return time.slice(days < 1 ? 11 : 0, 19);
  }
}

/** Counts from 0, so that "AB7" is in column 27. */
function columnOf(reference: string): number | undefined {
  let number = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) number = number * 26 + reference.charCodeAt(at) - 64;
  return number > 0 ? number - 1 : undefined;
}
