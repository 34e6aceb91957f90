import { Cover } from '../actuators/cover.ts';
import type { DutyCycleParts } from '../actuators/duty.ts';
import {
  can,
  closeSecondsOf,
  type DrivenWindowOptions,
  isSimulated,
  kindOf,
  motorOf,
} from '../actuators/options.ts';
import { SingleRelayWindow } from '../actuators/single-relay-window.ts';
import { Stagger } from '../actuators/stagger.ts';
import { Window } from '../actuators/window.ts';
import type { WindowDrive } from '../actuators/window-drive.ts';
import type { SavedPosition } from '../actuators/window-position.ts';
import type { Store } from '../store/store.ts';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import type { RoomContext } from './context.ts';
import { rainGapOf, widestOpening } from './settings.ts';

/** Time to spare for a contact to say that a window has shut. */
const CONTACT_SLACK_MS = 10 * SECOND_MS;
/** After a crash, a move that is wanted anyway has this long to settle where a window is. */
const MAX_UNCERTAINTY_MS = 10 * MINUTE_MS;
/** Air that stays stuffy for this long speaks against a window that is only remembered as open. */
const STUFFY_UNCERTAINTY_MS = 5 * MINUTE_MS;
const POSITION_PREFIX = 'window/';
const RUNS_PREFIX = 'motor/';

export interface Pane {
  readonly options: DrivenWindowOptions;
  readonly drive: WindowDrive;
  /** It is being shut, ahead of a reload that drops it. */
  isLeaving: boolean;
}

/** A room's driven windows, which the law sees as one. */
export class Windows {
  panes: Pane[] = [];
  private readonly stagger: Stagger;
  private shutByMs = Number.POSITIVE_INFINITY;
  private reseatedAtMs = Number.NEGATIVE_INFINITY;
  private readonly builtAtMs: number;
  private stuffySinceMs: number | undefined;

  constructor(
    private readonly room: string,
    private readonly context: RoomContext,
    private readonly onManualMove: (opening: number) => void,
  ) {
    this.stagger = new Stagger(context.clock);
    this.builtAtMs = this.nowMs();
  }

  get fault(): string | undefined {
    const pane = this.panes.find(({ drive }) => drive.fault !== undefined);
    if (!pane || this.panes.length === 1) return pane?.drive.fault;
    return `${pane.options.name}: ${pane.drive.fault}`;
  }

  /** Builds those that it does not have yet, which switches their relays off. */
  build(windows: DrivenWindowOptions[], staggerSeconds: number): void {
    this.stagger.gapSeconds = staggerSeconds;
    this.panes = windows.map(
      (options) =>
        this.panes.find((pane) => pane.options.name === options.name) ?? {
          options,
          drive: this.buildDrive(options),
          isLeaving: false,
        },
    );
  }

  holdUntil(monotonicMs: number): void {
    this.stagger.notBeforeMs = monotonicMs;
  }

  /** With no opening, nothing may move them. In rain, each keeps to its own gap. */
  drive(opening: number | undefined, jogged: object | undefined, isRaining = false): void {
    for (const { drive, options, isLeaving } of this.panes) {
      if (drive === jogged) continue;
      const limit = Math.min(widestOpening(options), isRaining ? (rainGapOf(options) ?? 1) : 1);
      if (opening === undefined) drive.release();
      else this.move(drive, isLeaving ? 0 : Math.min(opening, limit));
    }
    if (opening !== 0) this.shutByMs = Number.POSITIVE_INFINITY;
    else if (this.shutByMs === Number.POSITIVE_INFINITY) this.shutByMs = this.nowMs() + this.shutTimeoutMs();
  }

  /** Call it before a drive to shut. A window that opened while the disk failed is remembered as shut after a crash. */
  makeSureOfShut(isHazardous: boolean): void {
    if (!isHazardous && this.context.store.fault === undefined) return;
    for (const { drive } of this.panes) drive.distrustSavedPosition?.();
  }

