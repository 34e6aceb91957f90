import { SECOND_MS } from '../time/clock.ts';
import { DutyCycle, type DutyCycleParts } from './duty.ts';
import type { Relay } from './relay.ts';
import type { Direction } from './window-drive.ts';

export interface MotorParts extends DutyCycleParts {
  relays: Record<Direction, Relay>;
  reversePauseSeconds: number;
}

export interface MotorRun {
  direction: Direction;
  startMs: number;
}

/** A motor on two relays, which are never on together. It knows when it may run again, and nothing of windows. */
export class Motor {
  run: MotorRun | undefined;
  restedAtMs = Number.NEGATIVE_INFINITY;
  readonly duty: DutyCycle;

  constructor(private readonly parts: MotorParts) {
    this.duty = new DutyCycle(parts);
  }

  /** Returns when it started. */
  start(direction: Direction): number {
    const { relays, clock } = this.parts;
    relays[direction === 'open' ? 'close' : 'open'].set(false);
    this.run = { direction, startMs: clock.monotonicMs() };
    relays[direction].set(true);
    return this.run.startMs;
  }

  /** True if something else, such as `safe-state`, has ended the run. */
  get wasCutOff(): boolean {
    return this.run !== undefined && !this.parts.relays[this.run.direction].isOn();
  }

  switchOff(): void {
    if (this.run) {
      this.duty.note(this.run.startMs, this.parts.clock.monotonicMs());
      this.rest();
    }
    this.run = undefined;
    try {
      this.parts.relays.open.set(false);
    } finally {
      this.parts.relays.close.set(false);
    }
  }

  rest(): void {
    this.restedAtMs = this.parts.clock.monotonicMs() + this.parts.reversePauseSeconds * SECOND_MS;
  }
}
