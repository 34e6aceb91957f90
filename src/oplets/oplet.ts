import type { Clock } from '../time/clock.ts';

export type Emit<Tuple> = (tuple: Tuple) => void;

export interface OpletContext<Out> {
  clock: Clock;
  /** Passes a tuple on, on the same call stack. An unconnected port drops it. */
  output(port: number): Emit<Out>;
  /** Counts a fault that happened outside `accept`, such as in a source. */
  fail(error: unknown): void;
}

export interface RunningOplet<In> {
  accept?(tuple: In, port: number): void;
  start?(): void;
  stop?(): void;
}

/** The kernel's whole contract. Sources, fan-in and sinks are all just oplets. */
export interface Oplet<In, Out> {
  readonly inputs: number;
  readonly outputs: number;
  /** Called once per job, so that each run has state of its own. */
  open(context: OpletContext<Out>): RunningOplet<In>;
}
