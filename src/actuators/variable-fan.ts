import type { LevelOutput } from './level-output.ts';
import type { Load } from './slow-relay.ts';

/** A fan that takes a speed. Unlike a relay, it needs no minimum times. */
export class VariableFan implements Load {
  constructor(private readonly output: LevelOutput) {
    this.stop();
  }

  get fault(): string | undefined {
    return this.output.fault;
  }

  drive(share: number): void {
    this.output.set(share);
  }

  force(): void {
    this.output.set(1);
  }

  stop(): void {
    this.output.set(0);
  }

  close(): Promise<void> {
    this.stop();
    return this.output.close();
  }
}
