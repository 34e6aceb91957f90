import { InputError } from '../common/errors.ts';
import { suggest } from '../common/options.ts';
import { type RoomState, type WordedState, wordedChange, wordedState } from '../room/room-state.ts';
import { MINUTE_MS } from '../time/clock.ts';
import { findLastMove, type MoveSearch, type WindowMove } from './last-move.ts';
import { type QuerySource, type SavedSite, SITE_KEY } from './query-source.ts';
import { readCyclesNear, readCyclesUpTo, type StoredCycle } from './read-history.ts';
import {
  decisionsAt,
  isInForce,
  isState,
  type RecordedDecision,
  timelineOf,
  type WordedDecision,
} from './timeline.ts';

const END_OF_HISTORY = Number.MAX_SAFE_INTEGER;

interface FoundDecision extends MoveSearch {
  decision: RecordedDecision;
  /** It has the readings that a change between cycles lacks. */
  lastCycle?: RoomState;
  /** The clock was set back over this time, and this is the last pass. */
  isRepeatedTime?: boolean;
}

/** A found decision in words. */
export interface ExplainedDecision extends Omit<FoundDecision, 'decision' | 'lastCycle' | 'lastMove'> {
  decision: WordedDecision;
  lastCycle?: WordedState;
  lastMove?: Omit<WindowMove, 'decision'> & { decision: WordedDecision };
}

export interface NoRecord {
  missing: 'no-history' | 'before-history' | 'gap' | 'room-absent' | 'future';
  /** The nearest records on either side. */
  previousWallMs?: number;
  nextWallMs?: number;
}

export type Explanation = { isRunning: boolean } & (ExplainedDecision | NoRecord);

/** With no time, it explains the present decision, or the last one recorded while no service runs. */
export async function explainRoom(
  source: QuerySource,
  room: string,
  atWallMs?: number,
): Promise<Explanation> {
  const outcome =
    (await fromMemory(source, room, atWallMs)) ??
    (await (atWallMs === undefined ? lastRecorded(source, room) : recordedAt(source, room, atWallMs)));
  return { isRunning: source.recent !== undefined, ...('missing' in outcome ? outcome : explained(outcome)) };
}

function explained({ decision, lastCycle, lastMove, ...rest }: FoundDecision): ExplainedDecision {
  const worded = (made: RecordedDecision): WordedDecision =>
    isState(made) ? wordedState(made) : wordedChange(made);
  return {
    ...rest,
    decision: worded(decision),
    ...(lastCycle && { lastCycle: wordedState(lastCycle) }),
    ...(lastMove && { lastMove: { ...lastMove, decision: worded(lastMove.decision) } }),
  };
}

async function fromMemory(
  source: QuerySource,
  room: string,
  atWallMs?: number,
): Promise<FoundDecision | undefined> {
  if (!source.recent || (atWallMs !== undefined && atWallMs > source.clock.wallMs())) return undefined;
  const decisions = source.recent.of(room);
  const found = decisions.findLast(
    ({ decision }, index) =>
      atWallMs === undefined ||
      isInForce(atWallMs, decision, decisions[index + 1]?.decision, siteOf(source).cycleMs),
  );
  if (!found) return undefined;
  const { decision, lastMove } = found;
  const start = { decision, sequence: END_OF_HISTORY, index: 0, run: source.recent.run };
  return { decision, ...(lastMove ? { lastMove } : await findLastMove(source, room, start)) };
}

async function lastRecorded(source: QuerySource, room: string): Promise<FoundDecision | NoRecord> {
  // A running service knows its rooms without the disk.
  if (source.recent) checkRoom(source, room, []);
  const records = await readCyclesUpTo(source.history, END_OF_HISTORY, 1);
  checkRoom(source, room, records);
  const last = timelineOf(room, records).at(-1);
  if (!last) return { missing: records.length > 0 ? 'room-absent' : 'no-history' };
  return { decision: last.decision, ...(await findLastMove(source, room, last)) };
}

async function recordedAt(
  source: QuerySource,
  room: string,
  atWallMs: number,
): Promise<FoundDecision | NoRecord> {
  const records = await readCyclesNear(source.history, atWallMs);
  checkRoom(source, room, records);
  const nowWallMs = source.clock.wallMs();
  const isFuture = atWallMs > nowWallMs;
  // A clock that was set back leaves true records of times that are still to come.
  const passes = decisionsAt(records, room, atWallMs, siteOf(source).cycleMs).filter(
    ({ decision }) => !isFuture || decision.wallMs > nowWallMs,
  );
  const found = passes.at(-1);
  if (!found && isFuture) return { missing: 'future' };
  if (!found) {
    const fault = source.storageFault?.();
    if (fault && records.every(({ wallMs }) => wallMs <= atWallMs))
      throw new Error(
        `The records of that time are not saved yet, and cannot be read until they are: ${fault}.`,
      );
    return whyMissing(records, room, atWallMs);
  }
  const { decision, lastCycle } = found;
  return {
    decision,
    lastCycle,
    isRepeatedTime: passes.length > 1,
    ...(await findLastMove(source, room, found)),
  };
}

function whyMissing(records: StoredCycle[], room: string, atWallMs: number): NoRecord {
  const byTime = records.toSorted((a, b) => a.wallMs - b.wallMs);
  const previous = byTime.findLast(({ wallMs }) => wallMs <= atWallMs);
  const nextWallMs = byTime.find(({ wallMs }) => wallMs > atWallMs)?.wallMs;
  if (!previous) return { missing: records.length > 0 ? 'before-history' : 'no-history', nextWallMs };
  if (timelineOf(room, [previous]).length === 0) return { missing: 'room-absent' };
  return { missing: 'gap', previousWallMs: previous.wallMs, nextWallMs };
}

/** A room that has left the site file is still known to the records of its time. */
function checkRoom(source: QuerySource, room: string, records: StoredCycle[]): void {
  const recorded = records.flatMap(({ body }) => body.rooms.map((cycle) => cycle.room));
  const known = [...new Set([...siteOf(source).rooms, ...recorded])];
  if (known.length > 0 && !known.includes(room))
    throw new InputError(`There is no room "${room}". ${suggest(room, known)}`);
}

function siteOf(source: QuerySource): Omit<SavedSite, 'timezone'> {
  return (source.saved(SITE_KEY) as SavedSite | undefined) ?? { cycleMs: MINUTE_MS, rooms: [] };
}
