import { circumstancesOf, type DecidedState } from './circumstances.ts';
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
    const cut = (values: (number | null | undefined)[]): number[] => numbersIn(values, from, to);
    all.push({
      sequences: cut(sequences),
      timesMs: cut(timesMs),
      rooms: roomColumns.map(({ rooms }) => rooms[from]),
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

function endOfRun(names: (string | undefined)[], from: number): number {
  let to = from + 1;
  while (to < names.length && names[to] === names[from]) to++;
  return to;
}

function numbersIn(values: (number | null | undefined)[], from: number, to: number): number[] {
  const numbers: number[] = Array(to - from);
  for (let at = from; at < to; at++) numbers[at - from] = values[at] ?? Number.NaN;
  return numbers;
}

function circumstancesIn({ state, reasonCodes }: RoomColumn, { building }: CycleTable): number[] {
  const [mode, alarms, locked, quiet] = [state('mode'), state('alarms'), state('locked'), state('quiet')];
  const [advice, windowOpen] = [state('advice'), state('windowOpen')];
  const [overrideUntilWallMs, awayUntilWallMs] = [state('overrideUntilWallMs'), state('awayUntilWallMs')];
  const buildingAwayUntilWallMs = building('awayUntilWallMs');
  // The keys are spelt out, since a loop over them would take longer than all the rest of a report.
  return reasonCodes().map((reason, at) =>
    circumstancesOf({
      mode: mode[at],
      reason,
      alarms: alarms[at],
      locked: locked[at],
      quiet: quiet[at],
      advice: advice[at],
      windowOpen: windowOpen[at],
      overrideUntilWallMs: overrideUntilWallMs[at],
      awayUntilWallMs: awayUntilWallMs[at] ?? buildingAwayUntilWallMs[at],
    } satisfies Record<keyof DecidedState, unknown> as DecidedState),
  );
}
