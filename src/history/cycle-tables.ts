import type { Reason, ReasonCodes } from '../language/codes.ts';
import type { OutputChange, RoomState } from '../room/room-state.ts';
import type { Field } from '../store/segments/field.ts';
import type { ValuePool } from '../store/segments/value-pool.ts';
import { codesOfSentence, reasonFrom, upgraded } from './legacy-reasons.ts';
import type { Renames } from './renames.ts';

/** An hour or less of cycles, in the order written. Each list in it has a value for each cycle. */
export interface CycleTable {
  sequences: number[];
  timesMs: number[];
  building(key: 'runningMeanC' | 'awayUntilWallMs'): (number | undefined)[];
  roomColumns: RoomColumn[];
}

/** One place in the cycles' lists of rooms. It holds one room throughout, unless the site changed. */
export interface RoomColumn {
  /** A name is `undefined` where the place is empty or its room was not asked for. The other lists mean nothing there. */
  rooms: (string | undefined)[];
  state<Key extends Exclude<keyof RoomState, 'reason'>>(key: Key): RoomState[Key][];
  reasons(): Reason[];
  /** Gives each reason as it is stored, and equal ones as the same value. `reasonFrom` reads one. */
  pooledReasons(pool: ValuePool): (Reason | string)[];
  /** This is far quicker than `reasons`, as it builds no values. */
  reasonCodes(): ReasonCodes[];
  changes(): OutputChange[][];
}

export type RecordFilter = (wallMs: number, sequence: number) => boolean;

/** Gives a function that leaves, of a list with a value for each record, those of the records that pass the filter. */
export function sieveFor(
  filter: RecordFilter,
  timesMs: number[],
  sequences: number[],
): <Value>(values: Value[]) => Value[] {
  const isWanted = (_: unknown, at: number): boolean =>
    filter(timesMs[at] as number, sequences[at] as number);
  return timesMs.every(isWanted) ? (values) => values : (values) => values.filter(isWanted);
}

/** Views records as columns. With a `room`, the table leaves out the others. */
export function tableOf(
  records: Field,
  filter: RecordFilter,
  room: string | undefined,
  renames: Renames,
): CycleTable {
  const sequences = records.get('sequence').values<number>();
  const timesMs = records.get('wallMs').values<number>();
  const sieve = sieveFor(filter, timesMs, sequences);
  const read = <Value>(field: Field, pool?: ValuePool): Value[] => sieve(field.values(pool));

  const bodies = records.get('body');
  const lists = bodies.get('rooms');
  const roomColumns: RoomColumn[] = [];
  const columnCount = Math.max(...read<number>(lists.get('length')));
  for (let column = 0; column < columnCount; column++) {
    const cycles = lists.get(column);
    const recorded = read<string | undefined>(cycles.get('room'));
    const names = renames.size === 0 ? recorded : recorded.map((name) => name && (renames.get(name) ?? name));
    if (room !== undefined && !names.includes(room)) continue;
    const states = cycles.get('state');
    const reasons = states.get('reason');
    roomColumns.push({
      rooms: room === undefined ? names : names.map((name) => (name === room ? name : undefined)),
      state: (key) => read(states.get(key)),
      reasons: () => read<Reason | string>(reasons).map(reasonFrom),
      pooledReasons: (pool) => read(reasons, pool),
      reasonCodes() {
        const causes = read<ReasonCodes['cause']>(reasons.get('cause').get(0));
        const heatings = read<ReasonCodes['heating']>(reasons.get('heating').get(0));
        const sentences = read<string | undefined>(reasons.wording());
        let codes: ReasonCodes = { cause: undefined, heating: undefined };
        return sentences.map((sentence, at) => {
          if (sentence === undefined) codes = { cause: causes[at], heating: heatings[at] };
          else if (sentence !== sentences[at - 1]) codes = codesOfSentence(sentence);
          return codes;
        });
      },
      changes: () =>
        read<OutputChange[] | undefined>(cycles.get('changes')).map((changes = []) => changes.map(upgraded)),
    });
  }
  return {
    sequences: sieve(sequences),
    timesMs: sieve(timesMs),
    building: (key) => read(bodies.get(key)),
    roomColumns,
  };
}
