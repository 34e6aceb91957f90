import { stringify } from 'csv-stringify/sync';
import type { CycleTable, RoomColumn } from '../history/cycle-tables.ts';
import { reasonText } from '../language/render.ts';
import { cached } from '../recordings/cached.ts';
import { isoTime } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import { SPREADSHEET } from './csv.ts';
import type { CycleTables } from './from-history.ts';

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

const textCell = cached((text: string) => stringify([[text]], { ...SPREADSHEET, eof: false }));

/** A row for each room and cycle, in chunks of text. */
export async function* historyCsv(cycles: CycleTables, zone: Zone): AsyncGenerator<string> {
  // The header waits for the first rows, so that a refusal prints nothing.
  let header = stringify([COLUMNS], { ...SPREADSHEET, bom: true });
  for await (const table of cycles) {
    if (table.roomColumns.length === 0) continue;
    yield header + rowsOf(table, zone);
    header = '';
  }
  yield header;
}

function rowsOf({ timesMs, roomColumns }: CycleTable, zone: Zone): string {
  const rowsByRoomColumn = roomColumns.map(cellsOf);
  let text = '';
  timesMs.forEach((wallMs, at) => {
    const times = `"${isoTime(wallMs)}","${isoTime(zone.localMs(wallMs)).slice(0, 19).replace('T', ' ')}"`;
    for (const rows of rowsByRoomColumn) if (rows[at]) text += `${times},${rows[at]}\n`;
  });
  return text;
}

function cellsOf({ rooms, state, reasons: readReasons }: RoomColumn): (string | undefined)[] {
  const numbers = NUMBERS.map(state);
  const extras = EXTRAS.map(state);
  const [modes, alarms, reasons] = [state('mode'), state('alarms'), readReasons()];
  return rooms.map((room, at) => {
    if (room === undefined) return undefined;
    let row = textCell(room);
    for (const values of numbers) row += `,${values[at] ?? ''}`;
    const codes = alarms[at]?.map(({ code }) => code).join(' ') ?? '';
    row += `,${textCell(modes[at] ?? '')},${textCell(codes)},${textCell(reasonText(reasons[at] ?? {}))}`;
    for (const values of extras) row += values[at] === undefined ? ',' : `,${Number(values[at])}`;
    return row;
  });
}
