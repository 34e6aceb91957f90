import { SECOND_MS, type Timer } from '../time/clock.ts';
import { DutyCycle, type DutyCycleParts } from './duty.ts';
import { type Relay, trySetting } from './relay.ts';
import type { Stagger } from './stagger.ts';
import type { Direction, DriveStatus, WindowDrive } from './window-drive.ts';

/** Tells `safe-state` and the next start that a relay is on while its window may not move. */
export interface HoldNote {
  get(): boolean;
  set(isHeldOn: boolean): void;
}

export interface SingleRelayParts extends DutyCycleParts {
  relay: Relay;
  travelSeconds: number;
  stagger: Stagger;
  holdNote: HoldNote;
}

const NOTE_PREFIX = 'held on: ';

/** Names the note of a motor's relay among the service locks. */
export function holdNoteKey(motor: string): string {
  return NOTE_PREFIX + motor;
}

export function heldMotorsIn(notes: Record<string, string>): string[] {
  return Object.keys(notes).flatMap((key) =>
    key.startsWith(NOTE_PREFIX) ? key.slice(NOTE_PREFIX.length) : [],
  );
}

/** A window that is fully open while its relay is on, and shuts by itself when that drops. */
export class SingleRelayWindow implements WindowDrive {
  private isOn = false;
  /** Only a person may switch the relay, from a `release` until the next move. */
  private isHeld = false;
  private readonly duty: DutyCycle;
  private movingUntilMs = Number.NEGATIVE_INFINITY;
  private failure: string | undefined;
  private timer: Timer | undefined;

  constructor(private readonly parts: SingleRelayParts) {
    this.duty = new DutyCycle(parts);
    // A held relay is not even switched on again: a power cut may have dropped it, and the window would then open.
    this.isOn = parts.holdNote.get();
    if (this.isOn) this.release();
    else this.switch(false);
  }

  get isHeldOpen(): boolean {
    return this.isOn || (this.isHeld && this.parts.relay.feedback?.isOn === true);
  }

  get fault(): string | undefined {
    return this.failure ?? this.parts.relay.fault;
  }

  get isBusy(): boolean {
    return this.timer !== undefined;
  }

  status(): DriveStatus {
    const isMoving = this.parts.clock.monotonicMs() < this.movingUntilMs;
    const isStuck = this.fault !== undefined;
    return {
      position: isMoving || isStuck ? null : Number(this.parts.relay.feedback?.isOn ?? this.isOn),
      target: Number(this.isOn),
      direction: isMoving && !isStuck ? (this.isOn ? 'open' : 'close') : null,
      isStuck,
    };
  }

  /** Anything less than fully open is a limit, which only shutting keeps. */
  moveTo(target: number): void {
    const { clock, stagger, travelSeconds } = this.parts;
    const opens = target === 1;
    this.cancelWait();
    if (opens === this.isOn && !(opens && this.isHeld)) {
      // Again, since a write may have failed, or `safe-state` have dropped the relay.
      this.switch(opens);
      return;
    }
    const restedAtMs = Math.max(this.movingUntilMs, this.duty.fitsAtMs(2 * travelSeconds * SECOND_MS));
    const restMs = opens && !this.isOn ? restedAtMs - clock.monotonicMs() : 0;
    const waitMs = restMs > 0 ? restMs : stagger.ask(this);
    if (waitMs > 0) this.timer = clock.after(waitMs, () => this.moveTo(target));
    else this.switch(opens);
  }

  /** The relay stays as it is, since dropping it would move the window. */
  release(): void {
    this.cancelWait();
    this.isHeld = true;
    this.parts.relay.hold?.();
    this.parts.holdNote.set(this.isHeldOpen);
  }

  /** Every decision sets the relay again, and nothing more can be done to shut it. */
  reseat(): void {}

  jog(direction: Direction): number {
    this.cancelWait();
    this.switch(direction === 'open', true);
    return 0;
  }

  close(): Promise<void> | void {
    this.cancelWait();
    if (this.isHeld) this.release();
    else this.switch(false);
    return this.parts.relay.close?.();
  }

  private cancelWait(): void {
    this.timer?.cancel();
    this.timer = undefined;
  }

  private switch(on: boolean, staysHeld = false): void {
    const { relay, clock, travelSeconds, savedRuns, holdNote } = this.parts;
    this.failure = trySetting(relay, on);
    this.isHeld = staysHeld;
    holdNote.set(staysHeld && (this.failure === undefined ? on : this.isOn));
    if (this.failure !== undefined || on === this.isOn) return;
    this.isOn = on;
    const startMs = Math.max(clock.monotonicMs(), this.movingUntilMs);
    this.movingUntilMs = startMs + travelSeconds * SECOND_MS;
    this.duty.note(startMs, this.movingUntilMs);
    // A crash would shut it.
    if (on) this.duty.foresee(travelSeconds * SECOND_MS);
    void savedRuns?.commit();
  }
}
