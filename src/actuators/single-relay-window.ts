import { SECOND_MS, type Timer } from '../time/clock.ts';
import { DutyCycle, type DutyCycleParts } from './duty.ts';
import { type Relay, trySetting } from './relay.ts';
import type { Stagger } from './stagger.ts';
import type { Direction, WindowDrive } from './window-drive.ts';

export interface SingleRelayParts extends DutyCycleParts {
  relay: Relay;
  travelSeconds: number;
  stagger: Stagger;
}

/** A window that is fully open while its relay is on, and shuts by itself when that drops. */
export class SingleRelayWindow implements WindowDrive {
  isHeldOpen = false;
  private readonly duty: DutyCycle;
  private movingUntilMs = Number.NEGATIVE_INFINITY;
  private failure: string | undefined;
  private timer: Timer | undefined;

  constructor(private readonly parts: SingleRelayParts) {
    this.duty = new DutyCycle(parts);
    this.switch(false);
  }

  get fault(): string | undefined {
    return this.failure ?? this.parts.relay.fault;
  }

  get isBusy(): boolean {
    return this.timer !== undefined;
  }

  /** Anything less than fully open is a limit, which only shutting keeps. */
  moveTo(target: number): void {
    const { clock, stagger, travelSeconds } = this.parts;
    const opens = target === 1;
    this.release();
    if (opens === this.isHeldOpen) {
      // Again, since a write may have failed, or `safe-state` have dropped the relay.
      this.switch(opens);
      return;
    }
    const restedAtMs = Math.max(this.movingUntilMs, this.duty.fitsAtMs(2 * travelSeconds * SECOND_MS));
    const restMs = opens ? restedAtMs - clock.monotonicMs() : 0;
    const waitMs = restMs > 0 ? restMs : stagger.ask(this);
    if (waitMs > 0) this.timer = clock.after(waitMs, () => this.moveTo(target));
    else this.switch(opens);
  }

  /** The relay stays as it is, since dropping it would move the window. */
  release(): void {
    this.timer?.cancel();
    this.timer = undefined;
  }

  jog(direction: Direction): number {
    this.release();
    this.switch(direction === 'open');
    return 0;
  }

  close(): Promise<void> | void {
    this.release();
    this.switch(false);
    return this.parts.relay.close?.();
  }

  private switch(on: boolean): void {
    const { relay, clock, travelSeconds, savedRuns } = this.parts;
    this.failure = trySetting(relay, on);
    if (this.failure !== undefined || on === this.isHeldOpen) return;
    this.isHeldOpen = on;
    const startMs = Math.max(clock.monotonicMs(), this.movingUntilMs);
    this.movingUntilMs = startMs + travelSeconds * SECOND_MS;
    this.duty.note(startMs, this.movingUntilMs);
    // A crash would shut it.
    if (on) this.duty.foresee(travelSeconds * SECOND_MS);
    void savedRuns?.commit();
  }
}
