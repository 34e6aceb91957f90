import { stringify } from 'csv-stringify/sync';
import type { CycleTable, RoomColumn } from '../history/cycle-tables.ts';
import { reasonFrom } from '../history/legacy-reasons.ts';
import type { Reason } from '../language/codes.ts';
import { reasonText } from '../language/render.ts';
import { cached } from '../recordings/cached.ts';
import { type Compact, pick } from '../store/segments/field.ts';
import { ValuePool } from '../store/segments/value-pool.ts';
import { DAY_MS, SECOND_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import { SPREADSHEET } from './csv.ts';
import { RowWriter } from './row-writer.ts';
import { dateText } from './words.ts';

const NUMBERS = ['co2', 'temperature', 'humidity', 'window', 'heating', 'fan'] as const;
/** New columns go here, at the end of the row, since spreadsheets and scripts go by position. */
const EXTRAS = ['shade', 'airUnit', 'bypass'] as const;
const COLUMNS = [
  'time',
  'local time',
  'room',
  ...NUMBERS,
  'mode',
  'alarms',
  'reason',
  'shade',
  'air unit',
  'bypass',
];

const MAX_REASONS_KEPT = 30_000;
const END_OF_ROW = Buffer.from('\n');
const TWO_DIGITS = Array.from({ length: 60 }, (_, count) => String(count).padStart(2, '0'));

/** This is a text as it stands in a row: after its comma, escaped, and in UTF-8. Most come again, and are cached. */
type Cell = Uint8Array;

/** These are the columns of one place in the cycles' lists of rooms. */
interface Place {
  rooms: RoomColumn['rooms'];
  names: Compact<Cell>;
  numbers: Compact<number>[];
  texts: Compact<Cell>[];
  extras: Compact<number>[];
}

const wordCell = cached(textCell);
const dayText = cached(dateText);

/** The library is slow for one cell, and plain words need no escape. */
function textCell(text: string): Cell {
  const isPlain = /^[A-Za-z]/.test(text) && !text.includes('"');
  return Buffer.from(`,${isPlain ? `"${text}"` : stringify([[text]], { ...SPREADSHEET, eof: false })}`);
}

/** Gives a row for each room and cycle, in chunks of UTF-8. */
export async function* historyCsv(cycles: AsyncIterable<CycleTable>, zone: Zone): AsyncGenerator<Buffer> {
  const pool = new ValuePool();
  const reasonCell = cached(
    (stored: Reason | string) => textCell(reasonText(reasonFrom(stored ?? {}))),
    MAX_REASONS_KEPT,
  );
  const writer = new RowWriter();
  // The header waits for the first rows, so that a refusal prints nothing.
  writer.write(Buffer.from(stringify([COLUMNS], { ...SPREADSHEET, bom: true })));
  for await (const { timesMs, roomColumns } of cycles) {
    if (roomColumns.length === 0) continue;
    const places = roomColumns.map((column) => placeOf(column, cellsIn(column.reasons(pool), reasonCell)));
    timesMs.forEach((wallMs, at) => {
      const times = timeCells(wallMs, zone);
      for (const place of places) if (pick(place.rooms, at) !== undefined) writeRow(writer, times, place, at);
    });
    yield writer.take();
  }
  yield writer.take();
}

function writeRow(
  writer: RowWriter,
  times: Cell,
  { names, numbers, texts, extras }: Place,
  at: number,
): void {
  writer.write(times);
  writer.write(names[names.length === 1 ? 0 : at] as Cell);
  for (const values of numbers) writer.writeNumber(values[values.length === 1 ? 0 : at] as number);
  for (const cells of texts) writer.write(cells[cells.length === 1 ? 0 : at] as Cell);
  for (const values of extras) writer.writeNumber(values[values.length === 1 ? 0 : at] as number);
  writer.write(END_OF_ROW);
}

function timeCells(wallMs: number, zone: Zone): Cell {
  const milliseconds = String(Math.floor(wallMs % SECOND_MS)).padStart(3, '0');
  return Buffer.from(`"${timeText(wallMs, 'T')}.${milliseconds}Z","${timeText(zone.localMs(wallMs), ' ')}"`);
}

/** This is several times as quick as `Date`. */
function timeText(timeMs: number, separator: string): string {
  const day = Math.floor(timeMs / DAY_MS);
  const second = Math.floor((timeMs - day * DAY_MS) / SECOND_MS);
  const minute = Math.floor(second / 60);
  return `${dayText(day)}${separator}${TWO_DIGITS[Math.floor(minute / 60)]}:${TWO_DIGITS[minute % 60]}:${TWO_DIGITS[second % 60]}`;
}

function placeOf({ rooms, state }: RoomColumn, reasons: Compact<Cell>): Place {
  const modes = cellsIn(state('mode'), (mode) => wordCell(mode ?? ''));
  const alarms = cellsIn(state('alarms'), (all) => wordCell(all?.map(({ code }) => code).join(' ') ?? ''));
  return {
    rooms,
    names: cellsIn(rooms, (room = '') => wordCell(room)),
    numbers: NUMBERS.map((key) => numbersIn(state(key))),
    texts: [modes, alarms, reasons],
    extras: EXTRAS.map((key) => numbersIn(state(key))),
  };
}

function numbersIn(values: Compact<number | boolean | null | undefined>): Compact<number> {
  const numbers: number[] = Array(values.length);
  for (let at = 0; at < values.length; at++) numbers[at] = Number(values[at] ?? Number.NaN);
  return numbers;
}

function cellsIn<Value>(values: Compact<Value>, cellOf: (value: Value) => Cell): Compact<Cell> {
  const cells: Cell[] = [];
  for (let at = 0; at < values.length; at++)
    cells.push(
      at > 0 && values[at] === values[at - 1] ? (cells[at - 1] as Cell) : cellOf(values[at] as Value),
    );
  return cells;
}
