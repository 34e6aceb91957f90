import { type Clock, HOUR_MS, SECOND_MS, type Timer } from '../time/clock.ts';
import type { Window } from './window.ts';
import type { Direction, DriveStatus, WindowDrive } from './window-drive.ts';

const POSITION_TOLERANCE = 0.05;
/** A magnet holds its switch over this much of the travel. */
const SWITCH_ZONE = 0.15;
/** A larger error is as likely to be the sensor's, and a run to correct it could pass the window's limit. */
const MAX_CORRECTION = 0.25;
const POLL_MS = SECOND_MS;

/** What a window's own sensors say. One that is not fitted, or cannot be read, says nothing. */
export interface WindowSensors {
  readonly isShut: boolean | undefined;
  readonly isOpen: boolean | undefined;
  readonly position: number | undefined;
  readonly hasPositionSensor: boolean;
  /** The longest that they take to tell of a move. */
  readonly lagMs: number;
  readonly fault: string | undefined;
  onChange: () => void;
  close(): void;
}

export interface SensedWindowParts {
  window: Window;
  sensors: WindowSensors;
  clock: Clock;
  onManualMove(opening: number): void;
}

/**
 * A timed window that is checked against end switches or a position sensor. They never shorten a close, so a sensor
 * that fails cannot keep the window open.
 */
export class SensedWindow implements WindowDrive {
  private readonly window: Window;
  private readonly sensors: WindowSensors;
  private target: number | undefined;
  private positionBeforeMove: number | undefined;
  private wasOpen: boolean | undefined;
  /** The sensors have agreed with the present target, at this position if they have one. */
  private arrival: { position: number | undefined } | undefined;
  private retriedAtMs = Number.NEGATIVE_INFINITY;
  private mayRetry = false;
  private mismatch: string | undefined;
  private timer: Timer | undefined;

  constructor(private readonly parts: SensedWindowParts) {
    this.window = parts.window;
    this.sensors = parts.sensors;
    this.sensors.onChange = () => this.hear();
  }

  get fault(): string | undefined {
    return this.window.fault ?? this.sensors.fault ?? this.mismatch;
  }

  get isBusy(): boolean {
    return this.window.isBusy;
  }

  get isPositionUncertain(): boolean {
    return this.window.isPositionUncertain;
  }

  status(): DriveStatus {
    const status = this.window.status();
    const reckoned = this.mismatch === undefined ? status.position : null;
    const sensed = status.direction === null ? this.sensedPosition : this.sensors.position;
    return {
      ...status,
      position: sensed ?? reckoned,
      isStuck: status.isStuck || this.mismatch !== undefined,
    };
  }

  moveTo(target: number): void {
    const isNew = target !== this.target;
    const isShutOverdue =
      target === 0 &&
      this.mismatch !== undefined &&
      this.parts.clock.monotonicMs() >= this.retriedAtMs + HOUR_MS;
    this.target = target;
    this.window.moveTo(target);
    if (isNew || isShutOverdue) {
      this.arrival = undefined;
      this.positionBeforeMove = this.sensors.position;
      // A window that is known to stick is spared a second run, except to shut.
      this.mayRetry = this.mismatch === undefined || target === 0;
    }
    if (isNew || isShutOverdue || this.window.isBusy) this.checkAtRest();
  }

  release(): void {
    this.stopChecking();
    this.window.release();
  }

  distrustSavedPosition(): void {
    this.window.distrustSavedPosition();
  }

  jog(direction: Direction): number {
    this.stopChecking();
    return this.window.jog(direction);
  }

  close(): void {
    this.stopChecking();
    this.sensors.close();
    this.window.close();
  }

  /** Sensors that contradict each other tell nothing, and nor does an open switch with no witness. */
  private get sensedPosition(): number | undefined {
    const { isShut, isOpen, position } = this.sensors;
    const sensed = position ?? (isShut ? 0 : isOpen && isShut === false ? 1 : undefined);
    return sensed !== undefined && this.switchAgainst(sensed) === undefined ? sensed : undefined;
  }

  private stopChecking(): void {
    this.target = undefined;
    this.timer?.cancel();
    this.timer = undefined;
  }

  private hear(): void {
    const { window, target } = this;
    const hasJustOpened = this.wasOpen === false && this.sensors.isOpen === true;
    this.wasOpen = this.sensors.isOpen;
    if (target === undefined) return;
    if (hasJustOpened && window.status().direction === 'open') {
      window.placeAt(1);
      window.moveTo(target);
    }
    if (!this.timer) this.checkAtRest();
  }

  private checkAtRest(): void {
    const { window, sensors } = this;
    const isResting = (): boolean => !window.isBusy && window.fault === undefined;
    const wasResting = isResting();
    this.timer?.cancel();
    this.timer = this.parts.clock.after(wasResting ? sensors.lagMs : POLL_MS, () => {
      this.timer = undefined;
      if (wasResting && isResting()) this.check();
      else this.checkAtRest();
    });
  }

  private check(): void {
    const { target, sensors, sensedPosition } = this;
    if (target === undefined) return;
    const mismatch = this.switchAgainst(target) ?? this.positionAgainst(target);
    if (mismatch === undefined) {
      const isUnheard = sensors.hasPositionSensor && sensors.position === undefined && target > SWITCH_ZONE;
      this.mismatch = isUnheard ? 'its position sensor says nothing' : undefined;
      this.arrival = isUnheard ? undefined : (this.arrival ?? { position: sensors.position });
    } else if (this.arrival && sensedPosition !== undefined) this.follow(sensedPosition);
    else if (this.mayRetry) this.retry(target);
    else {
      this.arrival = undefined;
      this.mismatch = mismatch;
    }
  }

  /** It had arrived, and has since moved with the motor off, so a person has moved it. */
  private follow(position: number): void {
    this.target = position;
    this.arrival = { position: this.sensors.position };
    // A sensor that has failed may read as shut too.
    this.window.placeAt(position, position < POSITION_TOLERANCE);
    this.parts.onManualMove(position);
  }

  private retry(target: number): void {
    const { window, sensedPosition: position, positionBeforeMove } = this;
    this.mayRetry = false;
    this.arrival = undefined;
    this.retriedAtMs = this.parts.clock.monotonicMs();
    const hasFollowed = this.sensors.position !== positionBeforeMove;
    if (target > 0 && position !== undefined && hasFollowed && Math.abs(position - target) <= MAX_CORRECTION)
      window.placeAt(position);
    else if (target === 1) window.placeAt(1 - MAX_CORRECTION);
    // With its position forgotten, it shuts fully first.
    else window.release();
    window.moveTo(target);
    this.checkAtRest();
  }

  private switchAgainst(position: number): string | undefined {
    const { isShut, isOpen } = this.sensors;
    if (position === 0 && isShut === false) return 'it was told to shut, and has not reached its shut switch';
    if (position > SWITCH_ZONE && isShut) return 'it was told to open, and has not left its shut switch';
    if (position === 1 && isOpen === false)
      return 'it was told to open fully, and has not reached its open switch';
    if (position < 1 - SWITCH_ZONE && isOpen)
      return 'it should not be fully open, and its open switch says that it is';
    return undefined;
  }

  private positionAgainst(target: number): string | undefined {
    const { position } = this.sensors;
    // Noise must not pass for a move by hand, where the window came to rest just within the tolerance.
    const places = [target, this.arrival?.position ?? target];
    if (position === undefined || places.some((place) => Math.abs(position - place) <= POSITION_TOLERANCE))
      return undefined;
    return `it was told ${Math.round(100 * target)} %, and its position sensor says ${Math.round(100 * position)} %`;
  }
}
