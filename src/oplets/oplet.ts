import type { Clock } from '../time/clock.ts';

export type Emit<Tuple> = (tuple: Tuple) => void;

/** A promise while there is reason to wait, and nothing otherwise. */
export type Wait = Promise<void> | undefined;

export interface OpletContext<Out> {
  /** Its timers end when the oplet stops, and their exceptions count against it. */
  readonly clock: Clock;
  /** Passes a tuple on, on the same call stack. An unconnected port drops it. */
  output(port: number): Emit<Out>;
  /** Counts a fault that was not thrown. An oplet that stands for several names the one at fault. */
  fail(error: unknown, name?: string): void;
  /** Counts a fault that the oplet cannot go on from, which makes the job unhealthy. */
  crash(error: unknown): void;
  /** Says whether the oplets downstream would rather not have a tuple now. */
  busy(): Wait;
}

/** An exception from any of these, or a rejected promise, counts against the oplet. */
export interface RunningOplet<In> {
  accept?(tuple: In, port: number): unknown;
  start?(): unknown;
  /** The oplet may still emit here, since what is downstream stops later. `isFinal` is false at a restart. */
  stop?(isFinal: boolean): unknown;
  /** An oplet that holds tuples uses this to ask those upstream to wait, if they can. */
  busy?(port: number): Wait;
  /** Says whether it has tuples still to emit, for a job that is finishing. */
  pending?(): Wait;
  /** Hears that an input will get no more tuples, in a job that is finishing. */
  end?(port: number): unknown;
}

/** One function call per tuple, with at most one tuple out. A run of steps can be collapsed. */
export interface Step<In> {
  readonly kind: 'map' | 'filter' | 'peek';
  open(clock: Clock): (tuple: In) => unknown;
}

/** The kernel's whole contract. Sources, fan-in and sinks are all just oplets. */
export interface Oplet<In, Out> {
  readonly inputs: number;
  readonly outputs: number;
  /** A job calls this at each start, so that each run has state of its own. */
  open(context: OpletContext<Out>): RunningOplet<In>;
  /** This is present only when it says all that `open` does. */
  readonly step?: Step<In>;
}

/** Makes an oplet with one input and one output. */
export function unary<In, Out>(open: Oplet<In, Out>['open']): Oplet<In, Out> {
  return { inputs: 1, outputs: 1, open };
}
