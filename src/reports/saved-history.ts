import { InputError } from '../common/errors.ts';
import { suggest } from '../common/options.ts';
import type { CycleSeries } from '../history/cycle-series.ts';
import type { CycleTable } from '../history/cycle-tables.ts';
import { CALENDAR_PREFIX, PAST_PLANS_PREFIX, type SavedSite, SITE_KEY } from '../history/query-source.ts';
import {
  type HistoryPages,
  type ReadOptions,
  readCycleSeries,
  readCycleTables,
  type TimeRange,
} from '../history/read-history.ts';
import { askGateway, callService } from '../rpc/client.ts';
import { withHistory } from '../rpc/history-client.ts';
import { calendarNamesOf } from './plan-history.ts';
import type { RoomPlan } from './room-plan.ts';
import { plansIn, type ReportedSite, withPastPlans } from './saved-plans.ts';
import { counted } from './words.ts';

const LAST_WALL_MS = 8.64e15;

/** Each plan comes with those that held before it, and with what the calendars said at each time. */
export async function readSavedSite(dataFolder: string): Promise<SavedSite & { plans: RoomPlan[] }> {
  const site = (await askGateway(dataFolder, { kind: 'saved', key: SITE_KEY })) as ReportedSite | null;
  if (!site) throw new InputError(`The service has saved nothing in ${dataFolder} yet.`);
  const plans = withPastPlans(plansIn(site), await readCells(dataFolder, PAST_PLANS_PREFIX));
  const hasCalendars = plans.some((plan) => calendarNamesOf(plan).length > 0);
  const occurrences = hasCalendars
    ? (await import('../calendars/saved.ts')).occurrencesAsHeld(await readCells(dataFolder, CALENDAR_PREFIX))
    : undefined;
  const { timezone, cycleMs, rooms } = site;
  return { timezone, cycleMs, rooms, plans: plans.map((plan) => ({ ...plan, occurrences })) };
}

async function readCells(dataFolder: string, prefix: string): Promise<[string, unknown][]> {
  const cells: [string, unknown][] = [];
  for (let hasMore = true; hasMore; ) {
    const page = await askGateway(dataFolder, {
      kind: 'saved-under',
      prefix,
      afterKey: cells.at(-1)?.[0] ?? prefix,
    });
    cells.push(...page.cells);
    hasMore = page.hasMore;
  }
  return cells;
}

interface Wanted extends Partial<TimeRange> {
  room?: string | undefined;
  /** The rooms that the site has today. */
  knownRooms: string[];
  /** Hears of records that are left out. Those that are not lost can be read later. */
  onNote(note: string, isLost: boolean): void;
}

/** The same cycles can be read with all their fields, or far quicker as the numbers that reports use. */
interface ChosenCycles {
  tables(): AsyncIterable<CycleTable>;
  series(): AsyncIterable<CycleSeries>;
}

/** Gives `read` the chosen cycles. They are unpacked here, and not in the service, an hour at a time. */
export async function withCycles<Result>(
  dataFolder: string,
  wanted: Wanted,
  read: (cycles: ChosenCycles) => Promise<Result>,
): Promise<Result> {
  const fault = await callService<string | null>(dataFolder, { kind: 'storage-fault' }).catch(() => null);
  if (fault) wanted.onNote(`The newest records are left out, as they are not saved yet: ${fault}.`, false);
  return withHistory(dataFolder, (history) => read(chosenCycles(history, wanted)));
}

export function chosenCycles(history: HistoryPages, wanted: Wanted): ChosenCycles {
  const { fromWallMs = 0, toWallMs = LAST_WALL_MS, room, knownRooms } = wanted;
  async function* checked<Hour>(
    read: (history: HistoryPages, range: TimeRange, options: ReadOptions) => AsyncIterable<Hour>,
    hasRoom: (hour: Hour) => boolean,
  ): AsyncGenerator<Hour> {
    let damagedHours = 0;
    let isKnown = room === undefined || knownRooms.includes(room);
    for await (const hour of read(
      history,
      { fromWallMs, toWallMs },
      { room, onDamage: () => damagedHours++ },
    )) {
      isKnown ||= hasRoom(hour);
      yield hour;
    }
    // The check comes last, since the history may hold a room that has left the site file.
    if (!isKnown) throw new InputError(`There is no room "${room}". ${suggest(room ?? '', knownRooms)}`);
    if (damagedHours > 0)
      wanted.onNote(
        `${counted(damagedHours, 'hour')} of history could not be read. The disk may be failing.`,
        true,
      );
  }
  return {
    tables: () => checked(readCycleTables, ({ roomColumns }) => roomColumns.length > 0),
    series: () => checked(readCycleSeries, ({ rooms }) => rooms.includes(room)),
  };
}
