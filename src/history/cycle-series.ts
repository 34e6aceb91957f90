import { type Compact, pick } from '../store/segments/field.ts';
import { circumstancesOf } from './circumstances.ts';
import type { CycleTable, RoomColumn } from './cycle-tables.ts';

/** These are all that reports and rankings read of a room. Digests store them in this order. */
export const QUANTITIES = ['co2', 'temperature', 'window', 'fan', 'heating', 'circumstances'] as const;

export type Quantity = (typeof QUANTITIES)[number];

/** An hour or less of cycles with the same rooms, as numbers. Each list has a value for each cycle, or else NaN. */
export interface CycleSeries {
  sequences: number[];
  timesMs: number[];
  /** A name is `undefined` where the place is empty or its room was not asked for. */
  rooms: (string | undefined)[];
  /** A place is an index of `rooms`. */
  read(place: number, quantity: Quantity): number[];
  runningMeansC(): number[];
}

/** Cuts a table wherever a place changes hands. */
export function seriesIn(table: CycleTable): CycleSeries[] {
  const { sequences, timesMs, roomColumns, building } = table;
  const all: CycleSeries[] = [];
  for (let start = 0; start < timesMs.length; ) {
    const from = start;
    const to = Math.min(timesMs.length, ...roomColumns.map(({ rooms }) => endOfRun(rooms, from)));
    const cut = (values: Compact<number | null | undefined>): number[] => numbersIn(values, from, to);
    all.push({
      sequences: cut(sequences),
      timesMs: cut(timesMs),
      rooms: roomColumns.map(({ rooms }) => pick(rooms, from)),
      read(place, quantity) {
        const column = roomColumns[place] as RoomColumn;
        return cut(quantity === 'circumstances' ? circumstancesIn(column, table) : column.state(quantity));
      },
      runningMeansC: () => cut(building('runningMeanC')),
    });
    start = to;
  }
  return all;
}

function endOfRun(names: Compact<string | undefined>, from: number): number {
  if (names.length === 1) return Number.POSITIVE_INFINITY;
  let to = from + 1;
  while (to < names.length && names[to] === names[from]) to++;
  return to;
}

function numbersIn(values: Compact<number | null | undefined>, from: number, to: number): number[] {
  const numbers: number[] = Array(to - from);
  for (let at = from; at < to; at++) numbers[at - from] = pick(values, at) ?? Number.NaN;
  return numbers;
}

function circumstancesIn({ state, reasonCodes }: RoomColumn, { building }: CycleTable): Compact<number> {
  const columns = {
    mode: state('mode'),
    reason: reasonCodes(),
    alarms: state('alarms'),
    locked: state('locked'),
    quiet: state('quiet'),
    advice: state('advice'),
    windowOpen: state('windowOpen'),
    overrideUntilWallMs: state('overrideUntilWallMs'),
    awayUntilWallMs: state('awayUntilWallMs'),
    buildingAwayUntilWallMs: building('awayUntilWallMs'),
  };
  const circumstances: number[] = Array(Math.max(...Object.values(columns).map(({ length }) => length)));
  // The keys are spelt out, since a loop over them would take longer than all the rest of a report.
  for (let at = 0; at < circumstances.length; at++) {
    circumstances[at] = circumstancesOf({
      mode: pick(columns.mode, at),
      reason: pick(columns.reason, at),
      alarms: pick(columns.alarms, at),
      locked: pick(columns.locked, at),
      quiet: pick(columns.quiet, at),
      advice: pick(columns.advice, at),
      windowOpen: pick(columns.windowOpen, at),
      overrideUntilWallMs: pick(columns.overrideUntilWallMs, at),
      awayUntilWallMs: pick(columns.awayUntilWallMs, at) ?? pick(columns.buildingAwayUntilWallMs, at),
    });
  }
  return circumstances;
}
