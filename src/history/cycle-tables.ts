import type { OutputChange, RoomState } from '../room/room-state.ts';
import type { Field } from '../store/segments/field.ts';

/** An hour or less of cycles, in the order written. Each list in it has a value for each cycle. */
export interface CycleTable {
  timesMs: number[];
  roomColumns: RoomColumn[];
}

/** One place in the cycles' lists of rooms. It holds one room throughout, unless the site changed. */
export interface RoomColumn {
  /** A name is `undefined` where the place is empty or its room was not asked for. The other lists mean nothing there. */
  rooms: (string | undefined)[];
  state<Key extends keyof RoomState>(key: Key): RoomState[Key][];
  /** The reasons without their numbers. */
  wordings(): string[];
  changes(): OutputChange[][];
}

export type RecordFilter = (wallMs: number, sequence: number) => boolean;

/** Views an opened pack as columns. With a `room`, the table leaves out the others. */
export function tableOf(records: Field, filter: RecordFilter, room: string | undefined): CycleTable {
  const sequences = records.get('sequence').values<number>();
  const timesMs = records.get('wallMs').values<number>();
  const isWanted = timesMs.map((wallMs, at) => filter(wallMs, sequences[at] as number));
  const areAllWanted = isWanted.every(Boolean);
  const read = <Value>(field: Field): Value[] =>
    areAllWanted ? field.values() : field.values<Value>().filter((_, at) => isWanted[at]);

  const lists = records.get('body').get('rooms');
  const roomColumns: RoomColumn[] = [];
  const columnCount = Math.max(...read<number>(lists.get('length')));
  for (let column = 0; column < columnCount; column++) {
    const cycles = lists.get(column);
    const names = read<string | undefined>(cycles.get('room'));
    if (room !== undefined && !names.includes(room)) continue;
    const states = cycles.get('state');
    roomColumns.push({
      rooms: room === undefined ? names : names.map((name) => (name === room ? name : undefined)),
      state: (key) => read(states.get(key)),
      wordings: () => read(states.get('reason').wording()),
      changes: () => read(cycles.get('changes')),
    });
  }
  return { timesMs: timesMs.filter((_, at) => isWanted[at]), roomColumns };
}
