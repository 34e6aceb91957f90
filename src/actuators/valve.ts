import { type Clock, SECOND_MS, type Timer } from '../time/clock.ts';
import type { Feedback } from './level-output.ts';
import { type HeatingOptions, isSimulated, valveOf } from './options.ts';

/** A wax head takes about three minutes over each stroke, and its relay's report says nothing of that. */
const WAX_OPEN_SECONDS = 180;
const MOTOR_OPEN_SECONDS = 60;

interface ValveParts {
  options: HeatingOptions;
  feedback: Feedback | undefined;
  clock: Clock;
  /** The time that it takes to open has passed. */
  onOpen(): void;
}

/** Whether a room's valve is known or likely to be open, so that the boiler has somewhere to send its heat. */
export class Valve {
  isOpen = false;
  private openingSinceMs: number | undefined;
  private timer: Timer | undefined;

  constructor(private readonly parts: ValveParts) {}

  /** How long it takes to open, as far as can be told now. */
  get openMs(): number {
    const { options, feedback } = this.parts;
    if (options.openSeconds !== undefined) return options.openSeconds * SECOND_MS;
    if (isSimulated(options)) return 0;
    if (valveOf(options) === 'wax') return WAX_OPEN_SECONDS * SECOND_MS;
    return feedback?.hasReported ? 0 : MOTOR_OPEN_SECONDS * SECOND_MS;
  }

  /** Call it when the heating is switched, and when its device has news. A device counts as it was last known. */
  update(isToldToOpen: boolean): void {
    const { options, feedback, clock, onOpen } = this.parts;
    const opensWhenOn = !options.normallyOpen;
    const isOpening = isToldToOpen && (!feedback || feedback.isOn === opensWhenOn);
    const nowMs = clock.monotonicMs();
    this.timer?.cancel();
    this.openingSinceMs = isOpening ? (this.openingSinceMs ?? nowMs) : undefined;
    const leftMs = (this.openingSinceMs ?? nowMs) + this.openMs - nowMs;
    this.isOpen = isOpening && leftMs <= 0;
    if (isOpening && leftMs > 0) this.timer = clock.after(Math.ceil(leftMs), onOpen);
  }
}
