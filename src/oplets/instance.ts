import type { Clock, Timer } from '../time/clock.ts';
import { TimerSet } from '../time/timer-set.ts';
import type { Vertex } from './graph.ts';
import type { Intake } from './intake.ts';
import type { Emit, RunningOplet, Wait } from './oplet.ts';

/** Describes what an oplet needs of its job. */
export interface OpletHost {
  clock: Clock;
  intake: Intake;
  fail(name: string, error: unknown): void;
  crash(name: string, error: unknown): void;
}

/** The way into one port of a running oplet. */
export interface Input {
  instance: OpletInstance;
  port: number;
  deliver: Emit<unknown>;
  /** Counts the tuples delivered in this run. */
  tuples(): number;
  /** Later tuples are dropped. */
  close(): void;
}

/** One oplet in one run of a job: the wall that keeps its exceptions and timers to itself. */
export class OpletInstance {
  /** This is empty once the oplet has stopped. */
  running: RunningOplet<unknown> = {};
  private isStopped = false;
  private readonly timers: TimerSet;
  private readonly inputs: Input[] = [];
  private queuesDownstream: Input[] | undefined;

  /** `targets` has the input that each output feeds. */
  constructor(
    readonly vertex: Vertex,
    readonly targets: (Input | undefined)[],
    private readonly host: OpletHost,
  ) {
    const { clock } = host;
    this.timers = new TimerSet(clock);
    this.attempt(this.crash, () => {
      this.running = vertex.oplet.open({
        clock: {
          monotonicMs: () => clock.monotonicMs(),
          wallMs: () => clock.wallMs(),
          after: (delayMs, action) => this.after(delayMs, action),
        },
        output: (port) => this.output(port),
        fail: this.fail,
        crash: this.crash,
        busy: () => this.busy(),
      });
    });
  }

  get isSource(): boolean {
    return this.vertex.oplet.inputs === 0;
  }

  /** A tuple passes through few objects on its way, since with many jobs each is a miss in the processor's cache. */
  input(port: number): Input {
    const { running, fail } = this;
    let { accept } = running;
    let tuples = 0;
    const input: Input = {
      instance: this,
      port,
      // This is `attempt` written out, since a closure for each tuple would cost more than its delivery.
      deliver(tuple) {
        tuples += 1;
        try {
          const result = accept?.call(running, tuple, port);
          if (result !== undefined && result instanceof Promise) result.catch(fail);
        } catch (error) {
          fail(error);
        }
      },
      tuples: () => tuples,
      close() {
        accept = undefined;
      },
    };
    this.inputs.push(input);
    return input;
  }

  start(): void {
    this.attempt(this.crash, () => this.running.start?.());
  }

  /** Stops once it has nothing more to emit, and tells those that it feeds. */
  async finish(): Promise<void> {
    try {
      await this.running.pending?.();
    } catch (error) {
      this.fail(error);
    }
    this.stop(true);
    for (const { instance, port } of this.targets.filter((target) => target !== undefined))
      instance.attempt(instance.fail, () => instance.running.end?.(port));
  }

  stop(isFinal: boolean): void {
    const { running } = this;
    this.running = {};
    this.isStopped = true;
    for (const input of this.inputs) input.close();
    this.attempt(this.fail, () => running.stop?.(isFinal));
    this.timers.cancelAll();
  }

  private readonly fail = (error: unknown, name = this.vertex.name): void => this.host.fail(name, error);

  private readonly crash = (error: unknown): void => {
    if (!this.isStopped) this.host.crash(this.vertex.name, error);
  };

  private attempt(onError: (error: unknown) => void, action: () => unknown): void {
    try {
      const result = action();
      if (result instanceof Promise) result.catch(onError);
    } catch (error) {
      onError(error);
    }
  }

  private output(index: number): Emit<unknown> {
    const emit = this.targets[index]?.deliver;
    if (!emit) return () => {};
    return this.isSource ? this.host.intake.guard(emit, this.fail) : emit;
  }

  private after(delayMs: number, action: () => void): Timer {
    if (this.isStopped) return { cancel() {} };
    return this.timers.after(delayMs, () => this.attempt(this.fail, action));
  }

  private busy(): Wait {
    this.queuesDownstream ??= this.findQueues();
    let wait = this.isSource ? this.host.intake.busy() : undefined;
    for (const { instance, port } of this.queuesDownstream) wait ??= instance.running.busy?.(port);
    return wait;
  }

  /** Returns the first oplet on each path that can be busy, which answers for all behind it. */
  private findQueues(): Input[] {
    const reached = new Set(this.targets);
    const queues: Input[] = [];
    for (const input of reached) {
      if (input?.instance.running.busy) queues.push(input);
      else for (const next of input?.instance.targets ?? []) reached.add(next);
    }
    return queues;
  }
}
