import type { Clock, Timer } from '../time/clock.ts';
import type { LevelOutput } from './level-output.ts';
import type { Stagger } from './stagger.ts';
import type { Direction, WindowDrive } from './window-drive.ts';

/** A window whose own controller takes a position, and looks after its motor. */
export class Cover implements WindowDrive {
  private sent: number | undefined;
  private timer: Timer | undefined;

  constructor(
    private readonly output: LevelOutput,
    private readonly stagger: Stagger,
    private readonly clock: Clock,
  ) {}

  get fault(): string | undefined {
    return this.output.fault;
  }

  get isBusy(): boolean {
    return this.timer !== undefined;
  }

  moveTo(target: number): void {
    this.cancelWait();
    if (target === this.sent) return;
    const waitMs = this.stagger.ask(this);
    if (waitMs > 0) this.timer = this.clock.after(waitMs, () => this.moveTo(target));
    else this.send(target);
  }

  release(): void {
    this.cancelWait();
    if (this.sent !== undefined) this.output.release();
    this.sent = undefined;
  }

  jog(direction: Direction): number {
    this.send(Number(direction === 'open'));
    return 0;
  }

  close(): Promise<void> {
    this.cancelWait();
    return this.output.close();
  }

  private send(position: number): void {
    this.sent = position;
    this.output.set(position);
  }

  private cancelWait(): void {
    this.timer?.cancel();
    this.timer = undefined;
  }
}
