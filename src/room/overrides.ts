import { InputError } from '../common/errors.ts';
import { safetyLog } from '../common/log.ts';
import type { RoomOptions } from '../config/site.ts';
import type { BmsCommands } from '../control/conditions.ts';
import { type Alarm, areSameAlarms } from '../language/codes.ts';
import type { StateObject } from '../store/state-objects.ts';
import type { RoomContext } from './context.ts';
import {
  asksDifferently,
  asksOfMotors,
  type DecisionOutcome,
  type RoomEvent,
  type RoomObjectState,
  roomClass,
} from './room-class.ts';
import { SavedPreferences } from './saved-preferences.ts';

/** The keys are those of the commands that begin each override. */
const ENDING_EVENTS = {
  window: 'release',
  shade: 'shade',
  boost: 'boost',
  heatToC: 'heat',
  quiet: 'quiet',
  presence: 'presence',
} as const;

export type OverrideKind = keyof typeof ENDING_EVENTS;
export const OVERRIDE_KINDS = Object.keys(ENDING_EVENTS) as OverrideKind[];

/** What is asked of a room, by people or else by a BMS. */
export interface Asked extends RoomObjectState {
  byBms?: BmsCommands;
}

/** A BMS's command stands wherever no person's override does, and so comes back when that ends. */
function withBms(state: RoomObjectState, commands: BmsCommands): Asked {
  const { override, heatToC, shade = null, isBoosted } = state;
  const byBms = {
    window: override ? undefined : commands.window,
    heatToC: heatToC ? undefined : commands.heatToC,
    shade: shade === null ? commands.shade : undefined,
    boost: isBoosted ? undefined : commands.boost,
  };
  return {
    ...state,
    byBms,
    override: byBms.window === undefined ? override : { opening: byBms.window },
    heatToC: byBms.heatToC ?? heatToC,
    shade: byBms.shade ?? shade,
    isBoosted: isBoosted || byBms.boost === 1,
  };
}

/** It also answers for a room that is not running. */
export function isSavedAsLocked(room: string, store: RoomContext['store']): boolean {
  return store.cell<RoomObjectState>(`${roomClass.name}/${room}`).get()?.isLocked === true;
}

/** A room's state object: what people have asked of it, and its last outcome. It outlives a restart. */
export class Overrides {
  readonly preferences: SavedPreferences;
  /** The BACnet device sets this, and saves it. The warning says that it has set a command aside. */
  bms: { commands: BmsCommands; warning: Alarm | undefined } | undefined;
  private readonly object: StateObject<RoomObjectState, RoomEvent>;
  private lastTaken: RoomObjectState;
  private isLockedBySiteFile = false;
  private wasFire = false;

  /** `onChange` hears of a request that `take` has not yet returned. */
  constructor(
    private readonly room: string,
    private readonly context: RoomContext,
    onChange: () => void,
  ) {
    this.preferences = new SavedPreferences(room, context);
    this.object = context.objects.open(roomClass, room, () => {
      if (asksDifferently(this.state, this.lastTaken)) onChange();
    });
    this.lastTaken = this.state;
  }

  get state(): RoomObjectState {
    return this.object.state;
  }

  /** A command or the site file can lock a room for service. */
  get isLocked(): boolean {
    return this.isLockedBySiteFile || this.state.isLocked === true;
  }

  /** Returns the state to decide on, and notes that the room has seen it. */
  take(): Asked {
    this.lastTaken = this.state;
    return this.bms ? withBms(this.state, this.bms.commands) : this.state;
  }

  endOf(
    timer: 'expiry' | 'heatEnd' | 'quietEnd' | 'shadeEnd' | 'boostEnd' | 'awayEnd' | 'presenceEnd',
  ): number | null {
    return this.object.dueWallMs(timer) ?? null;
  }

  get awayUntilWallMs(): number | undefined {
    return this.state.isAway ? (this.endOf('awayEnd') ?? undefined) : undefined;
  }

  get presenceUntilWallMs(): number | undefined {
    return typeof this.state.presence === 'boolean' ? (this.endOf('presenceEnd') ?? undefined) : undefined;
  }

  /** A command to many rooms at once says nothing of what this one's people prefer, so it is not `isPersonal`. */
  override(opening: number, durationMs: number, isPersonal = true): void {
    if (isPersonal) this.preferences.hearWindow(opening);
    this.object.send({ type: 'override', override: { opening }, durationMs });
  }

  /** With no duration, quiet ends. */
  setQuiet(durationMs: number | undefined): void {
    this.object.send({ type: 'quiet', durationMs });
  }

  askForHeat(heatToC: number, durationMs: number, isPersonal = true): void {
    if (isPersonal) this.preferences.hearHeat(heatToC);
    this.object.send({ type: 'heat', request: { heatToC, durationMs } });
  }

  askForShade(shade: number, durationMs: number): void {
    this.object.send({ type: 'shade', request: { shade, durationMs } });
  }

  /** With no duration, the boost ends. */
  setBoost(durationMs: number | undefined): void {
    this.object.send({ type: 'boost', durationMs });
  }

  /** With no duration, the room is in use again. */
  setAway(durationMs: number | undefined): void {
    this.object.send({ type: 'away', durationMs });
  }

  setPresence(presence: boolean, durationMs: number): void {
    this.object.send({ type: 'presence', request: { presence, durationMs } });
  }

  /** Ends one override, and leaves the others. */
  end(kind: OverrideKind): void {
    this.object.send({ type: ENDING_EVENTS[kind] });
  }

  /** Ends every override but a service lock and being away. */
  release(): void {
    if (this.state.heatToC) this.object.send({ type: 'heat' });
    if (this.state.isQuiet) this.setQuiet(undefined);
    if (typeof this.state.presence === 'boolean') this.end('presence');
    this.object.send({ type: 'still' });
  }

  setLock(isLocked: boolean, options: RoomOptions): void {
    if (!isLocked && options.serviceLock)
      throw new InputError('The site file locks this room. Remove "serviceLock" there, and reload.');
    this.object.send({ type: 'lock', isLocked });
    if (isLocked) this.context.locks.hold(this.room, options);
    else this.context.locks.free(this.room);
  }

  /**
   * A lock extends to a room's new motors, and comes with a motor to its new room. One in the site file ends an
   * override, as any lock does.
   */
  keepLock(options: RoomOptions): void {
    const { room, context } = this;
    if (options.serviceLock || this.isLockedBySiteFile) this.object.send({ type: 'still' });
    this.isLockedBySiteFile = options.serviceLock;
    const { isLocked } = this.state;
    const holder = context.locks.holderOf(room, options);
    if (!isLocked && holder === undefined) return;
    if (!isLocked && holder !== room)
      safetyLog(context.log).warn(
        `Room ${room} is locked for service, as one of its motors was in room ${holder}.`,
      );
    this.setLock(true, options);
  }

  /** The fire input ends an override, which would otherwise reopen a window in a room that people have left. */
  noteOutcome(decided: DecisionOutcome, isFire: boolean): void {
    const { mode, opening, alarms } = this.state;
    // A window held still may stand where an override left it, and a restart must not take that for a target.
    const outcome = this.isLocked || isFire ? { ...decided, opening } : decided;
    if (outcome.mode !== mode || outcome.opening !== opening || !areSameAlarms(outcome.alarms, alarms))
      this.object.send({ type: 'decided', outcome });
    // An override may still be on a disk that has not been read, so a fire's start always sends the release.
    if (isFire && (asksOfMotors(this.state) || !this.wasFire)) this.object.send({ type: 'still' });
    this.wasFire = isFire;
  }
}
