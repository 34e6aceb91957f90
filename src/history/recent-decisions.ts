import type { RoomState } from '../room/room-state.ts';
import type { CycleRecord } from './cycle-record.ts';
import type { WindowMove } from './last-move.ts';

const MAX_KEPT_PER_ROOM = 100;

interface DecisionFeed {
  onState(listener: (room: string, state: RoomState) => void): unknown;
  onCycle(listener: (cycle: CycleRecord) => void): unknown;
}

interface RecentDecision {
  decision: RoomState;
  /** This is absent until the window moves in this run. */
  lastMove: WindowMove | undefined;
}

/** Each room's decisions from its last cycle on, which history does not hold until the next. */
export class RecentDecisions {
  /** Names this run in history. Empty until it has a record there. */
  run = '';
  private readonly rooms = new Map<string, RecentDecision[]>();

  constructor(gateway: DecisionFeed) {
    gateway.onState((room, state) => this.add(room, state));
    gateway.onCycle(({ run }) => {
      this.run = run;
      for (const decisions of this.rooms.values()) decisions.splice(0, decisions.length - 1);
    });
  }

  /** Returns the oldest first. */
  of(room: string): RecentDecision[] {
    return this.rooms.get(room) ?? [];
  }

  private add(room: string, decision: RoomState): void {
    const decisions = this.of(room);
    if (decisions.length === 0) this.rooms.set(room, decisions);
    const before = decisions.at(-1);
    const from = before?.decision.window ?? null;
    const hasMoved = from !== null && from !== decision.window;
    const lastMove = hasMoved ? { decision, from, isAcrossRestart: false } : before?.lastMove;
    if (decisions.push({ decision, lastMove }) > MAX_KEPT_PER_ROOM) decisions.shift();
  }
}
