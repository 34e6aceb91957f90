import { messageOf } from '../common/errors.ts';
import { clamp } from '../common/numbers.ts';
import { HOUR_MS, MINUTE_MS, SECOND_MS, type Timer } from '../time/clock.ts';
import { Motor, type MotorParts, type MotorRun } from './motor.ts';
import type { Stagger } from './stagger.ts';
import type { Direction, DriveStatus, WindowDrive } from './window-drive.ts';
import { type SavedPosition, WindowPosition } from './window-position.ts';

/** A full close runs on by this share of the travel time, into the end stop, which cancels any drift. */
const OVERRUN = 0.15;
/** Where a close that was cut short ends up at the least, so that it is finished later. */
const AJAR = 0.001;
const MIN_MOVE = 0.01;
const SAVE_WAIT_MS = SECOND_MS;
const RETRY_MS = 5 * SECOND_MS;
const MAX_REST_MS = 30 * MINUTE_MS;
/** A run that could save nothing may have come after a clean stop, and left no trace of its moves. */
const MAX_UNPROVEN_MS = HOUR_MS;

export interface WindowParts extends MotorParts {
  travelSeconds: number;
  closeSeconds?: number | undefined;
  rezeroHours: number;
  /** What a fault calls each relay, if not by its direction. */
  relayNames?: Record<Direction, string>;
  stagger: Stagger;
  saved: SavedPosition;
  /** A simulated window starts where it is said to be. */
  isSavedPositionExact?: boolean;
}

/** A motorised window whose position, 0 to 1, is reckoned from the time its relays are on. */
export class Window implements WindowDrive {
  fault: string | undefined;
  private readonly motor: Motor;
  private readonly travelMs: Record<Direction, number>;
  private readonly position: WindowPosition;
  private readonly trustedUntilMs: number;
  private unseatedAtMs: number;
  private target: number | undefined;
  private runsCutOff = 0;
  /** The one thing being waited for: the end of a run, a pause, a save or a retry. */
  private timer: Timer | undefined;

  constructor(private readonly parts: WindowParts) {
    const { travelSeconds, closeSeconds = travelSeconds } = parts;
    this.travelMs = { open: travelSeconds * SECOND_MS, close: closeSeconds * SECOND_MS };
    this.motor = new Motor(parts);
    this.position = new WindowPosition(parts.saved);
    this.unseatedAtMs = this.nowMs();
    this.trustedUntilMs = parts.isSavedPositionExact
      ? Number.POSITIVE_INFINITY
      : this.nowMs() + MAX_UNPROVEN_MS;
    // The motor may have been running until this moment, before a restart or a reload.
    this.motor.rest();
    this.attempt(() => this.switchOff());
  }

  get isBusy(): boolean {
    return this.fault === undefined && this.timer !== undefined;
  }

  get isPositionUncertain(): boolean {
    return this.position.isPositionUncertain;
  }

  status(): DriveStatus {
    return {
      position: this.reckon() ?? null,
      target: this.target ?? null,
      direction: this.motor.run?.direction ?? null,
      isStuck: this.fault !== undefined,
    };
  }

  moveTo(target: number): void {
    if (!this.motor.run && this.nowMs() >= this.trustedUntilMs) this.position.doubtIfUnproven();
    if (target === this.target) return;
    this.target = target;
    if (this.fault === undefined) this.attempt(() => this.plan());
  }

  release(): void {
    const { target, position, motor } = this;
    if (target === undefined && position.atRest === undefined && !motor.run && !this.isBusy) return;
    this.halt();
    position.forget();
  }

  distrustSavedPosition(): void {
    const { position, motor } = this;
    if (!position.isUnproven || position.atRest === undefined || motor.run) return;
    position.atRest = undefined;
    this.target = undefined;
  }

  /** A sensor says where it is, which ends any run. Its next close still runs the whole travel. */
  placeAt(sensed: number, isUncertain = false): void {
    const { position } = this;
    this.halt();
    if (this.fault !== undefined) return;
    Object.assign(position, { atRest: sensed, isUnproven: true, isPositionUncertain: isUncertain });
    position.save();
  }

  jog(direction: Direction): number {
    this.release();
    if (this.fault !== undefined) throw new Error(`The motor cannot be driven: ${this.fault}`);
    const pauseMs = Math.max(0, this.motor.restedAtMs - this.nowMs());
    this.wait(pauseMs, () => this.motor.start(direction));
    return pauseMs;
  }

  close(): void {
    this.halt();
    this.position.park();
    if (this.fault === undefined) return;
    // One last try. A later one could hit pins that have another owner or polarity by then.
    this.attempt(() => this.switchOff());
    this.cancelWait();
  }

  /** An interrupted move leaves the position unknown. */
  private halt(): void {
    this.target = undefined;
    // A fault is already switching off, again and again.
    if (this.fault !== undefined) return;
    if (this.motor.run) this.position.forget();
    this.attempt(() => this.switchOff());
  }

  private plan(): void {
    const { target, motor, position } = this;
    if (target === undefined) return;
    const direction = this.directionTo(target);
    // A hot motor ends its run as planned. It may neither open further, nor start closing over and over.
    if (motor.run && direction !== 'close' && this.mayOpenAtMs(target, motor.run.startMs) > this.nowMs())
      return;
    if (motor.run && motor.run.direction === direction) {
      this.stopAt(target, motor.run);
      return;
    }

    if (motor.run) this.endRun(this.reckon());
    this.cancelWait();
    if (direction === undefined) {
      position.save();
      return;
    }
    const waitMs =
      Math.max(motor.restedAtMs, direction === 'open' ? this.mayOpenAtMs(target) : 0) - this.nowMs();
    if (waitMs > 0) {
      position.save();
      this.wait(waitMs, () => this.plan());
    } else if (this.isRezeroDue(target)) {
      position.atRest = undefined;
      this.plan();
    } else this.begin(direction, target);
  }

