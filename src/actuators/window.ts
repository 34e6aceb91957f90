import { messageOf } from '../common/errors.ts';
import { clamp } from '../common/numbers.ts';
import type { Cell } from '../store/store.ts';
import { type Clock, MINUTE_MS, SECOND_MS, type Timer } from '../time/clock.ts';
import type { Relay } from './relay.ts';

/** A full close runs on by this share of the travel time, into the end stop, which cancels any drift. */
const OVERRUN = 0.15;
/** Where a close that was cut short ends up at the least, so that it is finished later. */
const AJAR = 0.001;
const SMALLEST_MOVE = 0.01;
const SAVE_WAIT_MS = SECOND_MS;
const RETRY_MS = 5 * SECOND_MS;
const LONGEST_REST_MS = 30 * MINUTE_MS;

type Direction = 'open' | 'close';

export interface WindowParts {
  relays: Record<Direction, Relay>;
  travelSeconds: number;
  reversePauseSeconds: number;
  clock: Clock;
  /** The position at rest, or `null` when it is moving or unknown. */
  saved: Cell<number | null>;
}

/** A motorised window with no feedback: its position, 0 to 1, is reckoned from the time its relays are on. */
export class Window {
  /** Why the relays cannot be driven, if they cannot. */
  fault: string | undefined;
  /** Where it rests, or where the present run began. Unknown until a full close. */
  private position: number | undefined;
  /** A saved position may be older than the last move, if the disk had failed by then. */
  private isUnproven = true;
  private target: number | undefined;
  private run: { direction: Direction; startMs: number } | undefined;
  private restedAtMs = Number.NEGATIVE_INFINITY;
  private runsCutOff = 0;
  /** The one thing being waited for: the end of a run, a pause, a save or a retry. */
  private timer: Timer | undefined;

  constructor(private readonly parts: WindowParts) {
    this.position = parts.saved.get() ?? undefined;
    // The motor may have been running until this moment, under a process that died.
    if (this.position === undefined) this.rest();
    this.attempt(() => this.switchOff());
  }

  moveTo(target: number): void {
    if (target === this.target) return;
    this.target = target;
    if (this.fault === undefined) this.attempt(() => this.plan());
  }

  /** Stops, and trusts the position no longer: someone or something else may move the window now. */
  release(): void {
    if (this.target === undefined && this.position === undefined) return;
    this.stop();
    this.forget();
  }

  /** Stops until the next `moveTo`. An interrupted move leaves the position unknown. */
  stop(): void {
    this.target = undefined;
    // A fault is already switching off, again and again.
    if (this.fault !== undefined) return;
    if (this.run) this.forget();
    else if (this.position !== undefined) this.parts.saved.set(this.position);
    this.attempt(() => this.switchOff());
  }

  private plan(): void {
    const { target, run } = this;
    if (target === undefined) return;
    const direction = this.directionTo(target);
    if (run && run.direction === direction) {
      this.stopAt(target, run.startMs);
      return;
    }
    if (run) this.position = this.endRun(false);
    this.cancelWait();
    const pauseMs = this.restedAtMs - this.parts.clock.monotonicMs();
    if (direction === undefined) this.save(this.position ?? null);
    else if (pauseMs > 0) this.wait(pauseMs, () => this.plan());
    else this.begin(direction, target);
  }

  private directionTo(target: number): Direction | undefined {
    const position = this.reckon();
    if (position === undefined || (target === 0 && position > 0)) return 'close';
    if (Math.abs(target - position) < SMALLEST_MOVE) return undefined;
    return target > position ? 'open' : 'close';
  }

  private begin(direction: Direction, target: number): void {
    const { relays, clock, saved } = this.parts;
    const energise = (): void => {
      relays[direction === 'open' ? 'close' : 'open'].set(false);
      this.run = { direction, startMs: clock.monotonicMs() };
      relays[direction].set(true);
      this.stopAt(target, this.run.startMs);
    };
    saved.set(null);
    const saving = saved.commit();
    if (direction === 'close') {
      energise();
      return;
    }
    // After a crash, an open window must not be remembered as shut. So opening waits, briefly, for the disk.
    const timeout = this.wait(SAVE_WAIT_MS, energise);
    const proceed = (): void => {
      if (this.timer === timeout) this.attempt(energise);
    };
    saving.then(proceed, proceed);
  }

  /** Timed from the start of the run, so no series of commands keeps the motor on past one full close. */
  private stopAt(target: number, startMs: number): void {
    const from = this.position;
    const isFullClose = from === undefined || target === 0;
    const widestOpening = from === undefined || this.isUnproven ? 1 : from;
    const travel = isFullClose ? widestOpening + OVERRUN : Math.abs(target - from);
    const endMs = startMs + travel * this.parts.travelSeconds * SECOND_MS;
    this.wait(endMs - this.parts.clock.monotonicMs(), () => {
      this.position = this.endRun(isFullClose);
      if (from !== undefined || target === 0) this.runsCutOff = 0;
      // Only a re-zero leads on to another run: correcting for a late timer could hunt for ever.
      if (from === undefined) this.plan();
      else this.save(this.position ?? null);
    });
  }

  /** Returns the position reached. */
  private endRun(isSeated: boolean): number | undefined {
    if (this.run && !this.parts.relays[this.run.direction].isOn()) {
      this.runsCutOff += 1;
      throw new Error(`its ${this.run.direction} relay did not stay on`);
    }
    if (isSeated) this.isUnproven = false;
    const reached = isSeated ? 0 : this.reckon();
    this.switchOff();
    return reached;
  }

  private reckon(): number | undefined {
    if (this.position === undefined || !this.run) return this.position;
    const travel =
      (this.parts.clock.monotonicMs() - this.run.startMs) / (this.parts.travelSeconds * SECOND_MS);
    return clamp(this.position + (this.run.direction === 'open' ? travel : -travel), AJAR, 1);
  }

  private switchOff(): void {
    this.cancelWait();
    if (this.run) this.rest();
    this.run = undefined;
    try {
      this.parts.relays.open.set(false);
    } finally {
      this.parts.relays.close.set(false);
    }
  }

  private rest(): void {
    this.restedAtMs = this.parts.clock.monotonicMs() + this.parts.reversePauseSeconds * SECOND_MS;
  }

  private save(position: number | null): void {
    if (this.parts.saved.get() === position) return;
    this.parts.saved.set(position);
    void this.parts.saved.commit();
  }

  private forget(): void {
    this.position = undefined;
    this.save(null);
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
      this.forget();
      this.wait(RETRY_MS, () => {
        this.switchOff();
        // An output that always reads back wrong must not keep the motor running.
        const restMs = this.parts.reversePauseSeconds * SECOND_MS * 4 ** this.runsCutOff;
        this.wait(Math.min(restMs, LONGEST_REST_MS), () => {
          this.fault = undefined;
          this.plan();
        });
      });
    }
  }
}
