import { outputClaims } from '../actuators/options.ts';
import { ROLE_NAMES, ROLES } from '../actuators/roles.ts';
import { type HoldNote, heldMotorsIn, holdNoteKey } from '../actuators/single-relay-window.ts';
import { outputsIn, type RoomOptions } from '../config/site.ts';

/** The room under whose lock each room, pin, register or topic is. A held relay's note names no room. */
export type Holders = Record<string, string>;

export interface LockFileAccess {
  read(): Holders;
  write(holders: Holders): void;
  /** Resolves once the last write is on disk, and rejects if it failed. Notes that live in memory lack it. */
  saved?(): Promise<void>;
}

/**
 * A lock protects a person at a motor, so it is also noted by motor. It then outlives a room's name, and holds
 * at a start when the database is slow, damaged or older than the lock.
 */
export class ServiceLocks {
  private readonly holders: Map<string, string>;

  constructor(private readonly notes: LockFileAccess | undefined) {
    this.holders = new Map(Object.entries(notes?.read() ?? {}));
  }

  /** This room if it is locked, or one that was locked with one of its motors and has not been unlocked since. */
  holderOf(room: string, options: RoomOptions): string | undefined {
    return partsOf(room, options)
      .map((part) => this.holders.get(part))
      .find((holder) => holder !== undefined);
  }

  has(room: string): boolean {
    return this.holders.has(roomPart(room));
  }

  hold(room: string, options: RoomOptions): void {
    const unnoted = partsOf(room, options).filter((part) => this.holders.get(part) !== room);
    for (const part of unnoted) this.holders.set(part, room);
    if (unnoted.length > 0) this.save();
  }

  free(room: string): void {
    const held = [...this.holders].filter(([, holder]) => holder === room);
    for (const [part] of held) this.holders.delete(part);
    if (held.length > 0) this.save();
  }

  /** It also serves the fire input and a lock in the site file, so no unlock ends it. */
  holdNoteOf(motor: string): HoldNote {
    const key = holdNoteKey(motor);
    return {
      get: () => this.holders.has(key),
      set: (isHeldOn) => {
        if (isHeldOn === this.holders.has(key)) return;
        if (isHeldOn) this.holders.set(key, '');
        else this.holders.delete(key);
        this.save();
      },
    };
  }

  /** A relay that is no longer a window's has been switched off. */
  forgetHoldNotesBesides(motors: string[]): void {
    for (const motor of heldMotorsIn(Object.fromEntries(this.holders)))
      if (!motors.includes(motor)) this.holdNoteOf(motor).set(false);
  }

  private save(): void {
    this.notes?.write(Object.fromEntries(this.holders));
  }
}

/** The room itself is among them, since it may be locked before it is given its motors. */
function partsOf(room: string, options: RoomOptions): string[] {
  const motors = ROLE_NAMES.flatMap((role) => (ROLES[role].hasMotor ? outputsIn(options, role) : []))
    .flatMap(outputClaims)
    .filter(({ sharedAs }) => sharedAs === undefined)
    .map(({ resource }) => resource);
  return [roomPart(room), ...motors];
}

function roomPart(room: string): string {
  return `room ${room}`;
}