  private directionTo(target: number): Direction | undefined {
    const position = this.reckon();
    // A window that may well be fully open already is not shut to find out.
    if (position === undefined) return target === 1 && this.isPositionUncertain ? 'open' : 'close';
    if (target === 0 && position > 0) return 'close';
    if (Math.abs(target - position) < MIN_MOVE) return undefined;
    return target > position ? 'open' : 'close';
  }

  /** Time for a full close is always kept in hand. */
  private mayOpenAtMs(target: number, runningSinceMs = this.nowMs()): number {
    const openMs = Math.max(0, target - (this.reckon() ?? 0)) * this.travelMs.open;
    // An unproven window's full close runs the whole travel, even after it has closed part of the way.
    const closeMs = (1 + OVERRUN + Number(this.position.isUnproven)) * this.travelMs.close;
    return this.motor.duty.fitsAtMs(this.nowMs() - runningSinceMs + openMs + closeMs);
  }

  /** Errors add up with each move, so a window whose position is uncertain, or that has long been open, sheds them on its next. */
  private isRezeroDue(target: number): boolean {
    const { atRest, isPositionUncertain } = this.position;
    if (atRest === undefined) return false;
    const isOverdue = this.nowMs() - this.unseatedAtMs > this.parts.rezeroHours * HOUR_MS;
    return isPositionUncertain || (isOverdue && target > 0 && atRest > 0);
  }

  private begin(direction: Direction, target: number): void {
    const { motor, position } = this;
    const startInTurn = (): void => {
      const waitMs = this.parts.stagger.ask(this);
      if (waitMs > 0) {
        this.wait(waitMs, startInTurn);
        return;
      }
      const startMs = motor.start(direction);
      if (position.atRest === 0) this.unseatedAtMs = startMs;
      this.stopAt(target, { direction, startMs });
    };
    motor.duty.foresee((1 + OVERRUN) * this.travelMs[direction]);
    const saving = position.saveAsMoving();
    if (direction === 'close') {
      startInTurn();
      return;
    }
    // After a crash, an open window must not be remembered as shut. So opening waits, briefly, for the disk.
    const timeout = this.wait(SAVE_WAIT_MS, startInTurn);
    const proceed = (): void => {
      if (this.timer === timeout) this.attempt(startInTurn);
    };
    saving.then(proceed, proceed);
  }

  /** Timed from the start of the run, so no series of commands keeps the motor on past one full close. */
  private stopAt(target: number, { direction, startMs }: MotorRun): void {
    const { position } = this;
    const from = position.atRest;
    this.wait(startMs + this.travelTo(target, direction) * this.travelMs[direction] - this.nowMs(), () => {
      const isAtEndStop = from === undefined || target === 0;
      this.endRun(isAtEndStop ? Number(direction === 'open') : this.reckon());
      if (isAtEndStop) position.noteEndStop();
      if (from !== undefined || target === 0) this.runsCutOff = 0;
      // Never for the same target from a known place: correcting for a late timer could hunt for ever.
      if (from === undefined || target !== this.target) this.plan();
      else position.save();
    });
  }

  /** The length of the present run, as a share of the whole travel. */
  private travelTo(target: number, direction: Direction): number {
    const { atRest, isUnproven } = this.position;
    if (atRest === undefined) return direction === 'open' ? 1 : 1 + OVERRUN;
    if (target === 0) return (isUnproven ? 1 : atRest) + OVERRUN;
    return Math.abs(target - atRest);
  }

  private endRun(reached: number | undefined): void {
    const { run, wasCutOff } = this.motor;
    if (run && wasCutOff) {
      this.runsCutOff += 1;
      throw new Error(`its ${this.parts.relayNames?.[run.direction] ?? run.direction} relay did not stay on`);
    }
    this.switchOff();
    this.position.atRest = reached;
  }

  private reckon(): number | undefined {
    const { run } = this.motor;
    const { atRest } = this.position;
    if (atRest === undefined || !run) return atRest;
    const travel = (this.nowMs() - run.startMs) / this.travelMs[run.direction];
    return clamp(atRest + (run.direction === 'open' ? travel : -travel), AJAR, 1);
  }

  private switchOff(): void {
    this.cancelWait();
    this.motor.switchOff();
  }

  private nowMs(): number {
    return this.parts.clock.monotonicMs();
  }

  private wait(delayMs: number, action: () => void): Timer {
    this.timer?.cancel();
    this.timer = this.parts.clock.after(delayMs, () => this.attempt(action));
    return this.timer;
  }

  private cancelWait(): void {
    this.timer?.cancel();
    this.timer = undefined;
  }

  /** Every relay write goes through here. After a failure, nothing is energised until both are off. */
  private attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.fault = messageOf(error);
      try {
        this.switchOff();
      } catch {
        // The retry below switches off again.
      }
      this.position.forget();
      this.wait(RETRY_MS, () => {
        this.switchOff();
        // An output that always reads back wrong must not keep the motor running.
        const restMs = this.parts.reversePauseSeconds * SECOND_MS * 4 ** this.runsCutOff;
        this.wait(Math.min(restMs, MAX_REST_MS), () => {
          this.fault = undefined;
          this.cancelWait();
          this.plan();
        });
      });
    }
  }
}
