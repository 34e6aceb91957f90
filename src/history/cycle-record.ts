import type { RoomCycle } from '../room/room-state.ts';

export const CYCLE_STREAM = 'cycle';

/** The stored record of one cycle, for all rooms. */
export interface CycleRecord {
  /** With `number`, names the cycle for good, whatever happens to the clock or the database. */
  run: string;
  number: number;
  rooms: RoomCycle[];
}
