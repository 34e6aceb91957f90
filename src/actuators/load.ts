import type { LevelOutput } from './level-output.ts';

/** A heater, a fan or a boiler. */
export interface Load {
  /** Why it cannot be driven, if it cannot. */
  readonly fault: string | undefined;
  /** Call at each decision, changed or not: it also retries a fault and checks the output. */
  drive(share: number): void;
  /** Full on at once, at a person's word, until `stop`. */
  force(): void;
  /** Off at once, whatever the minimum on time. */
  stop(): void;
  /** Ends its use, with nothing energised. */
  close(): Promise<void> | void;
}

/** A load that takes a level, such as a fan with a speed. Unlike a relay, it needs no minimum times. */
export class LevelLoad implements Load {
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
