import { unpack } from '../store/segments/pack.ts';
import { hourOf, type SummaryRow } from '../store/segments/segment.ts';
import type { History, StoredRecord } from '../store/storage.ts';
import { HOUR_MS } from '../time/clock.ts';
import { CYCLE_STREAM, type CycleRecord } from './cycle-record.ts';
import { followedBy, type RoomSummary, summariseRooms, type Tally } from './roll-up.ts';

/** The service's own history, or another process's view of it. */
export type HistoryPages = Pick<History, 'readRange' | 'readSummaries' | 'readGaps'>;

export interface TimeRange {
  fromWallMs: number;
  /** The first moment that is left out. */
  toWallMs: number;
}

export interface StoredCycle extends StoredRecord {
  body: CycleRecord;
}

export interface MinMeanMax {
  count: number;
  min: number;
  mean: number;
  max: number;
}

/** One room's hour. A quantity that no cycle had is `null`. */
export interface RollUp {
  /** The hour's start. */
  wallMs: number;
  cycles: number;
  co2: MinMeanMax | null;
  temperature: MinMeanMax | null;
  window: MinMeanMax | null;
  heating: MinMeanMax | null;
  windowMoves: number;
}

/** The packs that touch a range, in the order written. Records up to `afterSequence` came in earlier ones. */
export async function* packsIn(
  history: HistoryPages,
  { fromWallMs, toWallMs }: TimeRange,
  firstAfter = 0,
): AsyncGenerator<{ packed: Uint8Array; afterSequence: number }> {
  for (let afterSequence: number | undefined = firstAfter; afterSequence !== undefined; ) {
    const page = await history.readRange(
      CYCLE_STREAM,
      hourOf(fromWallMs),
      hourOf(toWallMs - 1),
      afterSequence,
    );
    for (const base64 of page.packs) yield { packed: Buffer.from(base64, 'base64'), afterSequence };
    afterSequence = page.afterSequence;
  }
}

/** Full records in the order written, an hour in memory at a time. An hour that cannot be read is an error. */
export async function* readCycles(
  history: HistoryPages,
  range: TimeRange,
  firstAfter = 0,
): AsyncGenerator<StoredCycle> {
  for await (const { packed, afterSequence } of packsIn(history, range, firstAfter)) {
    for (const record of unpack(packed)) {
      const { sequence, wallMs } = record;
      if (sequence > afterSequence && wallMs >= range.fromWallMs && wallMs < range.toWallMs)
        yield record as StoredCycle;
    }
  }
}

/** Each hour that touches the range and has records of the room, oldest first. A repeated hour counts both passes. */
export async function readRollUps(history: HistoryPages, room: string, range: TimeRange): Promise<RollUp[]> {
  const firstHour = hourOf(range.fromWallMs);
  const hours = new Map<number, RoomSummary>();
  // From an hour earlier, to know where the window stood.
  let before: RoomSummary | undefined;
  for await (const rows of summariesOf(history, room, firstHour - 1, hourOf(range.toWallMs - 1))) {
    for (const [hour, , stored] of rows) {
      const summary = followedBy(hours.get(hour) ?? standingAfter(before), stored as RoomSummary);
      hours.set(hour, summary);
      before = summary;
    }
  }
  hours.delete(firstHour - 1);
  return [...hours].sort(([a], [b]) => a - b).map(([hour, summary]) => rollUpOf(hour, summary));
}

/** No cycles, and the window where an earlier summary left it. */
function standingAfter(earlier: RoomSummary | undefined): RoomSummary | undefined {
  return earlier && [0, earlier[1].map(() => null), 0, earlier[4], earlier[4]];
}

/** Those stored, and then those of the records that are not yet sealed. */
async function* summariesOf(
  history: HistoryPages,
  room: string,
  firstHour: number,
  lastHour: number,
): AsyncGenerator<SummaryRow[]> {
  let sealedThrough: number | undefined;
  for (let last: SummaryRow | undefined = [firstHour, 0, null]; last; ) {
    const page = await history.readSummaries(room, [last[0], last[1]], lastHour);
    const rows = JSON.parse(page.rowsJson) as SummaryRow[];
    // An hour that is sealed meanwhile is left to the second part, or it would count twice.
    const limit = sealedThrough ?? page.sealedThrough;
    yield rows.filter(([, sequence]) => sequence <= limit);
    sealedThrough = limit;
    last = rows.at(-1);
  }
  const range = { fromWallMs: firstHour * HOUR_MS, toWallMs: (lastHour + 1) * HOUR_MS };
  for await (const record of readCycles(history, range, sealedThrough)) {
    const rooms = record.body.rooms.filter((cycle) => cycle.room === room);
    const summary = summariseRooms([{ ...record, body: { rooms } }]).get(room);
    if (summary) yield [[hourOf(record.wallMs), record.sequence, summary]];
  }
}

function rollUpOf(hour: number, [cycles, tallies, windowMoves]: RoomSummary): RollUp {
  const [co2 = null, temperature = null, window = null, heating = null] = tallies.map(spreadOf);
  return { wallMs: hour * HOUR_MS, cycles, co2, temperature, window, heating, windowMoves };
}

function spreadOf(tally: Tally | null): MinMeanMax | null {
  if (!tally) return null;
  const [count, min, sum, max] = tally;
  return { count, min, mean: sum / count, max };
}
