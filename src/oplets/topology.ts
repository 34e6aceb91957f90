import type { Observable } from 'rxjs';
import { messageOf } from '../common/errors.ts';
import type { Clock } from '../time/clock.ts';
import { realClock } from '../time/real-clock.ts';
import { fromObservable } from './basic.ts';
import { checkPositive } from './checks.ts';
import { collapse } from './collapse.ts';
import { Flow } from './flow.ts';
import { Graph } from './graph.ts';
import { Job, type RestartPolicy } from './job.ts';
import type { Oplet } from './oplet.ts';
import type { Period } from './period.ts';
import type { Rewrite } from './rewrites.ts';
import { type Connect, events, fromIterable, type Poll, periodic, type Tuples } from './sources.ts';

export interface JobOptions {
  /** Default: real time. */
  clock?: Clock;
  /** The rewrites are applied in order. Default: `[collapse]`. */
  rewrites?: readonly Rewrite[];
  /** Default: a process warning for each oplet's first error. */
  onError?(oplet: string, error: unknown): void;
  /** Without this, a crashed oplet stays down while the others run on. */
  restart?: RestartPolicy;
}

/** Declares a graph by chaining calls from its sources. */
export class Topology {
  readonly graph = new Graph();

  source<Tuple>(name: string, oplet: Oplet<never, Tuple>): Flow<Tuple> {
    return new Flow(this.graph, { vertex: this.graph.add(name, oplet), index: 0 });
  }

  periodic<Tuple>(period: number | Period, poll: Poll<Tuple>, name = 'periodic'): Flow<Tuple> {
    return this.source(name, periodic(period, poll));
  }

  events<Tuple>(connect: Connect<Tuple>, name = 'events'): Flow<Tuple> {
    return this.source(name, events(connect));
  }

  fromIterable<Tuple>(tuples: Tuples<Tuple> | (() => Tuples<Tuple>), name = 'iterable'): Flow<Tuple> {
    return this.source(name, fromIterable(tuples));
  }

  fromObservable<Tuple>(tuples: Observable<Tuple>, name = 'observable'): Flow<Tuple> {
    return this.source(name, fromObservable(tuples));
  }

  /** Makes a job that is not yet started. Each has state of its own. */
  job(options: JobOptions = {}): Job {
    const { clock = realClock, rewrites = [collapse], onError = warnOnce(), restart } = options;
    if (restart) checkPositive('restart.firstMs', restart.firstMs);
    if (restart) checkPositive('restart.longestMs', restart.longestMs);
    const graph = rewrites.reduce((logical, rewrite) => rewrite(logical), this.graph);
    return new Job(graph, clock, onError, restart);
  }

  run(options?: JobOptions): Job {
    const job = this.job(options);
    job.start();
    return job;
  }
}

function warnOnce(): (oplet: string, error: unknown) => void {
  const warned = new Set<string>();
  return (oplet, error) => {
    if (!warned.has(oplet)) process.emitWarning(`Oplet "${oplet}" failed: ${messageOf(error)}`);
    warned.add(oplet);
  };
}
