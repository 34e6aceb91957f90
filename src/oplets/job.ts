import { backoffMs } from '../time/backoff.ts';
import type { Clock, Timer } from '../time/clock.ts';
import type { Edge, Graph, Vertex } from './graph.ts';
import { type OpletHost, OpletInstance } from './instance.ts';
import { Intake } from './intake.ts';
import { Notifier } from './notifier.ts';

export type JobState = 'stopped' | 'running' | 'paused';

/** The pause before a restart doubles each time, until the job has run well for `longestMs`. */
export interface RestartPolicy {
  firstMs: number;
  longestMs: number;
}

export interface Health {
  /** This is false from a crash, such as a source's failure, until the next start. */
  isHealthy: boolean;
  errors: number;
  lastError: { oplet: string; error: unknown } | undefined;
  restarts: number;
}

/** Runs a graph. An oplet's exception costs the tuple in hand and nothing else. */
export class Job {
  state: JobState = 'stopped';
  readonly health: Health = { isHealthy: true, errors: 0, lastError: undefined, restarts: 0 };
  /** Exceptions so far, by vertex name. */
  readonly errorCounts = new Map<string, number>();
  /** Each instance comes after all that feed it. */
  private instances: OpletInstance[] = [];
  private readonly intake = new Intake();
  private readonly closed = new Notifier();
  private restartTimer: Timer | undefined;
  private crashesInARow = 0;
  private pauseMs = 0;
  private openedAtMs = 0;
  private isFinishing = false;

  constructor(
    readonly graph: Graph,
    private readonly clock: Clock,
    private readonly onError: (vertexName: string, error: unknown) => void,
    private readonly restartPolicy?: RestartPolicy,
  ) {}

  start(): void {
    if (this.state !== 'stopped') return;
    const vertices = this.graph.inFlowOrder();
    this.state = 'running';
    this.isFinishing = false;
    this.open(vertices);
  }

  /** Holds back the sources. What is already in the graph flows on. */
  pause(): void {
    if (this.state !== 'running') return;
    this.state = 'paused';
    this.intake.pause();
  }

  resume(): void {
    if (this.state !== 'paused') return;
    this.state = 'running';
    this.intake.resume();
  }

  /** Stops at once. */
  stop(): void {
    if (this.state === 'stopped') return;
    this.state = 'stopped';
    this.intake.resume();
    this.close(true);
  }

  /** Stops once iterables and observables have ended, and their tuples have passed through. */
  async finish(): Promise<void> {
    const { instances } = this;
    this.isFinishing = true;
    this.restartTimer?.cancel();
    this.resume();
    await Promise.race([finishAll(instances), this.closed.wait()]);
    if (instances === this.instances) this.stop();
  }

  /** Counts those that have crossed an edge of the running graph since it started. */
  tuplesOn({ from }: Edge): number {
    return this.instances.find(({ vertex }) => vertex === from.vertex)?.targets[from.index]?.tuples() ?? 0;
  }

  private open(vertices: Vertex[]): void {
    this.health.isHealthy = true;
    this.openedAtMs = this.clock.monotonicMs();
    const host: OpletHost = {
      clock: this.clock,
      intake: this.intake,
      fail: (name, error) => this.fail(name, error),
      crash: (name, error) => this.crash(name, error),
    };
    const opened = new Map<Vertex, OpletInstance>();
    for (const vertex of vertices.toReversed()) {
      const targets = vertex.outEdges.map((edge) => edge && opened.get(edge.to.vertex)?.input(edge.to.index));
      opened.set(vertex, new OpletInstance(vertex, targets, host));
    }
    const instances = [...opened.values()].reverse();
    this.instances = instances;
    if (this.state === 'stopped') this.close(true);
    // Sources last, so that their first tuples find everything else started.
    for (const instance of opened.values()) if (!instance.isSource) instance.start();
    for (const instance of instances) if (instance.isSource) instance.start();
  }

  private close(isFinal: boolean): void {
    const { instances } = this;
    this.instances = [];
    this.restartTimer?.cancel();
    for (const instance of instances) instance.stop(isFinal);
    this.closed.fire();
  }

  private fail(oplet: string, error: unknown): void {
    this.errorCounts.set(oplet, (this.errorCounts.get(oplet) ?? 0) + 1);
    this.health.errors += 1;
    this.health.lastError = { oplet, error };
    this.onError(oplet, error);
  }

  private crash(oplet: string, error: unknown): void {
    if (this.health.isHealthy && this.restartPolicy && !this.isFinishing)
      this.planRestart(this.restartPolicy);
    this.health.isHealthy = false;
    this.fail(oplet, error);
  }

  private planRestart({ firstMs, longestMs }: RestartPolicy): void {
    const ranWell = this.clock.monotonicMs() - this.openedAtMs >= longestMs;
    this.crashesInARow = ranWell ? 1 : this.crashesInARow + 1;
    this.pauseMs = backoffMs(this.crashesInARow, { firstMs, maxMs: longestMs });
    this.restartTimer = this.clock.after(this.pauseMs, () => this.restart());
  }

  private restart(): void {
    // Tuples that a pause holds belong to this run's oplets, so those must live until it ends.
    if (this.state === 'paused') {
      this.restartTimer = this.clock.after(this.pauseMs, () => this.restart());
      return;
    }
    this.close(false);
    this.health.restarts += 1;
    if (this.state !== 'stopped') this.open(this.graph.inFlowOrder());
  }
}

/** Each waits only for those that feed it, since a barrier holds one branch up until another ends. */
function finishAll(inFlowOrder: OpletInstance[]): Promise<unknown> {
  const finite = inFlowOrder.filter(({ isSource, running }) => isSource && running.pending);
  const ends = new Map(finite.map((instance) => [instance.vertex, instance.finish()]));
  const allRead = Promise.all(ends.values());
  for (const instance of inFlowOrder.filter(({ vertex }) => !ends.has(vertex))) {
    const feeders = instance.vertex.inEdges.map((edge) => edge && ends.get(edge.from.vertex));
    const fed = instance.isSource ? allRead : Promise.all(feeders);
    ends.set(
      instance.vertex,
      fed.then(() => instance.finish()),
    );
  }
  return Promise.all(ends.values());
}
