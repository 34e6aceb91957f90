import { type Clock, SECOND_MS, type Timer } from '../time/clock.ts';
import type { LevelOutput } from './level-output.ts';
import type { Stagger } from './stagger.ts';
import type { Direction, DriveStatus, WindowDrive } from './window-drive.ts';

/** Time for a cover that has stopped to report where it is. Modbus is read back every ten seconds. */
const REPORT_MS = 15 * SECOND_MS;
const POSITION_TOLERANCE = 0.025;

interface CoverParts {
  output: LevelOutput;
  travelSeconds: number;
  endsOnly?: boolean;
  stagger: Stagger;
  clock: Clock;
  /** A person has moved it at its own switch. It stays there until the next `moveTo` says otherwise. */
  onManualMove(opening: number): void;
}

/** A window whose own controller takes a position, and looks after its motor. */
export class Cover implements WindowDrive {
  private sent: number | undefined;
  private timer: Timer | undefined;
  private reseating: Timer | undefined;
  private readonly output: LevelOutput;

  constructor(private readonly parts: CoverParts) {
    this.output = parts.output;
    if (!this.output.feedback) return;
    this.output.feedback.listener = {
      onManualChange: (change) => {
        if (!('opening' in change)) return;
        this.reseating?.cancel();
        this.sent = change.opening;
        parts.onManualMove(change.opening);
      },
    };
  }

  get fault(): string | undefined {
    return this.output.fault;
  }

  get isBatteryLow(): boolean {
    return this.output.feedback?.isBatteryLow ?? false;
  }

  get isBusy(): boolean {
    return this.timer !== undefined || (this.output.feedback?.isBusy ?? false);
  }

  status(): DriveStatus {
    const { feedback, fault } = this.output;
    const [position, target] = [feedback?.position ?? null, this.sent ?? null];
    if (position === null || target === null || feedback?.isConfirmed)
      return { position, target, direction: null, isStuck: fault !== undefined };
    const isAway = Math.abs(target - position) > POSITION_TOLERANCE;
    const isMoving = isAway && this.isBusy && fault === undefined;
    return {
      position,
      target,
      direction: isMoving ? (target > position ? 'open' : 'close') : null,
      isStuck: fault !== undefined || (isAway && !isMoving),
    };
  }

  moveTo(wanted: number): void {
    // Anything less than fully open may be a limit, which only shutting keeps.
    const target = this.parts.endsOnly ? Math.floor(wanted) : wanted;
    this.cancelWait();
    if (target === this.sent) return;
    const waitMs = this.parts.stagger.ask(this);
    if (waitMs > 0) this.timer = this.parts.clock.after(waitMs, () => this.moveTo(target));
    else this.send(target);
  }

  release(): void {
    this.cancelWait();
    if (this.sent !== undefined) this.output.release();
    this.sent = undefined;
  }

  /** A contact is the first to notice a person at the cover's switch, so the cover has time to report that. */
  reseat(): void {
    const { clock, travelSeconds } = this.parts;
    this.reseating?.cancel();
    if (!this.output.feedback?.isConfirmed) this.release();
    else this.reseating = clock.after(travelSeconds * SECOND_MS + REPORT_MS, () => this.release());
  }

  jog(direction: Direction): number {
    this.send(Number(direction === 'open'));
    return 0;
  }

  close(): Promise<void> {
    this.cancelWait();
    this.reseating?.cancel();
    return this.output.close();
  }

  private send(position: number): void {
    this.reseating?.cancel();
    this.sent = position;
    this.output.set(position);
  }

  private cancelWait(): void {
    this.timer?.cancel();
    this.timer = undefined;
  }
}