  /** Call it before a drive to open. After a crash, a window may be wider open than a limit allows, or not open at all. */
  makeSureOfOpening(isLimited: boolean, isStuffy: boolean): void {
    for (const { drive } of this.panes) {
      if (!drive.isPositionUncertain) continue;
      const nowMs = this.nowMs();
      this.stuffySinceMs = isStuffy ? (this.stuffySinceMs ?? nowMs) : undefined;
      if (isLimited || nowMs - (this.stuffySinceMs ?? nowMs) >= STUFFY_UNCERTAINTY_MS)
        drive.distrustSavedPosition?.();
    }
  }

  /** Whether a contact should say "shut" by now. */
  get areShut(): boolean {
    return this.panes.length === 0 || this.nowMs() >= this.shutByMs;
  }

  /** When a contact says otherwise, the next decision closes fully. The contact may be another window's, so this is rare. */
  reseat(): void {
    if (this.nowMs() < this.reseatedAtMs + HOUR_MS) return;
    this.reseatedAtMs = this.nowMs();
    for (const { drive } of this.panes) {
      if (drive.reseat) drive.reseat();
      else drive.release();
    }
  }

  shutTimeoutMs(): number {
    const closeSeconds = this.panes.map(
      ({ options }) => 1.2 * closeSecondsOf(options) + (options.reversePauseSeconds ?? 0),
    );
    const seconds = Math.max(0, ...closeSeconds) + this.panes.length * this.stagger.gapSeconds;
    return seconds * SECOND_MS + CONTACT_SLACK_MS;
  }

  private move(drive: WindowDrive, target: number): void {
    // A run into the end stop moves nothing if the window is there already.
    if (
      drive.isPositionUncertain &&
      (target === 0 || target === 1) &&
      this.nowMs() - this.builtAtMs >= MAX_UNCERTAINTY_MS
    )
      drive.distrustSavedPosition?.();
    drive.moveTo(target);
  }

  private nowMs(): number {
    return this.context.clock.monotonicMs();
  }

  private buildDrive(options: DrivenWindowOptions): WindowDrive {
    const { room, stagger, onManualMove } = this;
    const { devices, clock, store } = this.context;
    const savedRuns: DutyCycleParts['savedRuns'] = isSimulated(options)
      ? undefined
      : store.cell(runsKey(options));
    if (can(options, 'switch'))
      return new SingleRelayWindow({
        ...options,
        relay: devices.relay(room, 'open', options),
        holdNote: this.context.locks.holdNoteOf(motorOf(options)),
        stagger,
        clock,
        savedRuns,
      });
    if (can(options, 'position'))
      return new Cover({
        ...options,
        output: devices.level(room, 'window', options),
        stagger,
        clock,
        onManualMove,
      });
    return new Window({
      ...options,
      relays: { open: devices.relay(room, 'open', options), close: devices.relay(room, 'close', options) },
      stagger,
      clock,
      savedRuns,
      saved: isSimulated(options) ? alwaysShutAtStart() : store.cell(positionKey(options)),
      isSavedPositionExact: isSimulated(options),
    });
  }
}

/** A motor that is wired otherwise, or not at all, may be moved before the site file returns to it. */
export function forgetPositionsBesides(windows: DrivenWindowOptions[], store: Store): void {
  const kept = new Set(windows.flatMap((window) => [positionKey(window), runsKey(window)]));
  for (const key of [POSITION_PREFIX, RUNS_PREFIX].flatMap((prefix) => store.keys(prefix)))
    if (!kept.has(key)) store.cell(key).delete();
}

function runsKey(window: DrivenWindowOptions): string {
  return RUNS_PREFIX + motorOf(window);
}

/** The key goes by wiring, since the position belongs to the motor whatever the room is called. */
function positionKey(window: DrivenWindowOptions): string {
  return POSITION_PREFIX + (kindOf(window).positionKey?.(window) ?? motorOf(window));
}

/** A simulated window starts shut in every run, so there is nothing to remember. */
function alwaysShutAtStart(): SavedPosition {
  let position: ReturnType<SavedPosition['get']> = { parked: 0 };
  return {
    get: () => position,
    set(value) {
      position = value;
    },
    commit: () => Promise.resolve(),
  };
}
