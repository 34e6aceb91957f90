import type { Alarm, Reason, WordedAlarm } from '../language/codes.ts';
import { type RoomCycle, wordedChange, wordedState } from '../room/room-state.ts';
import { upgraded } from './legacy-reasons.ts';

export const CYCLE_STREAM = 'cycle';
/** An archive's batch is small enough to turn into text without holding up control. */
export const ROOM_CYCLES_PER_BATCH = 720;

/** The stored record of one cycle, for all rooms. */
export interface CycleRecord<Why = Reason, Warning = Alarm> {
  /** With `number`, it names the cycle for good, whatever happens to the clock or the database. */
  run: string;
  number: number;
  /** This is the outdoor temperature's running mean over the days before, where one is known. */
  runningMeanC?: number | undefined;
  /** The building is away until then. */
  awayUntilWallMs?: number | undefined;
  rooms: RoomCycle<Why, Warning>[];
}

export type WordedCycle = CycleRecord<string, WordedAlarm>;

/** Reads a stored record's body, whichever release wrote it. */
export function cycleFrom(body: unknown): CycleRecord {
  const cycle = body as CycleRecord;
  const rooms = cycle.rooms.map((room) => ({
    ...room,
    state: upgraded(room.state),
    changes: room.changes.map(upgraded),
  }));
  return { ...cycle, rooms };
}

/** A stored record's body as it leaves the gateway, for MQTT and for archives that other programs read. */
export function wordedCycle(body: unknown): WordedCycle {
  const cycle = cycleFrom(body);
  const rooms = cycle.rooms.map((room) => ({
    ...room,
    state: wordedState(room.state),
    changes: room.changes.map(wordedChange),
  }));
  return { ...cycle, rooms };
}
