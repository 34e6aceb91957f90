import { Cover } from '../actuators/cover.ts';
import { closeSecondsOf, isSingleRelay, type WindowOptions } from '../actuators/options.ts';
import { SingleRelayWindow } from '../actuators/single-relay-window.ts';
import { Stagger } from '../actuators/stagger.ts';
import { type SavedPosition, Window } from '../actuators/window.ts';
import type { WindowDrive } from '../actuators/window-drive.ts';
import type { Store } from '../store/store.ts';
import { HOUR_MS, SECOND_MS } from '../time/clock.ts';
import { widestOpening } from './settings.ts';
import type { Surroundings } from './surroundings.ts';

/** Time to spare for a contact to say that a window has shut. */
const CONTACT_SLACK_MS = 10 * SECOND_MS;
const POSITION_PREFIX = 'window/';

export interface Pane {
  readonly options: WindowOptions;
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

  constructor(
    private readonly room: string,
    private readonly surroundings: Surroundings,
  ) {
    this.stagger = new Stagger(surroundings.clock);
  }

  get fault(): string | undefined {
    const pane = this.panes.find(({ drive }) => drive.fault !== undefined);
    if (!pane || this.panes.length === 1) return pane?.drive.fault;
    return `${pane.options.name}: ${pane.drive.fault}`;
  }

  /** Builds those that it does not have yet, which switches their relays off. */
  build(windows: WindowOptions[], staggerSeconds: number): void {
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

  /** With no opening, nothing may move them. */
  drive(opening: number | undefined, jogged: object | undefined): void {
    for (const { drive, options, isLeaving } of this.panes) {
      if (drive === jogged) continue;
      if (opening === undefined) drive.release();
      else drive.moveTo(isLeaving ? 0 : Math.min(opening, widestOpening(options)));
    }
    if (opening !== 0) this.shutByMs = Number.POSITIVE_INFINITY;
    else if (this.shutByMs === Number.POSITIVE_INFINITY) this.shutByMs = this.nowMs() + this.longestShutMs();
  }

  /** Before a drive to shut. A window that opened while the disk failed is remembered as shut after a crash. */
  makeSureOfShut(isHazardous: boolean): void {
    if (!isHazardous && this.surroundings.store.fault === undefined) return;
    for (const { drive } of this.panes) drive.doubtSavedPosition?.();
  }

  /** Whether a contact should say "shut" by now. */
  get areShut(): boolean {
    return this.panes.length === 0 || this.nowMs() >= this.shutByMs;
  }

  /** For a contact that says otherwise: the next decision closes fully. It may be another window's, so seldom. */
  reseat(): void {
    if (this.nowMs() < this.reseatedAtMs + HOUR_MS) return;
    this.reseatedAtMs = this.nowMs();
    for (const { drive } of this.panes) drive.release();
  }

  longestShutMs(): number {
    const closeSeconds = this.panes.map(
      ({ options }) =>
        1.2 * closeSecondsOf(options) + ('reversePauseSeconds' in options ? options.reversePauseSeconds : 0),
    );
    const seconds = Math.max(0, ...closeSeconds) + this.panes.length * this.stagger.gapSeconds;
    return seconds * SECOND_MS + CONTACT_SLACK_MS;
  }

  private nowMs(): number {
    return this.surroundings.clock.monotonicMs();
  }

  private buildDrive(options: WindowOptions): WindowDrive {
    const { room, stagger } = this;
    const { devices, clock, store } = this.surroundings;
    if (isSingleRelay(options))
      return new SingleRelayWindow({
        ...options,
        relay: devices.relay(room, 'open', options),
        stagger,
        clock,
      });
    if (options.driver === 'mqtt-cover' || options.driver === 'modbus-cover')
      return new Cover(devices.level(room, options), stagger, clock);
    return new Window({
      ...options,
      relays: { open: devices.relay(room, 'open', options), close: devices.relay(room, 'close', options) },
      stagger,
      clock,
      saved: options.driver === 'gpio' ? store.cell(positionKey(options)) : alwaysShutAtStart(),
    });
  }
}

/** A motor that is wired otherwise, or not at all, may be moved before the site file returns to it. */
export function forgetPositionsBesides(windows: WindowOptions[], store: Store): void {
  const kept = new Set(windows.filter((window) => window.driver === 'gpio').map(positionKey));
  for (const key of store.keys(POSITION_PREFIX)) if (!kept.has(key)) store.cell(key).delete();
}

/** By wiring and not by room, since the position belongs to the motor whatever the room is called. */
function positionKey({ open, close, activeLow }: WindowOptions & { driver: 'gpio' }): string {
  return `${POSITION_PREFIX}${open}-${close}${activeLow ? '' : '-high'}`;
}

/** A simulated window starts shut in every run, so there is nothing to remember. */
function alwaysShutAtStart(): SavedPosition {
  let position: number | null = 0;
  return {
    get: () => position,
    set(value) {
      position = value;
    },
    commit: () => Promise.resolve(),
  };
}
