import type { Reason, ReasonCodes } from '../language/codes.ts';
import type { OutputChange, RoomState } from '../room/room-state.ts';
import { type Compact, expand, type Field, pick } from '../store/segments/field.ts';
import type { ValuePool } from '../store/segments/value-pool.ts';
import { codesOfSentence, upgraded } from './legacy-reasons.ts';

/** An hour or less of cycles, in the order written. Each list in it has a value for each cycle, unless it is compact. */
export interface CycleTable {
  sequences: number[];
  timesMs: number[];
  building(key: 'runningMeanC' | 'awayUntilWallMs'): Compact<number | undefined>;
  roomColumns: RoomColumn[];
}

type StateKey = Exclude<keyof RoomState, 'reason'>;

/** One place in the cycles' lists of rooms. It holds one room throughout, unless the site changed. */
export interface RoomColumn {
  /** A name is `undefined` where the place is empty or its room was not asked for. The other lists mean nothing there. */
  rooms: Compact<string | undefined>;
  state<Key extends StateKey>(key: Key): Compact<RoomState[Key]>;
  /** Gives each reason as it is stored, which `reasonFrom` reads. With a pool, equal ones are mostly the same value. */
  reasons(pool?: ValuePool): Compact<Reason | string>;
  /** This is far quicker than `reasons`, as it builds no values. */
  reasonCodes(): Compact<ReasonCodes>;
  changes(): Compact<OutputChange[]>;
}

export type RecordFilter = (wallMs: number, sequence: number) => boolean;
/** Gives a recorded room's present name, or `undefined` to leave the room out. */
export type RoomNamer = (recorded: string) => string | undefined;

/** Gives a function that cuts a list down to the records that pass a filter. */
export function sieveFor(
  filter: RecordFilter,
  timesMs: number[],
  sequences: number[],
): <Value>(values: Compact<Value>) => Compact<Value> {
  const isWanted = (_: unknown, at: number): boolean =>
    filter(timesMs[at] as number, sequences[at] as number);
  if (timesMs.every(isWanted)) return (values) => values;
  return (values) => expand(values, timesMs.length).filter(isWanted);
}

/** Views records as columns. */
export function tableOf(records: Field, filter: RecordFilter, nameOf: RoomNamer): CycleTable {
  const sequences = expand(records.get('sequence').compact<number>(), records.count);
  const timesMs = expand(records.get('wallMs').compact<number>(), records.count);
  const sieve = sieveFor(filter, timesMs, sequences);
  const read = <Value>(field: Field, pool?: ValuePool): Compact<Value> => sieve(field.compact(pool));

  const bodies = records.get('body');
  const lists = bodies.get('rooms');
  const roomColumns: RoomColumn[] = [];
  const columnCount = Math.max(...read<number>(lists.get('length')));
  for (let column = 0; column < columnCount; column++) {
    const cycles = lists.get(column);
    const rooms = read<string | undefined>(cycles.get('room')).map((name) => name && nameOf(name));
    if (rooms.every((name) => name === undefined)) continue;
    const states = cycles.get('state');
    const reasons = states.get('reason');
    roomColumns.push({
      rooms,
      state: (key) => read(states.get(key)),
      reasons: (pool) => read(reasons, pool),
      reasonCodes: () =>
        codesOf(
          read(reasons.get('cause').get(0)),
          read(reasons.get('heating').get(0)),
          read(reasons.wording()),
        ),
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

function codesOf(
  causes: Compact<ReasonCodes['cause']>,
  heatings: Compact<ReasonCodes['heating']>,
  sentences: Compact<string | undefined>,
): Compact<ReasonCodes> {
  const codes: ReasonCodes[] = [];
  for (let at = 0; at < Math.max(causes.length, heatings.length, sentences.length); at++) {
    const sentence = pick(sentences, at);
    if (sentence === undefined) codes.push({ cause: pick(causes, at), heating: pick(heatings, at) });
    else
      codes.push(
        at > 0 && sentence === pick(sentences, at - 1)
          ? (codes[at - 1] as ReasonCodes)
          : codesOfSentence(sentence),
      );
  }
  return codes;
}
