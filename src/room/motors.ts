import { Cover } from '../actuators/cover.ts';
import type { DutyCycleParts } from '../actuators/duty.ts';
import {
  can,
  closeSecondsOf,
  isSimulated,
  kindOf,
  type MotorOptions,
  motorOf,
} from '../actuators/options.ts';
import { type MotorRole, ROLES } from '../actuators/roles.ts';
import { SingleRelayWindow } from '../actuators/single-relay-window.ts';
import type { Stagger } from '../actuators/stagger.ts';
import { Window } from '../actuators/window.ts';
import type { WindowDrive } from '../actuators/window-drive.ts';
import type { SavedPosition } from '../actuators/window-position.ts';
import type { Store } from '../store/store.ts';
import { MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import type { RoomContext } from './context.ts';

/** After a crash, a move that is wanted anyway has this long to settle where a motor is. */
const MAX_UNCERTAINTY_MS = 10 * MINUTE_MS;
/** Time to spare for a contact to say that a window has shut. */
const CONTACT_SLACK_MS = 10 * SECOND_MS;
const POSITION_PREFIX = 'window/';
const RUNS_PREFIX = 'motor/';

/** One window or shade. */
export interface Pane {
  readonly options: MotorOptions;
  readonly drive: WindowDrive;
  /** Where it was last sent. */
  target: number;
  /** It is going to 0, ahead of a reload that drops it. */
  isLeaving: boolean;
}

export interface MotorsParts {
  room: string;
  role: MotorRole;
  context: RoomContext;
  stagger: Stagger;
  onManualMove(position: number): void;
}

/** A room's windows, or its shade. A shade is driven as a window whose shut end is up. */
export class Motors {
  panes: Pane[] = [];
  private readonly builtAtMs: number;

  constructor(protected readonly parts: MotorsParts) {
    this.builtAtMs = this.nowMs();
  }

  get fault(): string | undefined {
    const pane = this.panes.find(({ drive }) => drive.fault !== undefined);
    if (!pane || this.panes.length === 1) return pane?.drive.fault;
    return `${pane.options.name}: ${pane.drive.fault}`;
  }

  get isBatteryLow(): boolean {
    return this.panes.some(({ drive }) => drive.isBatteryLow);
  }

  /** Builds those that it does not have yet, which switches their relays off. */
  build(motors: MotorOptions[]): void {
    this.panes = motors.map(
      (options) =>
        this.panes.find((pane) => pane.options.name === options.name) ?? {
          options,
          drive: this.buildDrive(options),
          target: 0,
          isLeaving: false,
        },
    );
  }

  /**
   * With no target, nothing may move it. A motor that left 0 while the disk failed is remembered at 0 after a crash,
   * so with `mustBeSure` or a failing disk a move to 0 goes by the end stop.
   */
  move(pane: Pane, wanted: number | undefined, mustBeSure: boolean): void {
    const { drive } = pane;
    if (wanted === undefined) {
      drive.release();
      return;
    }
    const target = pane.isLeaving ? 0 : wanted;
    // A run into the end stop moves nothing if the motor is there already.
    const isOverdue =
      drive.isPositionUncertain && target % 1 === 0 && this.nowMs() - this.builtAtMs >= MAX_UNCERTAINTY_MS;
    if (isOverdue || (wanted === 0 && (mustBeSure || this.parts.context.store.fault !== undefined)))
      drive.distrustSavedPosition?.();
    pane.target = target;
    drive.moveTo(target);
  }

  /** The longest that they can take to reach 0. */
  shutTimeoutMs(): number {
    const closeSeconds = this.panes.map(
      ({ options }) => 1.2 * closeSecondsOf(options) + (options.reversePauseSeconds ?? 0),
    );
    const seconds = Math.max(0, ...closeSeconds) + this.panes.length * this.parts.stagger.gapSeconds;
    return seconds * SECOND_MS + CONTACT_SLACK_MS;
  }

  protected nowMs(): number {
    return this.parts.context.clock.monotonicMs();
  }

  private buildDrive(options: MotorOptions): WindowDrive {
    const { room, role, stagger, onManualMove } = this.parts;
    const { devices, clock, store, locks } = this.parts.context;
    const [open, close] = ROLES[role].relays;
    const savedRuns: DutyCycleParts['savedRuns'] = isSimulated(options)
      ? undefined
      : store.cell(runsKey(options));
    if (can(options, 'switch'))
      return new SingleRelayWindow({
        ...options,
        relay: devices.relay(room, open, options),
        holdNote: locks.holdNoteOf(motorOf(options)),
        stagger,
        clock,
        savedRuns,
      });
    if (can(options, 'position'))
      return new Cover({
        ...options,
        output: devices.level(room, role, options),
        stagger,
        clock,
        onManualMove,
      });
    const window = new Window({
      ...options,
      relays: { open: devices.relay(room, open, options), close: devices.relay(room, close, options) },
      relayNames: { open, close },
      stagger,
      clock,
      savedRuns,
      saved: isSimulated(options) ? alwaysShutAtStart() : store.cell(positionKey(options)),
      isSavedPositionExact: isSimulated(options),
    });
    return devices.withFeedback?.(window, options, onManualMove) ?? window;
  }
}

/** A motor that is wired otherwise, or not at all, may be moved before the site file returns to it. */
export function forgetPositionsBesides(motors: MotorOptions[], store: Store): void {
  const kept = new Set(motors.flatMap((motor) => [positionKey(motor), runsKey(motor)]));
  for (const key of [POSITION_PREFIX, RUNS_PREFIX].flatMap((prefix) => store.keys(prefix)))
    if (!kept.has(key)) store.cell(key).delete();
}

function runsKey(motor: MotorOptions): string {
  return RUNS_PREFIX + motorOf(motor);
}

/** The key goes by wiring, since the position belongs to the motor whatever the room is called. */
function positionKey(motor: MotorOptions): string {
  return POSITION_PREFIX + (kindOf(motor).positionKey?.(motor) ?? motorOf(motor));
}

/** A simulated motor starts at 0 in every run, so there is nothing to remember. */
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
