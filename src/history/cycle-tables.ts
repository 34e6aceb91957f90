import type { OutputChange, RoomState } from '../room/room-state.ts';
import type { Field } from '../store/segments/field.ts';
import { MalformedPack, openPack } from '../store/segments/pack.ts';
import { type HistoryPages, packsIn, type TimeRange } from './read-history.ts';

/** An hour or less of cycles, in the order written. Each list in it has a value for each cycle. */
export interface CycleTable {
  timesMs: number[];
  roomColumns: RoomColumn[];
}

/** One place in the cycles' lists of rooms. It holds one room throughout, unless the site changed. */
export interface RoomColumn {
  /** `undefined` where the seat is empty, or its room was not asked for. The other lists mean nothing there. */
  rooms: (string | undefined)[];
  state<Key extends keyof RoomState>(key: Key): RoomState[Key][];
  /** The reasons without their numbers. */
  wordings(): string[];
  changes(): OutputChange[][];
}

/** The quick way through history: a reader builds only the rooms and the fields that it needs. */
export async function* readCycleTables(
  history: HistoryPages,
  range: TimeRange,
  { room, onDamage }: { room?: string | undefined; onDamage(): void },
): AsyncGenerator<CycleTable> {
  for await (const { packed, afterSequence } of packsIn(history, range)) {
    try {
      const table = tableOf(openPack(packed), { ...range, afterSequence, room });
      if (table.timesMs.length > 0) yield table;
    } catch (error) {
      if (!(error instanceof MalformedPack)) throw error;
      onDamage();
    }
  }
}

function tableOf(
  records: Field,
  wanted: TimeRange & { afterSequence: number; room: string | undefined },
): CycleTable {
  const sequences = records.get('sequence').values<number>();
  const timesMs = records.get('wallMs').values<number>();
  const isWanted = timesMs.map(
    (wallMs, at) =>
      wallMs >= wanted.fromWallMs &&
      wallMs < wanted.toWallMs &&
      (sequences[at] as number) > wanted.afterSequence,
  );
  const areAllWanted = isWanted.every(Boolean);
  const read = <Value>(field: Field): Value[] =>
    areAllWanted ? field.values() : field.values<Value>().filter((_, at) => isWanted[at]);

  const lists = records.get('body').get('rooms');
  const roomColumns: RoomColumn[] = [];
  for (
    let roomColumn = 0, count = Math.max(...read<number>(lists.get('length')));
    roomColumn < count;
    roomColumn++
  ) {
    const cycles = lists.get(roomColumn);
    const names = read<string | undefined>(cycles.get('room'));
    if (wanted.room !== undefined && !names.includes(wanted.room)) continue;
    const states = cycles.get('state');
    roomColumns.push({
      rooms:
        wanted.room === undefined ? names : names.map((name) => (name === wanted.room ? name : undefined)),
      state: (key) => read(states.get(key)),
      wordings: () => read(states.get('reason').wording()),
      changes: () => read(cycles.get('changes')),
    });
  }
  return { timesMs: timesMs.filter((_, at) => isWanted[at]), roomColumns };
}
