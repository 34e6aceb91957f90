import { InputError } from '../common/errors.ts';
import type { CycleTable, RoomColumn } from '../history/cycle-tables.ts';
import { type Cause, CauseFinder, type RecordedState } from './causes.ts';
import type { ReportCriteria } from './criteria.ts';
import { planDuring } from './plan-history.ts';
import { checkSize, finishReport, type Report } from './report.ts';
import type { RoomPlan } from './room-plan.ts';
import { RoomTally } from './room-tally.ts';

export type CycleTables = AsyncIterable<CycleTable>;

/** For a room that left the site file before its plan was kept. */
const NO_PLAN = { calendar: {}, co2LimitPpm: 1000, widestOpening: 1 };

interface OpenRoom {
  tally: RoomTally;
  causes: CauseFinder;
}

interface HistoryOptions {
  plans: RoomPlan[];
  cycleMs: number;
  nowWallMs: number;
  onProgress?(share: number): void;
}

/** Reports each room that has a plan or a record. Only the tallies stay in memory. */
export async function reportHistory(
  cycles: CycleTables,
  terms: ReportCriteria,
  { plans, cycleMs, nowWallMs, onProgress }: HistoryOptions,
): Promise<Report> {
  const rooms = new Map<string, OpenRoom>();
  const open = (present: RoomPlan): OpenRoom => {
    const plan = planDuring(present, terms);
    const name = plan.room;
    const limitPpm = Math.min(plan.co2LimitPpm, terms.standard.limitPpm);
    const tally = new RoomTally(
      { name, plan, periodMs: cycleMs, limitPpm, source: "The gateway's history" },
      terms,
    );
    const room = { tally, causes: new CauseFinder(plan, tally.room) };
    rooms.set(name, room);
    return room;
  };
  for (const plan of plans) if (!plan.hasLeft) open(plan);
  const roomNamed = (room: string): OpenRoom =>
    rooms.get(room) ?? open(plans.find((plan) => plan.room === room) ?? { room, ...NO_PLAN });

  const seen = { fromWallMs: Number.POSITIVE_INFINITY, toWallMs: Number.NEGATIVE_INFINITY };
  for await (const table of cycles) {
    seen.fromWallMs = Math.min(seen.fromWallMs, ...table.timesMs);
    seen.toWallMs = Math.max(seen.toWallMs, Math.max(...table.timesMs) + 1);
    checkSize(Array(rooms.size).fill(seen));
    countTable(table, roomNamed);
    const endMs = Math.max(seen.toWallMs, Math.min(nowWallMs, terms.toWallMs ?? nowWallMs));
    onProgress?.((seen.toWallMs - seen.fromWallMs) / (endMs - seen.fromWallMs));
  }
  if (seen.fromWallMs > seen.toWallMs) throw new InputError('The history holds nothing for that time.');
  const period = {
    fromWallMs: terms.fromWallMs ?? seen.fromWallMs,
    // Time still to come is not missing.
    toWallMs: Math.min(terms.toWallMs ?? seen.toWallMs, Math.max(nowWallMs, seen.toWallMs)),
  };
  checkSize(Array(rooms.size).fill(period));
  const periods = new Map([...rooms.values()].map(({ tally }) => [tally, period]));
  return { ...finishReport(terms, periods, []), period };
}

/** A room's cycles must be counted in order, so the table is cut wherever a place changes hands. */
function countTable({ timesMs, roomColumns }: CycleTable, roomNamed: (room: string) => OpenRoom): void {
  for (let from = 0, to = 0; from < timesMs.length; from = to) {
    to = Math.min(timesMs.length, ...roomColumns.map(({ rooms }) => endOfRun(rooms, from)));
    for (const column of roomColumns) {
      const name = column.rooms[from];
      if (name !== undefined) countCycles(roomNamed(name), column, timesMs, from, to);
    }
  }
}

function endOfRun(names: (string | undefined)[], from: number): number {
  let to = from + 1;
  while (to < names.length && names[to] === names[from]) to++;
  return to;
}

function countCycles(
  { tally, causes }: OpenRoom,
  column: RoomColumn,
  timesMs: number[],
  from: number,
  to: number,
): void {
  const [levels, temperatures] = [column.state('co2'), column.state('temperature')];
  // Decisions are most of the reading, and most hours need none.
  let decidedAt: ((at: number) => RecordedState) | undefined;
  for (let at = from; at < to; at++) {
    const wallMs = timesMs[at] as number;
    const ppm = levels[at] ?? Number.NaN;
    const slice = tally.hours.sliceAt(wallMs);
    const limitPpm = tally.limitIn(slice);
    let cause: Cause | undefined;
    if (!causes.skips(wallMs, ppm, limitPpm, slice.isInUse ? 0 : slice.toMs - wallMs)) {
      decidedAt ??= decisionsIn(column, timesMs, levels);
      cause = causes.causeAt(decidedAt(at), slice.limitPpm, limitPpm, slice.widestOpening);
    }
    tally.add({ wallMs, ppm, temperatureC: temperatures[at] ?? Number.NaN, cause });
  }
}

function decisionsIn(
  { state, reasonCodes }: RoomColumn,
  wallMs: number[],
  co2: (number | null)[],
): (at: number) => RecordedState {
  const [window, fan] = [state('window'), state('fan')];
  const [heating, mode, reason, alarms] = [state('heating'), state('mode'), reasonCodes(), state('alarms')];
  const [locked, quiet, advice] = [state('locked'), state('quiet'), state('advice')];
  const [windowOpen, overrideUntilWallMs] = [state('windowOpen'), state('overrideUntilWallMs')];
  // Spelt out, since a loop over the keys would take longer than all the rest of a report.
  return (at) =>
    ({
      wallMs: wallMs[at],
      co2: co2[at],
      window: window[at],
      fan: fan[at],
      heating: heating[at],
      mode: mode[at],
      reason: reason[at],
      alarms: alarms[at],
      locked: locked[at],
      quiet: quiet[at],
      advice: advice[at],
      windowOpen: windowOpen[at],
      overrideUntilWallMs: overrideUntilWallMs[at],
    }) satisfies Record<keyof RecordedState, unknown> as RecordedState;
}
