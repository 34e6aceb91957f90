import type { Clock } from '../time/clock.ts';
import type { Graph, Port, Vertex } from './graph.ts';
import type { Emit, RunningOplet } from './oplet.ts';

interface Instance {
  readonly vertex: Vertex;
  running: RunningOplet<unknown>;
}

/** One run of a graph. An oplet's exception costs the tuple in hand and nothing else. */
export class Job {
  /** Exceptions so far, by vertex name. */
  readonly errorCounts = new Map<string, number>();
  private readonly instances: Map<Vertex, Instance>;
  private isRunning = false;

  constructor(
    private readonly graph: Graph,
    private readonly clock: Clock,
    private readonly onError: (vertexName: string, error: unknown) => void,
  ) {
    this.instances = new Map(graph.vertices.map((vertex) => [vertex, { vertex, running: {} }]));
  }

  start(): void {
    for (const instance of this.instances.values()) {
      const { vertex } = instance;
      instance.running = vertex.oplet.open({
        clock: this.clock,
        output: (index) => this.emitterFrom({ vertex, index }),
        fail: (error) => this.fail(vertex, error),
      });
    }
    this.isRunning = true;
    // Last added first, so that a source's first tuple finds everything after it started.
    for (const instance of [...this.instances.values()].reverse()) this.signal(instance, 'start');
  }

  stop(): void {
    if (!this.isRunning) return;
    this.isRunning = false;
    for (const instance of this.instances.values()) this.signal(instance, 'stop');
  }

  private emitterFrom(port: Port): Emit<unknown> {
    const to = this.graph.edgeAt('from', port)?.to;
    const target = to && this.instances.get(to.vertex);
    if (!to || !target) return () => {};
    return (tuple) => {
      try {
        if (this.isRunning) target.running.accept?.(tuple, to.index);
      } catch (error) {
        this.fail(target.vertex, error);
      }
    };
  }

  private signal(instance: Instance, event: 'start' | 'stop'): void {
    try {
      instance.running[event]?.();
    } catch (error) {
      this.fail(instance.vertex, error);
    }
  }

  private fail(vertex: Vertex, error: unknown): void {
    this.errorCounts.set(vertex.name, (this.errorCounts.get(vertex.name) ?? 0) + 1);
    this.onError(vertex.name, error);
  }
}
