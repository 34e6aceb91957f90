import type { Emit, Oplet, OpletContext, RunningOplet } from './oplet.ts';

/**
 * An oplet with one output that is its own running state, for a graph that only one job runs. A tuple then passes
 * one object and not several closures, each of which is a miss in the processor's cache when jobs are many.
 */
export abstract class Stage<In, Out> implements Oplet<In, Out>, RunningOplet<In> {
  protected emit: Emit<Out> = () => {};
  readonly outputs = 1;

  constructor(readonly inputs = 1) {}

  open({ output }: OpletContext<Out>): RunningOplet<In> {
    this.emit = output(0);
    return this;
  }

  abstract accept(tuple: In, port: number): void;
}
