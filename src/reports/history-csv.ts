import { stringify } from 'csv-stringify/sync';
import type { CycleTable, RoomColumn } from '../history/cycle-tables.ts';
import { reasonFrom } from '../history/legacy-reasons.ts';
import type { Reason } from '../language/codes.ts';
import { reasonText } from '../language/render.ts';
import { cached } from '../recordings/cached.ts';
import { ValuePool } from '../store/segments/value-pool.ts';
import { DAY_MS, isoTime, SECOND_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import { SPREADSHEET } from './csv.ts';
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

// Rows are put together from cached cells that are already in UTF-8, with a character for each byte. Wording and
// encoding each row afresh would take most of an export's time.
const encoded = (text: string): string => Buffer.from(text).toString('latin1');
const numberCell = cached((value: number | null | undefined) => encoded(`,${value ?? ''}`));
const dayText = cached(dateText);
const clockText = cached((second: number) => isoTime(second * SECOND_MS).slice(11, 19));

/** The library is slow for one cell, and plain words need no escape. */
function textCell(text: string): string {
  const isPlain = /^[A-Za-z]/.test(text) && !text.includes('"');
  return encoded(`,${isPlain ? `"${text}"` : stringify([[text]], { ...SPREADSHEET, eof: false })}`);
}

const wordCell = cached(textCell);

/** Gives a row for each room and cycle, in chunks of UTF-8. */
export async function* historyCsv(cycles: AsyncIterable<CycleTable>, zone: Zone): AsyncGenerator<Buffer> {
  const pool = new ValuePool();
  const reasonCell = cached(
    (stored: Reason | string) => textCell(reasonText(reasonFrom(stored ?? {}))),
    MAX_REASONS_KEPT,
  );
  // The header waits for the first rows, so that a refusal prints nothing.
  let header = encoded(stringify([COLUMNS], { ...SPREADSHEET, bom: true }));
  for await (const { timesMs, roomColumns } of cycles) {
    if (roomColumns.length === 0) continue;
    const places = roomColumns.map((column) => ({
      rooms: column.rooms,
      columns: cellsOf(column, cellsIn(column.pooledReasons(pool), reasonCell)),
    }));
    const parts = [header];
    timesMs.forEach((wallMs, at) => {
      const times = timeCells(wallMs, zone);
      for (const { rooms, columns } of places) {
        if (rooms[at] === undefined) continue;
        parts.push(times);
        for (const cells of columns) parts.push(typeof cells === 'string' ? cells : (cells[at] as string));
      }
    });
    yield Buffer.from(parts.join(''), 'latin1');
    header = '';
  }
  yield Buffer.from(header, 'latin1');
}

function timeCells(wallMs: number, zone: Zone): string {
  const localMs = zone.localMs(wallMs);
  const [day, second] = [Math.floor(localMs / DAY_MS), Math.floor((localMs % DAY_MS) / SECOND_MS)];
  return ['"', isoTime(wallMs), '","', dayText(day), ' ', clockText(second), '"'].join('');
}

/** Holds a cell for each cycle, or one alone if it never changes, as most do not within an hour. */
type Cells = string | string[];

function cellsOf({ rooms, state }: RoomColumn, reasons: Cells): Cells[] {
  return merged([
    cellsIn(rooms, (room = '') => wordCell(room)),
    ...NUMBERS.map((key) => cellsIn(state(key), numberCell)),
    cellsIn(state('mode'), (mode) => wordCell(mode ?? '')),
    cellsIn(state('alarms'), (alarms) => wordCell(alarms?.map(({ code }) => code).join(' ') ?? '')),
    reasons,
    ...EXTRAS.map((key) =>
      cellsIn(state(key), (value) => numberCell(value === undefined ? value : Number(value))),
    ),
    '\n',
  ]);
}

function cellsIn<Value>(values: Value[], cellOf: (value: Value) => string): Cells {
  const first = values[0] as Value;
  for (const value of values) if (value !== first) return values.map((each) => cellOf(each));
  return cellOf(first);
}

/** Joins neighbouring cells that never change, so that each row has few parts. */
function merged(columns: Cells[]): Cells[] {
  const joined: Cells[] = [];
  for (const cells of columns) {
    const last = joined.at(-1);
    if (typeof last === 'string' && typeof cells === 'string')
      joined[joined.length - 1] = [last, cells].join('');
    else joined.push(cells);
  }
  return joined;
}
