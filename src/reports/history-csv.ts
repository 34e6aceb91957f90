import { stringify } from 'csv-stringify/sync';
import type { CycleTable, RoomColumn } from '../history/cycle-tables.ts';
import { reasonText } from '../language/render.ts';
import { cached } from '../recordings/cached.ts';
import { DAY_MS, isoTime, SECOND_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import { SPREADSHEET } from './csv.ts';
import type { CycleTables } from './from-history.ts';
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

const LAST_ASCII = 0x7f;
const MAX_BYTES_PER_UNIT = 3;

const escapedByLibrary = cached((text: string) =>
  stringify([[text]], { ...SPREADSHEET, eof: false }).slice(1, -1),
);
const numberCell = cached((value: number | null | undefined) => `,${value ?? ''}`);
const dayText = cached(dateText);
const clockText = cached((clockMs: number) => isoTime(clockMs).slice(11, 19));

/** Gives what stands between a cell's quotes. The library is slow for one cell, and plain words need no escape. */
function escaped(text: string): string {
  return /^[A-Za-z]/.test(text) && !text.includes('"') ? text : escapedByLibrary(text);
}

/** A row for each room and cycle, in chunks of UTF-8. */
export async function* historyCsv(cycles: CycleTables, zone: Zone): AsyncGenerator<Buffer> {
  const chunk = new Chunk();
  // The header waits for the first rows, so that a refusal prints nothing.
  chunk.add(stringify([COLUMNS], { ...SPREADSHEET, bom: true }));
  for await (const table of cycles) {
    if (table.roomColumns.length === 0) continue;
    addRows(chunk, table, zone);
    yield chunk.take();
  }
  yield chunk.take();
}

function addRows(chunk: Chunk, { timesMs, roomColumns }: CycleTable, zone: Zone): void {
  const places = roomColumns.map((column) => ({ rooms: column.rooms, columns: cellsOf(column) }));
  timesMs.forEach((wallMs, at) => {
    const localMs = zone.localMs(wallMs);
    const local = `${dayText(Math.floor(localMs / DAY_MS))} ${clockText(Math.floor((localMs % DAY_MS) / SECOND_MS) * SECOND_MS)}`;
    const times = Buffer.from(`"${isoTime(wallMs)}","${local}",`);
    for (const { rooms, columns } of places) {
      if (rooms[at] === undefined) continue;
      chunk.addBytes(times);
      for (const cells of columns) {
        if (Array.isArray(cells)) chunk.add(cells[at] as string);
        else chunk.addBytes(cells);
      }
    }
  });
}

function cellsOf({ rooms, state, reasons }: RoomColumn): (Buffer | string[])[] {
  return merged([
    '"',
    cellsIn(rooms, (room = '') => escaped(room)),
    '"',
    ...NUMBERS.map((key) => cellsIn(state(key), numberCell)),
    ',"',
    cellsIn(state('mode'), (mode) => escaped(mode ?? '')),
    '","',
    cellsIn(state('alarms'), (alarms) => escaped(alarms?.map(({ code }) => code).join(' ') ?? '')),
    '","',
    cellsIn(reasons(), (reason) => escaped(reasonText(reason ?? {}))),
    '"',
    ...EXTRAS.map((key) => cellsIn(state(key), (value) => (value === undefined ? ',' : `,${Number(value)}`))),
    '\n',
  ]);
}

/** Gives a cell for each value, or one alone if the value never changes, as most do not within an hour. */
function cellsIn<Value>(values: Value[], cellOf: (value: Value) => string): string | string[] {
  let cell = cellOf(values[0] as Value);
  if (values.every((value) => value === values[0])) return cell;
  return values.map((value, at) => {
    if (at > 0 && value !== values[at - 1]) cell = cellOf(value);
    return cell;
  });
}

/** Joins neighbouring cells that never change, so that each row has few parts. */
function merged(columns: (string | string[])[]): (Buffer | string[])[] {
  const joined: (string | string[])[] = [];
  for (const cells of columns) {
    const last = joined.at(-1);
    if (typeof last === 'string' && typeof cells === 'string') joined[joined.length - 1] = last + cells;
    else joined.push(cells);
  }
  return joined.map((cells) => (typeof cells === 'string' ? Buffer.from(cells) : cells));
}

/** Gathers many short texts as UTF-8. Joining them and encoding the whole takes several times as long. */
class Chunk {
  private bytes = Buffer.alloc(0);
  private length = 0;

  add(text: string): void {
    const bytes = this.withRoomFor(MAX_BYTES_PER_UNIT * text.length);
    let { length } = this;
    for (let at = 0; at < text.length; at++) {
      const unit = text.charCodeAt(at);
      if (unit > LAST_ASCII) {
        length += bytes.write(text.slice(at), length);
        break;
      }
      bytes[length++] = unit;
    }
    this.length = length;
  }

  addBytes(part: Buffer): void {
    this.withRoomFor(part.length).set(part, this.length);
    this.length += part.length;
  }

  take(): Buffer {
    const taken = Buffer.from(this.bytes.subarray(0, this.length));
    this.length = 0;
    return taken;
  }

  private withRoomFor(count: number): Buffer {
    if (this.length + count > this.bytes.length)
      this.bytes = Buffer.concat([this.bytes], 2 * (this.length + count));
    return this.bytes;
  }
}
